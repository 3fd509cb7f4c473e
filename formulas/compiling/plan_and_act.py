"""PLAN_AND_ACT: observe the agenda, plan the seed, then write it. Three calls."""

from typing import Literal

from formulas.compiling.model_session import CheckedDraft, ModelSession
from formulas.compiling.seed_reply import Few, SeedDraft, Value
from holistic.text.lenient import Lenient

PolicyType = Literal["scoring", "rule_based"]


class CoreConcepts(Lenient):
    primary_topic: str = ""
    explicit_terms: Few = []


class Categories(Lenient):
    field_name: str = ""
    values: list[Value] = []


class BasePoints(Lenient):
    category: str
    points: float


class Modifier(Lenient):
    name: str
    points: float


class ScoringSystem(Lenient):
    has_scoring: bool = False
    base_point_categories: list[BasePoints] = []
    modifiers: list[Modifier] = []


class VerdictRule(Lenient):
    verdict: str
    condition: str


class VerdictRules(Lenient):
    type: PolicyType = "scoring"
    rules: list[VerdictRule] = []


class AccountType(Lenient):
    type: str
    counts_for_verdict: bool


class AccountHandling(Lenient):
    field_name: str = ""
    types: list[AccountType] = []


class Observations(Lenient):
    policy_type: PolicyType
    core_concepts: CoreConcepts = CoreConcepts()
    categories: Categories = Categories()
    scoring_system: ScoringSystem = ScoringSystem()
    verdict_rules: VerdictRules = VerdictRules()
    account_handling: AccountHandling = AccountHandling()
    description_field: Value | None = None
    extraction_fields: list[Value] = []


class KeywordStrategy(Lenient):
    primary_terms: Few = []
    category_indicators: Few = []
    account_indicators: Few = []
    priority_terms: Few = []


class FieldStrategy(Lenient):
    required_fields: Few = []
    additional_fields: Few = []


class ComputeStrategy(Lenient):
    reasoning: str = ""
    operations: Few = []


class SearchPlan(Lenient):
    priority: str = ""
    early_stopping: str = ""


class Plan(Lenient):
    policy_type: PolicyType
    keyword_strategy: KeywordStrategy = KeywordStrategy()
    field_strategy: FieldStrategy = FieldStrategy()
    compute_strategy: ComputeStrategy = ComputeStrategy()
    search_strategy: SearchPlan = SearchPlan()


def plan_and_act(session: ModelSession) -> CheckedDraft:
    observations = session.insist("observe", Observations)
    plan = session.insist("plan", Plan, observations=observations)
    draft = session.insist(
        "act",
        SeedDraft,
        observations=observations,
        plan=plan,
        scoring=observations.policy_type == "scoring",
    )
    return session.judge(draft)
