"""Running a seed over a dataset: select, read, settle."""
