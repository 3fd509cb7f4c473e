from formulas.admin import datasets, labelling, runs, seeds, verdicts

__all__ = ["datasets", "labelling", "runs", "seeds", "verdicts"]
