"""Why an agenda is refused."""

from holistic.errors import Invalid


class OutlineError(Invalid):
    code = "invalid_agenda"

    def __init__(self, line: int, cause: str) -> None:
        super().__init__({"agenda": f"Line {line}: {cause}"}, line=line)
        self.line = line
        self.cause = cause


class NotAnOutline(OutlineError):
    """The agenda may well be sound, but only a model can read it."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(
            line,
            f"{cause} Write it as an outline, or compile it with a model approach "
            "(plan_and_act, react or reflexion).",
        )
