"""A call may name a member who is new. They are kept only if it stores something of theirs."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import ForeignObjectRel

from holistic.accounts.models import Member


@contextmanager
def kept_only_with_data(user_id: str) -> Iterator[None]:
    """A transaction for a call about an unknown id. It is undone if no row refers to the member."""
    with transaction.atomic():
        yield
        member = Member.objects.filter(user_id=user_id).first()
        if member and not any(
            relation.field.model._base_manager.filter(**{relation.field.name: member}).exists()
            for relation in Member._meta.get_fields(include_hidden=True)
            if isinstance(relation, ForeignObjectRel)
        ):
            transaction.set_rollback(True)
