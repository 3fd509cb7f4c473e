"""What this app holds about a member: datasets of their own words, and what was made of them."""

from formulas.models import Comparison, Dataset, Document, Extraction, Label, Reading, Run, Verdict
from holistic.privacy.declarations import Holding

HOLDINGS = [
    Holding("datasets", Dataset),
    Holding("documents", Document, "dataset__member", omit=["embedding"]),
    Holding("labels", Label, "document__dataset__member", add=["seed__name"]),
    Holding("extractions", Extraction, order=["created_at"], omit=["key"]),
    Holding(
        "runs",
        Run,
        "dataset__member",
        add=["version__seed__name", "version__number"],
        omit=["readers"],
    ),
    Holding("verdicts", Verdict, "run__dataset__member"),
    Holding("readings", Reading, "document__dataset__member"),
    Holding("comparisons", Comparison, "after__dataset__member"),
]
