"""More keywords from a seed's `expansion_hints`. Staff accept them into a new version."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from django.db import transaction
from pydantic import BaseModel

from formulas.dataset_lock import dataset_transaction, size_of
from formulas.language import Formula, fold
from formulas.models import Dataset, KeywordSuggestion, Seed, SeedVersion
from formulas.runs.cost_estimate import SeedOnDataset
from formulas.runs.filter.keywords import Keywords
from formulas.seeds.versions import Checked, base_of, check_version, store_version
from holistic.accounts.actors import Actor
from holistic.database.batches import Writing
from holistic.database.restarts import restartable
from holistic.errors import Conflict, Invalid
from holistic.jobs.context import JobContext
from holistic.jobs.registry import job
from holistic.llm import embeddings, gateway
from holistic.llm.prompts import render
from holistic.text.words import stems, words

MAX_SUGGESTIONS = 20
MAX_KEYWORD_CHARS = 100
SAMPLE_DOCUMENTS = 5_000
SAMPLE_WORDS = 3_000
# The cosine below which a word is not worth a person's glance.
RELATED = 0.35


class SuggestedKeywords(BaseModel):
    keywords: list[str]


@job("formulas.suggest_keywords")
def suggest_keywords_job(job_context: JobContext, request: SeedOnDataset) -> dict[str, Any]:
    version, dataset = request.load()
    found = suggest_keywords(version, dataset, writing=job_context.writing, check=job_context.check)
    return {"keywords": [{"keyword": each.keyword, "documents": each.documents} for each in found]}


def suggest_keywords(
    version: SeedVersion,
    dataset: Dataset | None,
    *,
    writing: Writing = transaction.atomic,
    check: Callable[[], None] = lambda: None,
) -> list[KeywordSuggestion]:
    """Replace the seed's suggestions. It takes one model call or, with no model, embeddings."""
    formula = version.formula
    _require_filter(formula)
    known = Keywords(formula.seed.filter.keywords)
    size = size_of(dataset) if dataset else 0
    texts = dataset.documents.values_list("text", flat=True)[:SAMPLE_DOCUMENTS] if dataset else []
    missed = [text for text in texts if not known.hits(stems(text))]
    check()
    proposed = (
        _from_model(formula) if gateway.configured("judging") else _from_embeddings(formula, missed)
    )
    new = _unmatched(proposed, known)[:MAX_SUGGESTIONS]
    matcher = Keywords(new)
    counts = Counter(keyword for text in missed for keyword in matcher.hits(stems(text)))
    with dataset_transaction(dataset, writing) if dataset else writing():
        if dataset and size_of(dataset) != size:
            raise Conflict("Documents were deleted meanwhile. Ask for suggestions again.")
        version.seed.suggestions.all().delete()
        return KeywordSuggestion.objects.bulk_create(
            KeywordSuggestion(
                seed=version.seed, keyword=keyword, documents=counts[keyword] if dataset else None
            )
            for keyword in new
        )


def accept_keywords(*, actor: Actor, seed: Seed, keywords: Sequence[str]) -> SeedVersion:
    """Add the keywords in a draft."""
    checked = check_keywords(seed, keywords, draft=True)
    return store_keywords(actor=actor, checked=checked, keywords=keywords)


def check_keywords(seed: Seed, keywords: Sequence[str], *, draft: bool = False) -> Checked:
    """The next version, with these keywords added, checked."""
    latest, base = seed.latest, base_of(seed, draft=draft)
    _require_filter(base.formula)
    current = base.formula.seed.filter.keywords
    if not (new := _unmatched(keywords, Keywords(current))):
        raise Invalid({"keywords": "The filter already matches all of these."})
    definition = base.definition
    definition["filter"]["keywords"] = [*current, *new]
    again = partial(check_keywords, seed, keywords, draft=draft)
    checked = check_version(definition, seed=seed, draft=draft)
    return replace(checked, follows=latest, check_again=again)


@restartable
@transaction.atomic
def store_keywords(*, actor: Actor, checked: Checked, keywords: Sequence[str]) -> SeedVersion:
    version = store_version(actor=actor, checked=checked)
    version.seed.suggestions.filter(keyword__in=keywords).delete()
    return version


def _require_filter(formula: Formula) -> None:
    if not formula.seed.filter.keywords:
        raise Invalid({"seed": "It has no keywords, so every document passes already."})


def _unmatched(proposed: Iterable[str], known: Keywords) -> list[str]:
    """One spelling of each keyword that would find something new."""
    by_stems: dict[tuple[str, ...], str] = {}
    for keyword in map(str.strip, proposed):
        phrase = stems(keyword)
        if phrase and len(keyword) <= MAX_KEYWORD_CHARS and not known.hits(phrase):
            by_stems.setdefault(phrase, keyword)
    return list(by_stems.values())


def _meanings(formula: Formula) -> list[str]:
    """What `expand_on` points at: the meanings of the fields that it names, or its own words."""
    fields = {fold(field.name): field for field in formula.fields}
    lines = []
    for hint in formula.seed.expansion_hints.expand_on or fields:
        if field := fields.get(fold(hint)):
            lines.append(field.description or field.name)
            lines += [f"{label}: {meaning}" for label, meaning in field.values.items()]
        else:
            lines.append(hint)
    return lines


def _from_model(formula: Formula) -> list[str]:
    meanings = _meanings(formula)
    return gateway.ask(
        SuggestedKeywords,
        purpose="formulas.suggest_keywords",
        system=render("formulas", "suggest_keywords.txt", most=MAX_SUGGESTIONS),
        user=render("formulas", "suggest_keywords_for.txt", seed=formula.seed, meanings=meanings),
    ).keywords


def _from_embeddings(formula: Formula, missed: Sequence[str]) -> list[str]:
    """The words of the hints and of the missed documents, closest to the topic first."""
    from formulas.runs.search.topic import topic_vector

    meanings = [*_meanings(formula), *filter(None, [formula.seed.expansion_hints.domain])]
    counts = Counter(word for text in (*meanings, *missed) for word in words(text) if len(word) > 3)
    candidates = [word for word, _ in counts.most_common(SAMPLE_WORDS)]
    scores = embeddings.require(candidates) @ topic_vector(formula, meanings)
    ranked = sorted(zip(scores.tolist(), candidates, strict=True), reverse=True)
    return [word for score, word in ranked if score >= RELATED]
