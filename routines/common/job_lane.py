from holistic.accounts.models import Member


def lane_of(member: Member) -> str:
    """A member's imports, assessments and plans run one at a time, in the order of asking."""
    return f"routines:{member.pk}"
