from formulas.models.datasets import Dataset, Document, Label
from formulas.models.runs import EarlyStop, Extraction, Reading, Run, Verdict
from formulas.models.seeds import KeywordSuggestion, Seed, SeedVersion

__all__ = [
    "Dataset",
    "Document",
    "EarlyStop",
    "Extraction",
    "KeywordSuggestion",
    "Label",
    "Reading",
    "Run",
    "Seed",
    "SeedVersion",
    "Verdict",
]
