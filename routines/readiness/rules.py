from django.db import IntegrityError, transaction

from holistic.accounts.validation import validate
from holistic.errors import Conflict, Invalid
from routines.models import ReadinessRule


def save_rule(rule: ReadinessRule) -> ReadinessRule:
    """Members' notes are judged by it within a minute or so, and before any new plan."""
    validate(rule)
    if not (rule.flag or rule.readiness_mode):
        raise Invalid({"readiness_mode": "A rule needs a readiness mode, a flag, or both."})
    try:
        with transaction.atomic():
            rule.save()
    except IntegrityError:
        message = "This seed already has a rule for that verdict and number of days."
        raise Conflict(message, code="duplicate_rule") from None
    return rule
