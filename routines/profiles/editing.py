"""A member's standing choices: archetype, hours and layout."""

from collections.abc import Sequence
from typing import Annotated, Any

from django.db import transaction
from django.forms import model_to_dict
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    field_validator,
)

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.api.schemas import NOT_BOOLEAN
from holistic.errors import Invalid
from holistic.text.lenient import lowered
from routines.common.choices import Meal, Zone
from routines.common.field_types import AnyZone, FreeForm, Name
from routines.models import Layout, LayoutBlock, Profile
from routines.profiles.archetypes import find_archetype
from routines.profiles.hours import WeeklyHours, check_hours, stored_form
from routines.profiles.refit import PROFILE_CHANGED, request_refit
from routines.timing.layouts import BlockSpec, check_layout
from routines.timing.parse_times import ClockTime


class LayoutPart(BaseModel):
    """One block of a layout. A time left out follows the member's energy."""

    model_config = ConfigDict(extra="forbid")

    block_name: Name = Field(validation_alias=AliasChoices("block_name", "name"))
    zone_type: AnyZone = Field(validation_alias=AliasChoices("zone_type", "zone"))
    start_time: ClockTime | None = Field(None, validation_alias=AliasChoices("start_time", "start"))
    end_time: ClockTime | None = Field(None, validation_alias=AliasChoices("end_time", "end"))

    @property
    def spec(self) -> BlockSpec:
        return BlockSpec(self.block_name, self.zone_type, self.start_time, self.end_time)


def _workable(parts: list[LayoutPart]) -> list[LayoutPart]:
    check_layout([part.spec for part in parts])
    return parts


LayoutParts = Annotated[list[LayoutPart], AfterValidator(_workable)]
Meals = Annotated[
    list[Annotated[Meal, BeforeValidator(lowered)]],
    AfterValidator(lambda meals: [meal.value for meal in Meal if meal in meals]),
]
PLAIN_FIELDS = {"wake_time", "bed_time", "sleep_hours", "commute_minutes", "meals", "tasks_per_day"}


class ProfileChange(BaseModel):
    """A field left out stays as it is, and null clears it."""

    model_config = ConfigDict(extra="forbid")

    archetype: str | None = None
    wake_time: ClockTime | None = None
    bed_time: ClockTime | None = None
    weekly_hours: WeeklyHours | None = Field(
        None, description="Other hours for some of mon to sun. It replaces those stored."
    )
    sleep_hours: Annotated[float, Field(ge=4, le=14), NOT_BOOLEAN] | None = None
    commute_minutes: Annotated[int, Field(ge=0, le=240), NOT_BOOLEAN] | None = None
    meals: Meals | None = None
    tasks_per_day: Annotated[int, Field(ge=0, le=35), NOT_BOOLEAN] | None = None
    layout: str | LayoutParts | None = Field(
        None, description="A shared layout's name, or this member's own list of blocks."
    )
    preferences: FreeForm | None = None
    prepare_tomorrow: bool | None = None

    @field_validator("layout", mode="wrap")
    @classmethod
    def _one_kind_of_fault(cls, value: object, _: object) -> str | list[LayoutPart] | None:
        # Left to itself, a union reports the faults of every branch.
        if value is None or isinstance(value, str):
            return value
        return TypeAdapter(LayoutParts).validate_python(value)


def profile_of(member: Member) -> Profile:
    """An unsaved, empty one if the member has none."""
    profiles = Profile.objects.select_related("archetype", "layout")
    return profiles.filter(member=member).first() or Profile(member=member)


def specs_of(layout: Layout) -> list[BlockSpec]:
    return [
        BlockSpec(block.name, Zone(block.zone_type), block.start_time, block.end_time)
        for block in layout.blocks.all()
    ]


def change_profile(*, member: Member, change: ProfileChange) -> Profile:
    with member_transaction(member):
        profile = profile_of(member)
        before, given = _shape_of_days(profile), change.model_fields_set
        for name in given & PLAIN_FIELDS:
            setattr(profile, name, getattr(change, name))
        if "weekly_hours" in given:
            profile.weekly_hours = stored_form(change.weekly_hours or {})
        check_hours(profile)
        if "archetype" in given:
            profile.archetype = find_archetype(change.archetype) if change.archetype else None
        if "layout" in given:
            profile.layout = _layout(member, change.layout)
        if "preferences" in given:
            profile.preferences = change.preferences or {}
        if "prepare_tomorrow" in given:
            profile.prepare_tomorrow = bool(change.prepare_tomorrow)
        profile.save()
        if _shape_of_days(profile) != before:
            request_refit(member, PROFILE_CHANGED)
    return profile


def delete_profile(*, profile: Profile) -> None:
    with member_transaction(profile.member):
        profile.delete()
        request_refit(profile.member, "the profile was deleted")


def _shape_of_days(profile: Profile) -> dict[str, Any]:
    fields = model_to_dict(profile, exclude=["id", "prepare_tomorrow"])
    return fields | {"blocks": profile.layout and specs_of(profile.layout)}


@transaction.atomic
def set_blocks(*, layout: Layout, specs: Sequence[BlockSpec]) -> None:
    if list(specs) != specs_of(layout):
        _refit_users_of(layout)
        _store_blocks(layout, specs)


@transaction.atomic
def delete_layout(*, layout: Layout) -> None:
    _refit_users_of(layout)
    layout.delete()


def _refit_users_of(layout: Layout) -> None:
    for member in Member.objects.filter(routine_profile__layout=layout).order_by("pk"):
        request_refit(member, "the layout was changed")


def _store_blocks(layout: Layout, specs: Sequence[BlockSpec]) -> None:
    check_layout(specs)
    layout.blocks.all().delete()
    LayoutBlock.objects.bulk_create(
        LayoutBlock(
            layout=layout,
            position=position,
            name=spec.name,
            zone_type=spec.zone,
            start_time=spec.start,
            end_time=spec.end,
        )
        for position, spec in enumerate(specs, 1)
    )


def _layout(member: Member, choice: str | list[LayoutPart] | None) -> Layout | None:
    if choice is None:
        return None
    if isinstance(choice, list):
        own, _ = Layout.objects.get_or_create(member=member, defaults={"name": "Own layout"})
        _store_blocks(own, [part.spec for part in choice])
        return own
    shared = list(Layout.objects.filter(member=None))
    for layout in shared:
        if layout.name.casefold() == choice.casefold():
            return layout
    names = ", ".join(layout.name for layout in shared) or "none yet"
    raise Invalid({"layout": f"Unknown layout. Give a list of blocks, or one of: {names}."})
