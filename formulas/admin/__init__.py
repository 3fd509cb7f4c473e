from formulas.admin import (
    comparisons,
    compilations,
    datasets,
    examples,
    home_panel,
    labelling,
    runs,
    seeds,
    suggestions,
    verdicts,
    versions,
)

__all__ = [
    "comparisons",
    "compilations",
    "datasets",
    "examples",
    "home_panel",
    "labelling",
    "runs",
    "seeds",
    "suggestions",
    "verdicts",
    "versions",
]
