"""Why an agenda is refused."""

from collections.abc import Sequence

from holistic.errors import Invalid

_MOST_LISTED = 10


class OutlineError(Invalid):
    code = "invalid_agenda"

    def __init__(self, line: int, cause: str, more: Sequence[str] = ()) -> None:
        super().__init__({"agenda": "\n".join([f"Line {line}: {cause}", *more])}, line=line)
        self.line = line
        self.cause = cause


class NotAnOutline(OutlineError):
    """The agenda may well be sound, but a line of it is not in the notation."""

    def __init__(self, line: int, cause: str, others: "Sequence[NotAnOutline]" = ()) -> None:
        more = [f"Line {other.line}: {other.cause}" for other in others[: _MOST_LISTED - 1]]
        advice = "Free prose needs a model approach (plan_and_act, react or reflexion)."
        super().__init__(line, cause, [*more, advice])
