import pytest
from django.utils import timezone

from holistic.errors import Invalid
from holistic.llm.tools import ToolContext, call_tool
from memory.messages.editing import add_message
from tests.support.chat import use


@pytest.fixture
def in_chat(ada, no_embeddings):
    """Call a tool after these messages, which are the member's and the companion's in turn."""

    def call(messages, name, **arguments):
        now = timezone.now()
        for number, text in enumerate(messages):
            role = "assistant" if number % 2 else "user"
            last = add_message(member=ada, role=role, speaker="", text=text, sent_at=now)
        return call_tool(name, ToolContext(ada, now, message_id=last.pk), arguments)

    return call


def test_a_habit_is_added_once_listed_changed_and_removed(ada):
    run = {"title": "Morning run", "time": "7am", "days": "Mon Wed Fri", "kind": "exercise"}
    assert (
        use("add_commitment", ada, **run).message == "Added “Morning run”: Mon, Wed, Fri at 07:00."
    )
    assert use("add_commitment", ada, **run).message.startswith("They already have")
    use("add_commitment", ada, title="Evening run")
    assert len(use("remove_commitment", ada, commitment="my run").data["candidates"]) == 2

    changed = use("change_commitment", ada, commitment="morning runs", days="twice a week")
    assert changed.data["when"] == "Twice a week at 07:00"
    with pytest.raises(Invalid, match="time: It takes 90 minutes"):
        use("change_commitment", ada, commitment="morning run", time="7-8 am", minutes=90)
    assert use("remove_commitment", ada, commitment="evening run").ok
    assert use("list_commitments", ada).data["commitments"] == [changed.data]


def test_one_that_breaks_a_constraint_is_refused(ada):
    use("store_user_info", ada, category="constraint", key="allergy", value="peanuts")
    assert not use("add_commitment", ada, title="Eat peanuts", kind="nutrition").ok
    assert not ada.commitments.exists()


def test_a_medication_is_stored_only_as_the_member_gave_it(ada, in_chat):
    pill = {"title": "Metformin 500 mg", "time": "08:00", "days": "daily"}
    bare = in_chat(["Remind me to take metformin"], "add_commitment", title="Metformin")
    assert "time and days. Ask them" in bare.message
    guessed = in_chat(
        ["Please", "Is it 500 mg daily at 8 am?", "Not sure"], "add_commitment", **pill
    )
    assert "dose and time and days. Ask them" in guessed.message
    assert not ada.commitments.exists()

    agreed = in_chat(
        ["I checked the metformin", "Is it 500 mg daily at 8 am?", "Yes"], "add_commitment", **pill
    )
    assert agreed.data["is_medication"]
    later = {"commitment": "my meds", "time": "09:30"}
    assert not in_chat(["Make it a bit later"], "change_commitment", **later).ok
    assert f"{ada.commitments.get().at}" == "08:00:00"
    assert in_chat(["9:30 am"], "change_commitment", **later).data["when"] == "Every day at 09:30"
    assert not in_chat(["I skipped it today"], "remove_commitment", commitment="metformin").ok
    assert in_chat(["My doctor stopped it"], "remove_commitment", commitment="metformin").ok
