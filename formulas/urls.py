from django.urls import path

from formulas.api import comparisons, datasets, evaluate, examples, keywords, runs, seeds, verdicts

urlpatterns = [
    path("seeds", seeds.SeedsView.as_view()),
    path("seeds/schema", seeds.SchemaView.as_view()),
    path("seeds/check", seeds.CheckView.as_view()),
    path("seeds/evaluate", evaluate.EvaluateView.as_view()),
    path("seeds/<int:pk>", seeds.SeedView.as_view()),
    path("seeds/<int:pk>/versions", seeds.VersionsView.as_view()),
    path("seeds/<int:pk>/versions/<int:number>", seeds.SeedView.as_view()),
    path("seeds/<int:pk>/keywords", keywords.KeywordsView.as_view()),
    path("seeds/<int:pk>/keywords/suggest", keywords.SuggestKeywordsView.as_view()),
    path("seeds/<int:pk>/labels/<int:document>", datasets.LabelView.as_view()),
    path("seeds/<int:pk>/estimate", runs.EstimateView.as_view()),
    path("seeds/<int:pk>/runs", runs.SeedRunsView.as_view()),
    path("seeds/<int:pk>/examples", examples.SeedExamplesView.as_view()),
    path("seeds/<int:pk>/comparisons", comparisons.SeedComparisonsView.as_view()),
    path("examples/<int:pk>", examples.ExampleView.as_view()),
    path("comparisons/<int:pk>", comparisons.ComparisonView.as_view()),
    path("comparisons/<int:pk>/subjects", comparisons.ChangesView.as_view()),
    path("datasets", datasets.DatasetsView.as_view()),
    path("datasets/<int:pk>", datasets.DatasetView.as_view()),
    path("datasets/<int:pk>/documents", datasets.DocumentsView.as_view()),
    path("documents/<int:pk>", datasets.DocumentView.as_view()),
    path("runs/<int:pk>", runs.RunView.as_view()),
    path("runs/<int:pk>/resume", runs.ResumeView.as_view()),
    path("runs/<int:pk>/verdicts", verdicts.VerdictsView.as_view()),
    path("runs/<int:pk>/queue", verdicts.QueueView.as_view()),
]
