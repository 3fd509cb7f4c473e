"""In a dataset that staff uploaded, a subject that is exactly a member's id is that member.

Nothing stores the link, so it holds whichever came first, and can't fall out of date.
"""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils.crypto import salted_hmac

from formulas.datasets.delete_documents import delete_now
from formulas.models import Dataset, Document, Extraction, Label, Reading, Run, Verdict
from formulas.models.datasets import ONE_SUBJECT
from holistic.accounts.actors import Actor
from holistic.accounts.models import Member, MemberQuerySet
from holistic.accounts.practice_members import is_practice, real_members
from holistic.jobs.models import UNFINISHED, Job, UploadChunk
from holistic.jobs.uploads import drop_upload

IMPORT = "formulas.import_dataset"


def _names(member: Member) -> list[str]:
    """The member's subject name, if any. The lone subject of a file with no subjects is nobody."""
    is_nobody = member.user_id == ONE_SUBJECT or is_practice(member)
    return [] if is_nobody else [member.user_id]


def member_named(subject: str | OuterRef) -> MemberQuerySet:
    return real_members().filter(user_id=subject).exclude(user_id=ONE_SUBJECT)


def with_member_names(verdicts: QuerySet[Verdict], actor: Actor) -> QuerySet[Any]:
    named = member_named(OuterRef("subject")).for_actor(actor)
    return verdicts.annotate(member_name=Subquery(named.values("name")))


def documents_of(member: Member) -> QuerySet[Document]:
    uploaded = Dataset.objects.filter(member=None)
    return Document.objects.filter(dataset__in=uploaded, subject__in=_names(member))


def labels_of(member: Member) -> QuerySet[Label]:
    return Label.objects.filter(document__in=documents_of(member))


def readings_of(member: Member) -> QuerySet[Reading]:
    return Reading.objects.filter(document__in=documents_of(member))


def verdicts_of(member: Member) -> QuerySet[Verdict]:
    runs = Run.objects.filter(dataset__member=None)
    return Verdict.stored.filter(run__in=runs, subject__in=_names(member))


def extractions_of(member: Member) -> QuerySet[Extraction]:
    return Extraction.objects.filter(subject__in=_names(member))


def erase_subject(member: Member) -> None:
    """Call it in the erasure's transaction."""
    if not _names(member):
        return
    _keep_out_of_imports(member.user_id)
    documents = documents_of(member)
    for dataset in Dataset.objects.filter(pk__in=documents.values("dataset")).order_by("pk"):
        delete_now(dataset, documents)


def erased_during(job: Job) -> Callable[[str], bool]:
    """Whether a subject was erased after this import was queued. Ask inside the job's write."""
    marks = Job.objects.values_list("input", flat=True).get(pk=job.pk).get("left_out")
    return lambda subject: bool(marks) and _mark(job, subject) in marks


def drop_files_of_the_erased() -> None:
    """Delete the files of imports that overlapped an erasure and then failed or were cancelled."""
    for job in _imports().exclude(status__in=UNFINISHED).only("input"):
        if job.input.get("left_out"):
            drop_upload(job.pk)


def _imports() -> QuerySet[Job]:
    return Job.objects.filter(Exists(UploadChunk.objects.filter(job=OuterRef("pk"))), kind=IMPORT)


def _keep_out_of_imports(subject: str) -> None:
    """Only reading a file shows whom it holds, and a failed import's file may be unreadable."""
    for job in _imports().select_for_update(no_key=True).order_by("pk"):
        job.input["left_out"] = [*job.input.get("left_out", []), _mark(job, subject)]
        job.save(update_fields=["input"])
    drop_files_of_the_erased()


def _mark(job: Job, subject: str) -> str:
    return salted_hmac(str(job.pk), subject, algorithm="sha256").hexdigest()[:16]
