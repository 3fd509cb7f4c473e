import pytest
from pydantic import TypeAdapter, ValidationError

from routines.timing.energy_timeline import MAX_SLOTS, Timeline, read_levels


def test_a_timeline_is_read_at_its_limit_and_refused_past_it():
    read, slots = TypeAdapter(Timeline).validate_python, [{"time": "9 AM", "energy_level": 60}]
    assert read_levels(read(slots * MAX_SLOTS)) == [60] * 96
    with pytest.raises(ValidationError, match="at most 2880 items"):
        read(slots * 100 * MAX_SLOTS)
