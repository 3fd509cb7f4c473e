from itertools import chain

import pytest
from django.contrib import admin
from django.utils import timezone

from formulas.demo import load
from formulas.models import Label, Reading, Seed
from holistic.staff.pages import EditAdmin
from memory.character.selection import default_character
from routines.models import Layout, Plan, Term
from tests.support.admin_pages import Samples, load_demo
from tests.support.forms import fields_of

pytestmark = pytest.mark.usefixtures("no_embeddings")


def address_of(row):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/"


def two_tabs(client, address):
    return fields_of(client.get(address)), fields_of(client.get(address))


def test_every_edit_page_knows_an_untouched_field_from_a_changed_one(admin_client, admin_user, rf):
    load_demo()
    samples, request, checked = Samples(), rf.get("/"), 0
    request.user = admin_user
    for model, pages in admin.site._registry.items():
        # A plan's page carries the plan's revision.
        if model is Plan or not pages.has_change_permission(request):
            continue
        assert isinstance(pages, EditAdmin), model
        page = admin_client.get(address_of(samples.of(model)))
        sent, context = fields_of(page), page.context_data
        rows = [each.formset.initial_forms for each in context["inline_admin_formsets"]]
        for form in [context["adminform"].form, *chain(*rows)]:
            form.data = rf.post("/", sent).POST
            for field in getattr(form, "seen_fields", list)():
                if field.seen_name in sent and not field.field.disabled:
                    assert [field.digest(typed=True)] == sent[field.seen_name], (model, field.name)
                    checked += 1
    assert checked > 80


def test_edits_of_different_fields_both_stay(admin_client):
    term = Term.objects.get(name="ramadan")
    mine, theirs = two_tabs(admin_client, address_of(term))
    del theirs["needs_review"]
    admin_client.post(address_of(term), theirs | {"other_names": "quince, medlar"})
    assert admin_client.post(address_of(term), mine | {"note": "Mine"}).status_code == 302
    term.refresh_from_db()
    assert (term.note, term.other_names, term.needs_review) == ("Mine", ["quince", "medlar"], False)


def test_a_clash_is_refused_once_and_keeps_what_was_typed(admin_client, ada):
    mine, theirs = two_tabs(admin_client, address_of(ada))
    admin_client.post(address_of(ada), theirs | {"name": "Ada King", "timezone": "Asia/Tokyo"})
    refused = admin_client.post(address_of(ada), mine | {"name": "Ada Byron"})
    ada.refresh_from_db()
    assert (ada.name, fields_of(refused)["name"]) == ("Ada King", ["Ada Byron"])
    assert "It is now “Ada King”" in refused.text
    admin_client.post(address_of(ada), fields_of(refused))
    ada.refresh_from_db()
    assert (ada.name, ada.timezone) == ("Ada Byron", "Asia/Tokyo")


def test_rows_inside_a_page_merge_too_and_a_removed_one_is_explained(admin_client):
    character = default_character()
    fact = character.characterfact_set.create(category="detail", key="a_tea", value="mint")
    character.characterfact_set.exclude(pk=fact.pk).delete()
    mine, theirs = two_tabs(admin_client, address_of(character))
    admin_client.post(address_of(character), theirs | {"characterfact_set-0-value": "rooibos"})
    admin_client.post(address_of(character), mine | {"characterfact_set-0-key": "tea"})
    assert character.characterfact_set.values_list("key", "value").get() == ("tea", "rooibos")

    layout = Layout.objects.first()
    mine, theirs = two_tabs(admin_client, address_of(layout))
    admin_client.post(address_of(layout), theirs | {"blocks-0-name": "Theirs"})
    refused = admin_client.post(address_of(layout), mine | {"blocks-1-name": "Mine"})
    assert "Someone else removed or replaced" in refused.text
    assert fields_of(refused)["blocks-1-name"] == ["Mine"]
    assert layout.blocks.first().name == "Theirs"


def test_a_stale_seed_page_undoes_no_newer_version(admin_client):
    load(timezone.now())
    seed = Seed.objects.get()
    address = f"/admin/formulas/seed/{seed.pk}/edit/"
    mine, theirs = two_tabs(admin_client, address)
    edits = [mine["source"][0].replace('"keywords": [', f'"keywords": ["{w}", ', 1) for w in "xy"]
    admin_client.post(address, theirs | {"source": edits[0]})
    assert "See what changed" in admin_client.post(address, mine | {"source": edits[1]}).text
    assert admin_client.post(address, mine | {"name": "Renamed"}).status_code == 302
    latest = Seed.objects.get(name="Renamed").latest
    assert (latest.number, latest.definition["filter"]["keywords"][0]) == (2, "x")


def test_a_label_does_not_replace_one_that_its_page_never_showed(admin_client):
    load(timezone.now())
    address = address_of(Reading.objects.to_label().get())
    mine, theirs = two_tabs(admin_client, address)
    admin_client.post(address, theirs | {"not_relevant": ""})
    mine |= {"field-STRAIN": "Tired", "field-ABOUT": "Self"}
    refused = admin_client.post(address, mine)
    assert "admin labelled this while the page was open: not relevant" in refused.text
    assert not Label.objects.get().relevant
    admin_client.post(address, fields_of(refused))
    assert Label.objects.get().fields["STRAIN"] == "Tired"
