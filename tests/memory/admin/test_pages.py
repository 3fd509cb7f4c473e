import pytest
from django.urls import reverse
from django.utils import timezone

from memory import demo, models
from memory.character.selection import assign_character, default_character
from tests.support.chat import chat, respond, use

pytestmark = pytest.mark.usefixtures("no_embeddings")

MARKUP = "<img src=x onerror=alert(1)>"
PAGES = "Character CharacterFact Arc Story Relationship ChecklistItem Chat Turn AlmostMomentUse"


def page(model, action="changelist", *args):
    return reverse(f"admin:memory_{model._meta.model_name}_{action}", args=args)


def test_every_page_opens_on_the_demo_and_shows_markup_as_text(admin_client, api, model, ada):
    demo.load(timezone.now())
    assign_character(member=ada, character=None)
    used = {"feeling_id": "pride", "stage": "hint", "expression_used": MARKUP}
    model.script(respond(MARKUP, almost_moment_used=used))
    chat(api, MARKUP)
    for kind in (getattr(models, name) for name in PAGES.split()):
        for url in [page(kind) + "?q=a", page(kind, "change", kind.objects.last().pk)]:
            response = admin_client.get(url)
            assert response.status_code == 200, url
            assert MARKUP not in response.text


def test_staff_promote_a_fact(admin_client, ada):
    use("store_character_info", ada, category="quirk", key="song", value="hums")
    fact = models.CharacterFact.objects.get(member=ada)
    admin_client.post(
        page(models.CharacterFact), {"action": "promote", "_selected_action": fact.pk}
    )
    assert models.CharacterFact.objects.get(key="song").member is None


def test_staff_change_the_default_character(admin_client):
    default_character()
    kit = models.Character.objects.create(name="Kit", persona="Brisk.")
    admin_client.post(
        page(models.Character), {"action": "make_default", "_selected_action": kit.pk}
    )
    assert default_character() == kit


def character_form(admin_client, coach):
    context = admin_client.get(page(models.Character, "change", coach.pk)).context
    formsets = [inline.formset for inline in context["inline_admin_formsets"]]
    forms = [form for formset in formsets for form in [formset.management_form, *formset.forms]]
    fields = [field for form in [context["adminform"].form, *forms] for field in form]
    return {field.html_name: field.value() for field in fields if field.value() is not None}


@pytest.mark.parametrize(
    ("keys", "saved"), [(["Home town"], True), (["Occupation"], False), (["Pet", "pet"], False)]
)
def test_a_profile_key_is_tidied_and_may_not_repeat(admin_client, keys, saved):
    coach = default_character()
    form = character_form(admin_client, coach) | {"characterfact_set-TOTAL_FORMS": len(keys) + 1}
    for number, key in enumerate(keys, 1):
        row = {"category": "detail", "key": key, "value": "Leeds"}
        form |= {f"characterfact_set-{number}-{name}": value for name, value in row.items()}
    response = admin_client.post(page(models.Character, "change", coach.pk), form)
    assert response.status_code == (302 if saved else 200)
    assert models.CharacterFact.objects.filter(key="home_town").exists() is saved
