from formulas.admin import compilations, datasets, labelling, runs, seeds, verdicts

__all__ = ["compilations", "datasets", "labelling", "runs", "seeds", "verdicts"]
