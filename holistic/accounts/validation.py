"""Django's model validation, reported as a problem."""

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models

from holistic.errors import WHOLE_INPUT, Invalid


def validate(row: models.Model) -> None:
    """Check a row's fields. Uniqueness is left to the database, which alone can decide a race."""
    try:
        row.full_clean(validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        raise Invalid(
            {
                WHOLE_INPUT if field == NON_FIELD_ERRORS else field: messages
                for field, messages in error.message_dict.items()
            }
        ) from None
