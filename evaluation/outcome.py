from pydantic import BaseModel, ConfigDict


class Outcome(BaseModel):
    """How one case went. The counts are of chat replies."""

    model_config = ConfigDict(extra="forbid")

    passed: bool = False
    true_claims: int = 0
    false_claims: int = 0
    """Shown to the member, and not borne out by what the turn stored."""
    replaced: int = 0
    """False claims that the product caught twice, and so never showed."""
    lines: list[str] = []
    """What was said and stored, or the error."""
