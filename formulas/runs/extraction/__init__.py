"""Reading one document into one row, with its evidence."""
