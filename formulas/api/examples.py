from datetime import date
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.seeds import FormulasView
from formulas.models import Example, Seed
from formulas.seeds.examples import save_example, try_example
from formulas.seeds.renames import FieldNames
from holistic.api.base import ListView
from holistic.api.schemas import Date, Schema, Source, Timestamp, for_patch, trimmed


class ExampleBodyRequest(Schema):
    name: Annotated[str, trimmed(200)]
    rows: list[dict[str, Any]]
    verdict: Annotated[str, trimmed(200)]
    as_of: Date = Field(default_factory=timezone.localdate, description="Or today.")
    context: dict[str, Any] = Field(default_factory=dict)


ExampleChanges = for_patch(ExampleBodyRequest)


class ExampleSchema(Schema):
    id: int
    seed: Annotated[int, Source("seed_id")]
    name: str
    rows: Any = Field(description='One object a document: [{"FIELD": "value"}].')
    context: Any = Field(description="The subject's attributes.")
    as_of: date = Field(description="The day on which the rows' ages are taken.")
    verdict: str
    failure: str | None = Field(description="Null if the version that edits start from passes.")
    author: str
    created_at: Timestamp


def tried(examples: list[Example]) -> list[dict[str, Any]]:
    """Examples of one seed, each tried on the version that edits start from, loaded once."""
    if not examples:
        return []
    names = FieldNames(examples[0].seed.working)
    return [ExampleSchema.dump(each, failure=try_example(each, names).failure) for each in examples]


class SeedExamplesView(ListView, FormulasView):
    ordering = ("pk",)
    queryset = Example.objects.none()

    @extend_schema(responses=ExampleSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A seed's examples, each tried on its newest draft, or else the published version."""
        return self.page(get_object_or_404(Seed, pk=pk).examples.all(), tried)

    @extend_schema(request=ExampleBodyRequest, responses={201: ExampleSchema})
    def post(self, request: Request, pk: int) -> Response:
        """Save rows with their expected verdict. A version must give it to be published."""
        seed, body = get_object_or_404(Seed, pk=pk), self.parse(ExampleBodyRequest)
        example = save_example(actor=self.actor, example=Example(seed=seed, **dict(body)))
        location = {"Location": f"/api/examples/{example.pk}"}
        return Response(tried([example])[0], status=201, headers=location)


class ExampleView(FormulasView):
    @extend_schema(responses=ExampleSchema)
    def get(self, request: Request, pk: int) -> Response:
        """An example, tried on its seed's newest draft, or else the published version."""
        return Response(tried([get_object_or_404(Example, pk=pk)])[0])

    @extend_schema(request=ExampleChanges, responses=ExampleSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Change an example, when the policy has changed."""
        example = get_object_or_404(Example.objects.select_for_update(), pk=pk)
        for name, value in self.parse(ExampleChanges).sent().items():
            setattr(example, name, value)
        return Response(tried([save_example(actor=self.actor, example=example)])[0])

    def delete(self, request: Request, pk: int) -> Response:
        """Stop holding new versions to an example."""
        get_object_or_404(Example, pk=pk).delete()
        return Response(status=204)
