from django.apps import AppConfig


class RoutinesConfig(AppConfig):
    name = "routines"
    verbose_name = "Routines"

    def ready(self) -> None:
        from formulas.runs.recompute_verdicts import on_recompute
        from memory.chat.response_actions import register_field_tool
        from memory.facts.editing import on_change
        from routines.plans.forgotten_facts import follow_correction, forget_in_plans
        from routines.plans.recheck_constraints import recheck_after
        from routines.readiness.alerts import follow_verdict
        from routines.tools.calendar import calendar_action

        on_change(follow_correction)
        on_change(forget_in_plans)
        on_change(recheck_after)
        on_recompute(follow_verdict)
        register_field_tool("calendar_action", calendar_action)
