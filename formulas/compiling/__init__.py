"""From an agenda to a seed. `outline` and `agenda_check` can be imported without Django."""
