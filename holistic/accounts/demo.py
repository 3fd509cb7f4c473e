"""The made-up members that every app's demo shares."""

from holistic.accounts.models import Member

PEOPLE = {
    "demo-ada": ("Ada (made-up)", "Europe/Paris"),
    "demo-ben": ("Ben (made-up)", "America/New_York"),
    "demo-chen": ("Chen (made-up)", "Asia/Shanghai"),
    "demo-dara": ("Dara (made-up)", "Europe/London"),
    "demo-eli": ("Eli (made-up)", "Europe/Dublin"),
    "demo-farah": ("Farah (made-up)", "America/Toronto"),
    "demo-gus": ("Gus (made-up)", "Australia/Sydney"),
}


def demo_member(user_id: str) -> Member:
    name, timezone = PEOPLE[user_id]
    defaults = {"name": name, "timezone": timezone}
    return Member.objects.get_or_create(user_id=user_id, defaults=defaults)[0]
