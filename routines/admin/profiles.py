from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import TabularInline
from unfold.widgets import UnfoldAdminIntegerFieldWidget

from holistic.errors import Invalid
from holistic.staff.pages import DeletesEach, EditAdmin
from routines.admin.local_time_fields import ClockField
from routines.admin.plan_form_fields import validated
from routines.models import Layout, LayoutBlock, Profile
from routines.profiles.editing import (
    ProfileChange,
    change_profile,
    delete_layout,
    delete_profile,
    set_blocks,
    specs_of,
)
from routines.profiles.hours import check_hours
from routines.timing.layouts import MAX_BLOCKS, BlockSpec, check_layout


class BlockFormSet(forms.BaseInlineFormSet):  # type: ignore[type-arg]
    def clean(self) -> None:
        if any(self.errors):
            return
        rows = [form.cleaned_data for form in self if form.cleaned_data]
        kept = sorted((row for row in rows if not row.get("DELETE")), key=lambda r: r["order"])
        self.specs = [
            BlockSpec(row["name"], row["zone_type"], row["start_time"], row["end_time"])
            for row in kept
        ]
        try:
            check_layout(self.specs)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class LayoutBlockForm(forms.ModelForm[LayoutBlock]):
    # Not the model's own field, whose unique rule would stop two blocks from swapping places.
    order = forms.IntegerField(widget=UnfoldAdminIntegerFieldWidget)
    start_time = ClockField(help_text="Empty: follows their energy.")
    end_time = ClockField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["order"] = self.instance.position


class LayoutBlockInline(TabularInline):
    model = LayoutBlock
    form = LayoutBlockForm
    formset = BlockFormSet
    max_num = MAX_BLOCKS
    hide_title = True

    def get_fields(self, request: HttpRequest, obj: Layout | None = None) -> list[str]:
        editable = request.user.has_perm("routines.change_layout") or obj is None
        return ["order" if editable else "position", "name", "zone_type", "start_time", "end_time"]

    def get_extra(self, request: HttpRequest, obj: Layout | None = None, **kwargs: Any) -> int:
        return 0 if obj else 5


class LayoutForm(forms.ModelForm[Layout]):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        others = Layout.objects.filter(member=None, name__iexact=name).exclude(pk=self.instance.pk)
        if self.instance.member_id is None and others.exists():
            raise forms.ValidationError("A layout with this name already exists.")
        return name


@admin.register(Layout)
class LayoutAdmin(DeletesEach, EditAdmin):
    form = LayoutForm
    fields = ["name"]
    list_display = ["name", "member", "block_names"]
    search_fields = ["name", "member__user_id"]
    inlines = [LayoutBlockInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Layout]:
        return Layout.objects.select_related("member").prefetch_related("blocks")

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        formset.save(commit=False)
        set_blocks(layout=form.instance, specs=formset.specs)

    def delete_model(self, request: HttpRequest, obj: Layout) -> None:
        delete_layout(layout=obj)

    @admin.display(description="Blocks")
    def block_names(self, layout: Layout) -> str:
        return ", ".join(block.name for block in layout.blocks.all())


class ProfileForm(forms.ModelForm[Profile]):
    wake_time = ClockField()
    bed_time = ClockField(help_text="May be after midnight, or the next noon on a night shift.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(field := self.fields.get("layout"), forms.ModelChoiceField):
            field.queryset = Layout.objects.filter(
                Q(member=None) | Q(member=self.instance.member_id)
            )

    def clean(self) -> None:
        super().clean()
        hours = {name: self.cleaned_data.get(name) for name in ("wake_time", "bed_time")}
        try:
            check_hours(Profile(weekly_hours=self.instance.weekly_hours, **hours))
        except Invalid as problem:
            self.add_error("bed_time", next(iter(problem.errors.values()))[0])
        changed = self.cleaned_data.keys() & set(self.changed_data) - {"member"}
        values = {name: self.cleaned_data[name] for name in changed}
        if archetype := values.get("archetype"):
            values["archetype"] = archetype.name
        if layout := values.get("layout"):
            values["layout"] = list(map(asdict, specs_of(layout))) if layout.member else layout.name
        self.change = validated(self, ProfileChange, values)


@admin.register(Profile)
class ProfileAdmin(DeletesEach, EditAdmin):
    form = ProfileForm
    list_display = ["member", "archetype", "wake_time", "bed_time", "layout", "prepare_tomorrow"]
    list_select_related = ["member", "archetype", "layout"]
    list_filter = ["archetype", "prepare_tomorrow"]
    search_fields = ["member__user_id", "member__name"]
    autocomplete_fields = ["member"]

    def get_fields(self, request: HttpRequest, obj: Profile | None = None) -> list[str]:
        hours = ["wake_time", "bed_time", *(["other_hours"] if obj else [])]
        return ["member", *hours, "archetype", "layout", "preferences", "prepare_tomorrow"]

    def get_readonly_fields(self, request: HttpRequest, obj: Profile | None = None) -> list[str]:
        return ["member", "other_hours"] if obj else []

    @admin.display(description="Weekdays, sleep and meals")
    def other_hours(self, profile: Profile) -> str:
        address = reverse("admin:member", args=[profile.member_id])
        return format_html('<a class="text-link" href="{}#hours">On their page</a>', address)

    def save_model(self, request: HttpRequest, obj: Profile, form: Any, change: bool) -> None:
        obj.pk = change_profile(member=obj.member, change=form.change).pk

    def delete_model(self, request: HttpRequest, obj: Profile) -> None:
        delete_profile(profile=obj)
