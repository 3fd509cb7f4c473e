import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from formulas import demo
from formulas.models import Comparison, Dataset, Label, Reading, Run
from holistic.accounts.models import User

ROOT = "/admin/formulas"


@pytest.mark.parametrize("may_read_messages", [True, False])
def test_a_members_own_notes_need_the_permission_to_view_messages(client, ada, may_read_messages):
    demo.load(timezone.now())
    Dataset.objects.update(member=ada)
    reading = Reading.objects.to_label().earliest("pk")
    run, document = reading.verdict.run, reading.document
    label = Label.objects.create(document=document, seed=run.version.seed, author="Kim")
    earlier = Run.objects.create(version=run.version, dataset=run.dataset, as_of=run.as_of)
    comparison = Comparison.objects.create(before=earlier, after=run)
    user = User.objects.create_user("kim", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__app_label="formulas"))
    if may_read_messages:
        user.user_permissions.add(Permission.objects.get(codename="view_message"))
    client.force_login(user)

    for row in (run.dataset, document, label, run, reading.verdict, reading, comparison):
        listed = f"{ROOT}/{row._meta.model_name}/"
        assert (row in client.get(listed).context["cl"].queryset) is may_read_messages, listed
        page = client.get(f"{listed}{row.pk}/change/")
        assert (page.status_code == 200) is may_read_messages, listed
    for page in ("export", "resume"):
        assert (client.get(f"{ROOT}/run/{run.pk}/{page}/").status_code == 200) is may_read_messages
    chosen = {"version": run.version_id, "dataset": run.dataset_id}
    estimate = client.post(f"{ROOT}/run/estimate/", chosen, content_type="application/json")
    assert (estimate.status_code == 200) is may_read_messages
    client.post(f"{ROOT}/reading/{reading.pk}/change/", {"not_relevant": "1"})
    assert Label.objects.get(pk=label.pk).relevant is not may_read_messages
