from formulas.models.compilations import Compilation, CompilationStep
from formulas.models.datasets import Dataset, Document, Label
from formulas.models.examples import Comparison, Example
from formulas.models.runs import EarlyStop, Extraction, Reading, Run, Verdict
from formulas.models.seeds import KeywordSuggestion, Seed, SeedVersion

__all__ = [
    "Comparison",
    "Compilation",
    "CompilationStep",
    "Dataset",
    "Document",
    "EarlyStop",
    "Example",
    "Extraction",
    "KeywordSuggestion",
    "Label",
    "Reading",
    "Run",
    "Seed",
    "SeedVersion",
    "Verdict",
]
