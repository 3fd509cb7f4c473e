"""What `holistic doctor` asks of the model that writes plans."""

from holistic.llm.prompts import render
from holistic.llm.trials import trial
from routines.catalog.activities import CatalogActivity
from routines.planning.day.wording import TaskSlot
from routines.planning.model_reply import AskedBlock
from routines.planning.model_request import ask_model
from routines.plans.state import BlockState, TaskState


@trial("plans", "plans")
def write_a_block() -> str:
    """One made-up block, with a slot to write and a slot to choose for."""
    walk = CatalogActivity("walk", "Walk", "", "exercise", "workout", minutes=20)
    slots = [
        TaskSlot("lunch", TaskState(title="Lunch")),
        TaskSlot("move", TaskState(title="Walk"), (walk,)),
    ]
    shown = [
        {"key": "lunch", "at": "12:30", "minutes": 30, "wanted": "one lunch dish"},
        {"key": "move", "at": "13:15", "minutes": 20, "choices": '["walk"]'},
    ]
    prompt = render(
        "routines",
        "plan_day.md",
        day="Monday",
        archetype={"name": "Foundation Builder", "guidance": "Keep it simple."},
        blocks=[{"key": "midday", "zone": "maintenance", "energy": 60, "slots": shown}],
    )
    ask_model(prompt, [AskedBlock("midday", BlockState(name="Midday"), slots)], lambda: None)
    return "wrote a block of a plan."
