"""The Formula Seed language: load a seed, check it, and judge rows with it. Needs no Django."""

from .evaluation import Contribution, Result, Step
from .findings import EvaluationError, Finding, InvalidRow, InvalidSeed
from .formula import Formula, check, load
from .schema import Seed, SeedField, json_schema
from .tally import Outlook, SeedStop, Tally
from .values import AGE_YEARS, REVIEW_DATE, fold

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
