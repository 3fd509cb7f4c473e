"""The Formula Seed language: load a seed, check it, and judge rows with it. Needs no Django."""

from formulas.language.evaluation import Contribution, Result, Step
from formulas.language.findings import EvaluationError, Finding, InvalidRow, InvalidSeed
from formulas.language.formula import Formula, check, load
from formulas.language.running_totals import Outlook, SeedStop, Tally
from formulas.language.schema import Seed, SeedField, json_schema
from formulas.language.values import AGE_YEARS, REVIEW_DATE, fold

__all__ = [
    "AGE_YEARS",
    "REVIEW_DATE",
    "Contribution",
    "EvaluationError",
    "Finding",
    "Formula",
    "InvalidRow",
    "InvalidSeed",
    "Outlook",
    "Result",
    "Seed",
    "SeedField",
    "SeedStop",
    "Step",
    "Tally",
    "check",
    "fold",
    "json_schema",
    "load",
]
