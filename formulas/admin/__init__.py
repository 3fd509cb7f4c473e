from formulas.admin import (
    comparisons,
    compilations,
    datasets,
    examples,
    labelling,
    runs,
    seeds,
    verdicts,
)

__all__ = [
    "comparisons",
    "compilations",
    "datasets",
    "examples",
    "labelling",
    "runs",
    "seeds",
    "verdicts",
]
