import pytest

from formulas.runs.filter.keywords import Keywords
from holistic.text.words import stems


@pytest.mark.parametrize(
    ("keyword", "text", "matches"),
    [
        ("nut", "NUTS again!", True),
        ("nut", "Five minutes on nutrition", False),
        ("allergy", "her allergies", True),
        ("crash", "I keep crashing", True),
        ("cafe", "At the CAFÉ", True),
        ("épuisé", "e\u0301puise\u0301", True),
        ("burn out", "Burned-out, really", True),
        ("burn out", "A burn. Went home, then out", False),
        ("疲れ", "今日は疲れた", True),
        ("усталость", "Нет сил от усталости", True),
        ("حساسية", "لدي الحساسية", True),
        ("통증", "무릎 통증이 심해요", True),
        ("ปวด", "วันนี้ปวดเข่ามาก", True),
        ("दर्द", "घुटने में दर्द है", True),
        ("काम", "कोम", False),
        ("a.*b", "a to b", False),
    ],
)
def test_whole_words_match_in_any_case_accent_or_inflection(keyword, text, matches):
    assert Keywords([keyword]).hits(stems(text)) == ([keyword] if matches else [])


def test_spellings_of_one_keyword_count_once():
    keywords = Keywords(["nut", "Nuts", "nut allergy", " "])
    assert keywords.hits(stems("Nuts! My nut allergy.")) == ["nut", "nut allergy"]
    assert not Keywords([" "])
