"""The schemas of this app's jobs."""

from typing import Any

from pydantic import BaseModel

from formulas.api.seeds import FindingSchema
from formulas.datasets.import_job import import_dataset_job
from formulas.runs.comparisons import compare_job
from formulas.runs.cost_estimate import RunEstimate, estimate_job
from formulas.runs.keyword_suggestions import suggest_keywords_job
from formulas.runs.run_job import run_job
from formulas.seeds.compile_job import compile_job
from holistic.api.openapi import job_with


class DatasetImported(BaseModel):
    id: int
    documents: int
    subjects: int
    skipped: int
    left_out: list[str]
    warnings: list[str]


class SeedProblem(FindingSchema):
    pass


class SeedCompiled(BaseModel):
    id: int
    version: int
    seed: dict[str, Any]
    problems: list[SeedProblem]
    assumptions: list[str]
    compilation: int
    model_calls: int


class RunOutcome(BaseModel):
    id: int
    model_calls: int
    decided: int
    undecided: int
    estimated_recall: float | None
    recall_interval: list[float] | None
    warnings: list[str]


class ComparisonOutcome(BaseModel):
    id: int
    model_calls: int
    changed: int
    unknown: int
    same: int


class SuggestedKeyword(BaseModel):
    keyword: str
    documents: int | None


class SuggestedKeywords(BaseModel):
    keywords: list[SuggestedKeyword]


DATASET_JOB = job_with("DatasetJob", DatasetImported, kind=import_dataset_job)
COMPILE_JOB = job_with("CompileJob", SeedCompiled, kind=compile_job)
ESTIMATE_JOB = job_with("EstimateJob", RunEstimate, kind=estimate_job)
RUN_JOB = job_with("RunJob", RunOutcome, kind=run_job, run_id=int)
COMPARISON_JOB = job_with("ComparisonJob", ComparisonOutcome, kind=compare_job, comparison_id=int)
KEYWORDS_JOB = job_with("KeywordsJob", SuggestedKeywords, kind=suggest_keywords_job)
