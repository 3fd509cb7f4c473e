import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.support.admin_pages import MARKUP
from tests.support.api import run_jobs


def send(client, name, text, *args, **fields):
    file = SimpleUploadedFile("file.csv", text.encode())
    return client.post(reverse(f"admin:{name}", args=args), {"file": file, **fields})


def test_a_datasets_first_rows_come_with_likely_columns_and_its_page_names_the_rest(admin_client):
    text = f"Export\n\nMember;Wann;Eintrag\nAda;46069;Slept, then ran {MARKUP}\nBo;46070;\n"
    shown = send(admin_client, "formulas_dataset_columns", text).text
    assert re.findall(r'value="(\w+)" selected', shown) == ["eintrag", "member"]
    assert "Slept, then ran" in shown
    assert MARKUP not in shown
    chosen = {"text_column": "eintrag", "subject_column": "member", "date_column": "wann"}
    following = send(admin_client, "formulas_dataset_add", text, **chosen).url
    run_jobs()
    assert "Row 5 was left out: it has no text." in admin_client.get(following, follow=True).text


def test_a_sleep_upload_takes_its_columns_and_links_to_what_it_made(admin_client, ada):
    text = "Down,Up\n2026-02-16 23:10,2026-02-17 06:50\nTotal,\n"
    assert '<option value="down">Down' in send(admin_client, "routines_sleep_columns", text).text
    chosen = {"start_column": "down", "end_column": "up", "asleep_column": "", "date_means": ""}
    send(admin_client, "routines_upload_sleep", text, ada.pk, **chosen)
    run_jobs()
    page = admin_client.get(reverse("admin:member", args=[ada.pk])).text
    assert "Row 3 was left out: it has no end." in page
    [link] = re.findall(r'href="([^"]+)">See the sleep', page)
    assert admin_client.get(link).context["cl"].result_count == 1
