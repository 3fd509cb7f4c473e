from django.apps import AppConfig


class RoutinesConfig(AppConfig):
    name = "routines"
    verbose_name = "Routines"

    def ready(self) -> None:
        from formulas.runs.recompute_verdicts import on_recompute
        from formulas.seeds.publishing import register_follower
        from holistic.accounts.caseloads import on_pause
        from holistic.accounts.members import on_zone_change
        from holistic.accounts.travel import find_zones_with
        from holistic.safety.referrals import on_recovery_change
        from memory.chat.response_actions import register_field_tool
        from memory.facts.editing import on_change
        from memory.facts.protection import Guard, register_guard
        from routines.constraints.alerts import hear_request
        from routines.constraints.editing import outdate_reviews, report_dropped_limits
        from routines.constraints.queries import binds
        from routines.planning.refitting import queue_refit
        from routines.plans.forgotten_facts import follow_correction, forget_in_plans
        from routines.plans.recheck_constraints import recheck_after
        from routines.profiles.refit import on_refit_request, refit_for_new_zone, request_refit
        from routines.profiles.trips import zones_on_trips
        from routines.programmes.applying import follow_profile
        from routines.progress.drop_off import clear_drop_off
        from routines.readiness.alerts import follow_verdict
        from routines.readiness.drafts import READINESS_RULES
        from routines.tools.calendar import calendar_action

        on_change(follow_correction)
        on_change(forget_in_plans)
        on_change(outdate_reviews)
        on_change(report_dropped_limits)
        on_change(recheck_after)
        register_guard(Guard(binds, hear_request))
        on_pause(clear_drop_off)
        on_recompute(follow_verdict)
        register_follower(READINESS_RULES)
        on_refit_request(queue_refit)
        on_refit_request(follow_profile)
        on_zone_change(refit_for_new_zone)
        find_zones_with(zones_on_trips)
        on_recovery_change(lambda member: request_refit(member, "the need for rest changed"))
        register_field_tool("calendar_action", calendar_action)
