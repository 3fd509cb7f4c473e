"""Running a seed over a dataset: selecting documents, reading them and computing verdicts."""
