from formulas.admin import (  # noqa: F401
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
