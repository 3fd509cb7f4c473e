import pytest
from django.urls import resolve, reverse

from holistic.jobs.models import Job
from tests.holistic.staff.test_member_page import upload

MB = 2**20


@pytest.mark.parametrize(
    ("kind", "route", "megabytes"),
    [("sleep", "sleep", 2_048), ("calendar", "calendar", 30), ("plan", "routine", 1)],
)
def test_admin_takes_files_as_large_as_the_api_does(kind, route, megabytes):
    in_admin = resolve(reverse(f"admin:routines_upload_{kind}", args=[1])).func
    in_api = resolve(f"/api/user/ada/{route}/import").func.cls
    assert in_admin.max_file_bytes == in_api.max_file_bytes == megabytes * MB


def test_each_file_is_held_to_its_own_limit(admin_client, ada):
    refusal = upload(admin_client, ada, "plan", "x" * (MB + 1))
    assert (refusal.status_code, Job.objects.count()) == (413, 0)
    assert "at most 1 MB" in refusal.text
    assert upload(admin_client, ada, "sleep", "x" * 9 * MB).status_code == 200
