"""The ways in which a model call fails."""

from collections.abc import Sequence

from holistic.errors import Problem


class ModelFailure(Problem):
    """No usable answer came. `code` names the cause; docs/models.md lists the codes."""

    status = 502


class ProviderError(ModelFailure):
    """The provider gave no reply at all. `retries` says how many more tries are worthwhile."""

    def __init__(
        self, detail: str, *, code: str, retries: int = 0, retry_after: float | None = None
    ) -> None:
        super().__init__(detail, code=code, status=504 if code == "model_timeout" else None)
        self.retries = retries
        self.retry_after = retry_after


class BadReply(ModelFailure):
    """The model replied, but not usably."""

    def __init__(self, faults: Sequence[str], *, code: str, text: str = "") -> None:
        super().__init__(f"The model's reply could not be used. {' '.join(faults)}", code=code)
        self.faults = list(faults)
        self.text = text
