"""Reading a text for a concern. It makes no query, and no text leaves the machine."""
