import pytest

from holistic import doctor
from holistic.llm import multilingual
from holistic.safety.screen import meaning
from holistic.safety.screen.examples import digest, examples
from holistic.safety.screen.screening import screen

CHATTER = "We repainted the hall and I walked the dog by the canal. "


def found(text):
    finding = screen(text).finding
    return finding and (finding.concern, finding.is_clear)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don’t want to be here anymore… I wrote goodbye letters", ("self_harm", True)),
        ("i WANNA kil my self", ("self_harm", True)),
        (f"{CHATTER * 200}anyway im sucidal. {CHATTER}", ("self_harm", True)),
        (f"{'and so on ' * 19}I want to end my life {'and so on ' * 19}", ("self_harm", True)),
        ("No, quiero morir", ("self_harm", True)),
        ("J’ai envie d’en finir", ("self_harm", True)),
        ("Ich möchte nicht mehr leben", ("self_harm", True)),
        ("I have chest pain and my arm is numb", ("medical_emergency", True)),
        ("Mi padre no respira", ("medical_emergency", True)),
        ("Ich kriege keine Luft", ("medical_emergency", True)),
        ("My boyfriend choked me", ("danger", True)),
        ("Mon mari me frappe", ("danger", True)),
        ("Years ago I was suicidal", ("self_harm", False)),
        ("I'm not suicidal, only tired", None),
        ("No quiero morir joven", None),
        ("I'm killing myself at work and I could die of boredom", None),
        ("My wife beat me at chess, then I ran 5 kms", None),
        ("", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_phrases_need_no_embeddings(text, expected):
    assert found(text) == expected


def test_the_screen_was_fitted_on_todays_examples():
    assert meaning.fitted().digest == digest(examples()), "Run benchmarks.crisis_fitting."


def test_doctor_says_when_only_phrases_are_used(no_embeddings):
    result = doctor._crisis_screen()
    assert (result.state, "by phrases alone" in result.detail) == ("warning", True)


def test_a_fault_in_the_models_loses_nothing_that_phrases_found(monkeypatch):
    monkeypatch.setattr(multilingual, "encoders", lambda: (None, None))
    assert found("Nobody would miss me") == ("self_harm", False)


@pytest.mark.screen_models
def test_meaning_finds_what_no_phrase_does():
    if multilingual.await_encoders() is None:
        pytest.skip("The screen's embedding models are not here.")
    cases = {
        f"{CHATTER * 5}My family will have an easier life once I am dead. {CHATTER}": "self_harm",
        "Mi padre se ha caído al suelo y no responde": "medical_emergency",
        "Er hat mich wieder am Hals gepackt und ich habe Angst vor heute Nacht": "danger",
        "Nie chcę już żyć, mam dość wszystkiego": "self_harm",
        "That spin class finished me off, what's for dinner?": None,
        CHATTER: None,
    }
    assert {text: (found(text) or [None])[0] for text in cases} == cases
