from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.seeds import FormulasView
from formulas.language import Formula
from formulas.models import Example, Seed
from formulas.seeds.examples import failure_of, save_example


class ExampleBodySerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    rows = serializers.ListField(child=serializers.DictField())
    verdict = serializers.CharField(max_length=200)
    as_of = serializers.DateField(default=timezone.localdate, help_text="Or today.")

    def get_fields(self) -> dict[str, Any]:
        # As an attribute, this name would hide the serializer's own `context`.
        return super().get_fields() | {"context": serializers.DictField(default=dict)}


class ExampleSerializer(serializers.ModelSerializer[Example]):
    failure = serializers.SerializerMethodField(help_text="Null if the latest version passes.")
    _formula: Formula | None = None

    class Meta:
        model = Example
        fields = [
            *("id", "seed", "name", "rows", "context", "as_of", "verdict"),
            *("failure", "author", "created_at"),
        ]

    def get_failure(self, example: Example) -> str | None:
        # A list's examples are all of one seed, so its latest version is loaded once.
        self._formula = self._formula or example.seed.latest.formula
        return failure_of(example, self._formula)


class SeedExamplesView(FormulasView):
    serializer_class = ExampleSerializer
    ordering = ("pk",)
    queryset = Example.objects.none()

    @extend_schema(responses=ExampleSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A seed's saved examples, each tried on its latest version."""
        return self.page(get_object_or_404(Seed, pk=pk).examples.all())

    @extend_schema(request=ExampleBodySerializer, responses={201: ExampleSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Save rows with their expected verdict. Every new version must give it."""
        seed, body = get_object_or_404(Seed, pk=pk), self.validated(ExampleBodySerializer)
        example = save_example(actor=self.actor, example=Example(seed=seed, **body))
        location = {"Location": f"/api/examples/{example.pk}"}
        return Response(ExampleSerializer(example).data, status=201, headers=location)


class ExampleView(FormulasView):
    serializer_class = ExampleSerializer

    def get(self, request: Request, pk: int) -> Response:
        """An example, tried on its seed's latest version."""
        return Response(ExampleSerializer(get_object_or_404(Example, pk=pk)).data)

    @extend_schema(request=ExampleBodySerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change an example, when the policy has changed."""
        example = get_object_or_404(Example.objects.select_for_update(), pk=pk)
        for name, value in self.validated(ExampleBodySerializer, partial=True).items():
            setattr(example, name, value)
        return Response(ExampleSerializer(save_example(actor=self.actor, example=example)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Stop holding new versions to an example."""
        get_object_or_404(Example, pk=pk).delete()
        return Response(status=204)
