"""What this app holds about a member: their documents in any dataset, and what was made of them."""

from formulas.datasets import member_subjects as uploaded
from formulas.models import Comparison, Dataset, Document, Extraction, Label, Reading, Run, Verdict
from holistic.privacy.declarations import PersonalData

PERSONAL_DATA = [
    PersonalData("datasets", Dataset, called="sets of notes that a readiness rule judges"),
    PersonalData(
        "documents",
        Document,
        "dataset__member",
        omit=["embedding"],
        also=uploaded.documents_of,
        before_erasure=uploaded.erase_subject,
    ),
    PersonalData(
        "labels",
        Label,
        "document__dataset__member",
        add=["seed__name"],
        called="staff labels",
        also=uploaded.labels_of,
    ),
    PersonalData(
        "extractions",
        Extraction,
        order=["created_at"],
        omit=["key"],
        called="the model's answers about documents",
        also=uploaded.extractions_of,
    ),
    PersonalData(
        "runs",
        Run,
        "dataset__member",
        add=["version__seed__name", "version__number"],
        omit=["readers"],
        called="runs of a readiness rule",
    ),
    PersonalData(
        "verdicts",
        Verdict,
        "run__dataset__member",
        add=["run__version__seed__name", "run__as_of"],
        omit=["is_whole", "change_pending"],
        also=uploaded.verdicts_of,
    ),
    PersonalData(
        "readings",
        Reading,
        "document__dataset__member",
        called="readings and quotes",
        also=uploaded.readings_of,
    ),
    PersonalData("comparisons", Comparison, "after__dataset__member"),
]
