"""When a day's blocks and tasks happen. Pure: no Django, no clock, no storage."""
