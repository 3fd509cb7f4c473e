"""A rule over made-up notes. Labels written here stand in for staff's, so no model is called."""

from datetime import datetime, timedelta

from formulas.models import Document, Seed
from formulas.runs.staff_labels import label_document
from holistic.accounts.actors import Actor
from holistic.accounts.demo import demo_member
from holistic.accounts.models import Member
from memory.messages.editing import add_message
from routines.common.choices import Readiness
from routines.models import ReadinessRule
from routines.readiness.assess_notes import assess
from routines.readiness.rules import save_rule

# Each note, and the strain in it. The last has no label, so its verdict is undecided.
NOTES = {
    "demo-ada": ("I was too exhausted to get up yesterday, and had to call in sick.", "Depleted"),
    "demo-ben": ("A bit tired after the school run, but a quiet lunch fixed it.", "Tired"),
    "demo-dara": ("Another night of overtime on the ward. I dread the next one.", None),
}


def load(now: datetime, actor: Actor) -> None:
    seed = Seed.objects.get(name="Burnout risk")
    save_rule(ReadinessRule(seed=seed, verdict="High Risk", readiness_mode=Readiness.RECOVERY))
    for user_id, (text, _) in NOTES.items():
        member = demo_member(user_id)
        sent = now - timedelta(hours=2)
        add_message(member=member, role="user", speaker=member.name, text=text, sent_at=sent)
    label_notes(now, actor)


def label_notes(now: datetime, actor: Actor) -> None:
    """A rule reads every recent note, so each needs a label. Dara's are left for the visitor."""
    version, strains = Seed.objects.get(name="Burnout risk").latest, dict(NOTES.values())
    for member in Member.objects.filter(user_id__startswith="demo-"):
        assess(member, now, max_calls=0)
        unlabelled = Document.objects.filter(dataset__member=member, labels=None)
        for document in unlabelled.exclude(subject="demo-dara"):
            fields = {
                "STRAIN": strains.get(document.text, "None"),
                "ABOUT": "Self",
                "LOST_SLEEP": "keep waking" in document.text,
                "TOOK_REST": False,
            }
            label_document(actor=actor, version=version, document=document, fields=fields)
