"""One list of the members who need a person, and why."""
