from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from formulas.models import KeywordSuggestion, Seed
from formulas.runs.keyword_suggestions import accept_keywords
from holistic.accounts.actors import Actor
from holistic.errors import Problem
from holistic.staff.pages import ReadOnlyAdmin


@admin.register(KeywordSuggestion)
class KeywordSuggestionAdmin(ReadOnlyAdmin):
    list_display = ["keyword", "seed", "documents"]
    list_select_related = ["seed"]
    ordering = ["seed", "pk"]
    actions = ["accept"]

    def has_accept_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.change_seed")

    @admin.action(description="Accept into a draft", permissions=["accept"])
    def accept(self, request: HttpRequest, queryset: QuerySet[KeywordSuggestion]) -> None:
        for seed in Seed.objects.filter(pk__in=queryset.values("seed")):
            keywords = [suggestion.keyword for suggestion in queryset.filter(seed=seed)]
            try:
                version = accept_keywords(actor=Actor.staff(request), seed=seed, keywords=keywords)
                messages.success(request, f"Added {version}, as a draft.")
            except Problem as problem:
                messages.error(request, problem.detail)
