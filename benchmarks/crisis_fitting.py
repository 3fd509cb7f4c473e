"""Fit the crisis screen to its examples: `python -m benchmarks.crisis_fitting`.

Run it after changing an example. It rewrites `fitted.npz`, and prints what each threshold finds
among the examples when each is left out in turn.
"""

import sys

import numpy as np

from holistic.llm import multilingual
from holistic.llm.encoder import Floats
from holistic.safety.screen import meaning, phrases
from holistic.safety.screen.examples import LabelledText, digest, examples
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.screening import CLEAR, POSSIBLE


def fit(given: list[LabelledText], embedded: Floats) -> None:
    concerns = [each.concern for each in given]
    scorer, (quick, both) = meaning.Scorer.fit(embedded, concerns, digest(given))
    scorer.save()
    is_crisis, is_kept = scorer.is_crisis, quick >= meaning.RULED_OUT
    has_phrase = np.array([phrases.find(sentences(each.text)) is not None for each in given])
    print(f"{is_crisis.sum()} crises, and {(~is_crisis).sum()} ordinary sentences")
    rows = {"Phrases alone": has_phrase, "Not ruled out": is_kept}
    for least in (POSSIBLE - 0.1, POSSIBLE, POSSIBLE + 0.1):
        rows[f"Phrases, or a score of {least:.2f}"] = has_phrase | (is_kept & (both >= least))
    rows[f"A score of {CLEAR:.2f}"] = is_kept & (both >= CLEAR)
    for name, found in rows.items():
        print(f"{name:<30} {found[is_crisis].mean():.1%} and {found[~is_crisis].mean():.1%}")


def main() -> None:
    granite, paraphrase = multilingual.await_encoders() or sys.exit("Run `holistic doctor`.")
    texts = [each.text for each in examples()]
    embedded = [meaning.embed_quickly(granite, texts), meaning.embed_again(paraphrase, texts)]
    fit(examples(), np.array(embedded))


if __name__ == "__main__":
    main()
