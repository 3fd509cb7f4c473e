"""The page on which an analyst reviews a version, and publishes it."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from formulas.admin.arithmetic import figures
from formulas.admin.pages import bound, example_link, form_page, page_url, require
from formulas.admin.seed_display import side_by_side, title_of
from formulas.models import SeedVersion
from formulas.seeds.agreeing import agree, cases_of, chosen_cases, expected_verdicts
from formulas.seeds.examples import restate_example, tried_examples
from formulas.seeds.publishing import Change, discard, effects_of, publish, read_ahead
from formulas.seeds.renames import only_in, set_renames
from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.llm import gateway
from holistic.staff.access_log import note_shown
from holistic.staff.reach import reachable

MAY_SEE_FLAGS = "alerts.view_alert"
MOST_NAMED = 200
_CHANGES = {
    Change.CLEARED: ("No longer flagged", "bad"),
    Change.FLAGGED: ("Newly flagged", "warn"),
    Change.UNKNOWN: ("Not known yet", "warn"),
    Change.SETTLED: ("No longer in doubt", ""),
    Change.MODE: ("Other readiness", ""),
}


class ReviewForm(forms.Form):
    """It asks, of each field that a draft adds, whether it is an old one under a new name."""

    replaces = forms.IntegerField(widget=forms.HiddenInput({"data-seen": True}))

    def __init__(self, version: SeedVersion, **options: Any) -> None:
        super().__init__(**options)
        self.version = version
        if not version.may_rename:
            return
        before, after = version.seed.version(version.number - 1).formula, version.formula
        gone, was = only_in(before, not_in=after), {b: a for a, b in version.renames.items()}
        for new in only_in(after, not_in=before):
            if olds := [old.name for old in gone if old.type == new.type]:
                self.fields[f"was_{new.name}"] = forms.ChoiceField(
                    label=title_of(new.name),
                    required=False,
                    initial=was.get(new.name, ""),
                    choices=[
                        ("", "A new question, which no label answers yet"),
                        *(
                            (old, f"A new name for “{title_of(old)}”: keep its labels")
                            for old in olds
                        ),
                    ],
                )

    @property
    def renames(self) -> dict[str, str]:
        sent = (each for each in self.visible_fields() if each.data is not None)
        asked = {each.name.removeprefix("was_"): each.data for each in sent}
        kept = {old: new for old, new in self.version.renames.items() if new not in asked}
        return kept | {old: new for new, old in asked.items() if old}


def _answer(request: HttpRequest, form: ReviewForm, data: dict[str, Any]) -> str:
    actor, sent, version = Actor.staff(request), request.POST, form.version
    if "discard" in sent:
        discard(version)
        messages.success(request, f"Version {version.number} is discarded.")
        return page_url(version.seed)
    cases, restated = chosen_cases(version, sent.getlist("agree")), sent.getlist("restate")
    if cases or restated:
        require(request, "add_example", "change_example")
    with transaction.atomic():
        if is_renamed := form.renames != version.renames:
            set_renames(version, form.renames)
        for example in version.seed.examples.all() if restated else ():
            if str(example.pk) in restated:
                restate_example(actor=actor, example=example, version=version)
        agree(actor=actor, version=version, cases=cases)
    if "publish" in sent and not is_renamed:
        publish(actor=actor, version=version, replaces=data["replaces"])
        messages.success(request, f"Version {version.number} is published.")
        return page_url(version)
    if "read" in sent:
        read_ahead(version)
    if "publish" in sent:
        messages.warning(request, "Not published yet: the renames may alter whose flags change.")
    else:
        messages.success(request, "Saved. Nothing was published.")
    return request.path


def review(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(SeedVersion.objects.select_related("seed"), pk=pk)
    published, replaces = version.seed.published, version.seed.published_number or 0
    form = ReviewForm(version, **bound(request), initial={"replaces": replaces})
    act = partial(_answer, request, form)
    page = form_page(request, form, act, title=f"Review {version}", template="review")
    if isinstance(page, TemplateResponse):
        # A refusal shows today's effects, so sending the form again accepts those.
        form.data = {**dict(form.data.items()), "replaces": replaces}
        page.context_data = {
            **(page.context_data or {}),
            **_cases(version),
            **({} if version == published else _effects(request, version)),
            "opts": version.seed._meta,
            "original": version.seed,
            "version": version,
            "before": published,
            "after": version,
            "pairs": side_by_side(published, version) if published and published != version else [],
        }
    return page


def _cases(version: SeedVersion) -> dict[str, Any]:
    found, expected = cases_of(version), expected_verdicts(version)
    edges = [
        (
            edge.rule,
            [
                {
                    "case": case,
                    "figures": figures(version.formula, case.output),
                    "expected": expected.get(case.name),
                    "dispute": example_link(
                        version, case.rows, case.context, name=case.name, as_of=case.as_of
                    ),
                }
                for case in edge.cases
            ],
        )
        for edge in found.edges
    ]
    failing = [each for each in tried_examples(version) if each.failure]
    return {"edges": edges, "untried": found.untried, "failing": failing}


def _effects(request: HttpRequest, version: SeedVersion) -> dict[str, Any]:
    """Whoever may publish has everyone counted. Only those whose alerts they see are named."""
    own, visible = reachable(request, Member.objects.all()), set()
    effects = effects_of(version, None if request.user.has_perm("formulas.change_seed") else own)
    if effects.changes and request.user.has_perm(MAY_SEE_FLAGS):
        visible = set(own.values_list("pk", flat=True))
    named = [each for each in effects.changes if each.member.pk in visible][:MOST_NAMED]
    note_shown(request, [each.member for each in named])
    return {
        "effects": effects,
        "counts": [(*_CHANGES[Change(kind)], n) for kind, n in effects.counts.items() if n],
        "named": [(each, *_CHANGES[each.change]) for each in named],
        "unnamed": len(effects.changes) - len(named),
        "has_model": gateway.configured("judging"),
    }
