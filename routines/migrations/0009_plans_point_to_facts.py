"""Plans and revisions come to point to facts, and revisions learn whose they are."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Any

from django.db import migrations

FACT_KINDS = ("constraint", "fact")
FORGOTTEN = "(since forgotten)"
QUOTED_LENGTH = 200


class Citing:
    """For one member. A plan's blocks may name facts that only its earlier revisions list."""

    def __init__(self, apps: Any, member_id: int) -> None:
        self.table = apps.get_model("routines", "Quote").objects
        facts = apps.get_model("memory", "Fact").objects.filter(member=member_id)
        self.facts = {str(fact.pk): fact for fact in facts}
        self.history = {(f.history_of_id, _words(f)): f.pk for f in facts if f.history_of_id}
        self.quotes: dict[tuple[Any, ...], str] = {}
        self.named: dict[str, tuple[int, str] | None] = {}

    def start_plan(self, plan_id: Any) -> None:
        self.plan_id, self.named = plan_id, {}

    def influences(self, influences: list[dict[str, str]]) -> list[dict[str, str]]:
        cited = []
        for each in influences:
            if each["kind"] not in FACT_KINDS:
                cited.append(each)
            elif fact := self.facts.get(each["ref"]):
                # A fact that was corrected since has left these words to its history.
                earlier = self.history.get((fact.history_of_id or fact.pk, each["text"]))
                pk = earlier if earlier and _words(fact) != each["text"] else fact.pk
                pointer = self._pointer(pk, None, each["text"], each["note"])
                self.named[each["text"]] = pk, pointer
                cited.append(each | {"text": pointer, "note": ""})
            else:
                self.named.setdefault(each["text"], None)
        return cited

    def insights(self, text: str) -> str:
        for words in self._named_in(text):
            fact = self.named[words]
            text = text.replace(words, fact[1] if fact else FORGOTTEN)
        return text

    def warnings(self, warnings: list[str]) -> list[str]:
        cited = []
        for warning in warnings:
            if named := self._named_in(warning):
                found = list(re.finditer("|".join(map(re.escape, named)), warning))
                facts = [fact[0] for each in found if (fact := self.named[each[0]])]
                cuts = pairwise([0, *(each.start() for each in found[1:]), len(warning)])
                if len(facts) == len(found):
                    pieces = zip(facts, (warning[start:end] for start, end in cuts), strict=True)
                    cited.append("".join(self._pointer(f, self.plan_id, t, "") for f, t in pieces))
            elif f"“{FORGOTTEN}”" not in warning:
                cited.append(warning)
        return cited

    def _named_in(self, text: str) -> list[str]:
        return sorted((words for words in self.named if words in text), key=len, reverse=True)

    def _pointer(self, fact_id: int, plan_id: Any, text: str, note: str) -> str:
        key = fact_id, plan_id, text, note
        if key not in self.quotes:
            quote = self.table.create(fact_id=fact_id, plan_id=plan_id, text=text, note=note)
            self.quotes[key] = f"\x02quote {quote.pk}\x03"
        return self.quotes[key]


def _words(fact: Any) -> str:
    return f"{fact.key}: {fact.value}"[:QUOTED_LENGTH]


def point_to_facts(apps: Any, schema_editor: Any) -> None:
    plans = apps.get_model("routines", "Plan").objects
    for member_id in list(plans.values_list("member", flat=True).distinct()):
        citing = Citing(apps, member_id)
        for pk in list(plans.filter(member=member_id).values_list("pk", flat=True)):
            plan = plans.get(pk=pk)
            citing.start_plan(pk)
            for revision in plan.revisions.order_by("number"):
                snapshot = revision.snapshot
                snapshot["influences"] = citing.influences(snapshot["influences"])
                snapshot["warnings"] = citing.warnings(snapshot["warnings"])
                for part in snapshot["blocks"]:
                    part["connection_to_insights"] = citing.insights(part["connection_to_insights"])
                revision.raw_reply = snapshot.pop("raw_reply")
                revision.save(update_fields=["snapshot", "raw_reply"])
            plan.influences = citing.influences(plan.influences)
            plan.warnings = citing.warnings(plan.warnings)
            plan.save(update_fields=["influences", "warnings"])
            for block in plan.blocks.all():
                block.connection_to_insights = citing.insights(block.connection_to_insights)
                block.save(update_fields=["connection_to_insights"])


def identify_authors(apps: Any, schema_editor: Any) -> None:
    """A name that two authors share says nothing, so nobody can undo those revisions."""
    named = defaultdict(list, {"Companion": ["companion:Companion"], "Holistic": [""]})
    for pk, name in apps.get_model("accounts", "User").objects.values_list("pk", "username"):
        named[name].append(f"staff:{pk}")
    for pk, name in apps.get_model("accounts", "ApiKey").objects.values_list("pk", "name"):
        named[f"API key {name}"].append(f"key:{pk}")
        named[f"Companion, through API key {name}"].append(f"key:{pk}")
    revisions = apps.get_model("routines", "PlanRevision").objects
    for author in list(revisions.order_by().values_list("author", flat=True).distinct()):
        if len(named[author]) == 1:
            revisions.filter(author=author).update(author_identity=named[author][0])


class Migration(migrations.Migration):
    dependencies = [("routines", "0008_revision_changes_and_quotes")]

    operations = [
        migrations.RunPython(point_to_facts, migrations.RunPython.noop),
        migrations.RunPython(identify_authors, migrations.RunPython.noop),
    ]
