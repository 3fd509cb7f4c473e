"""Importing these modules declares the app's jobs and schedules."""

import routines.calendars.jobs
import routines.calendars.maintenance
import routines.calendars.refreshing
import routines.plan_import.jobs
import routines.planning.clash_alerts
import routines.planning.jobs
import routines.planning.prepare_tomorrow
import routines.planning.refitting
import routines.plans.plan_events
import routines.plans.recheck_constraints
import routines.programmes.enrolling
import routines.progress.drop_off
import routines.readiness.jobs
import routines.sleep.jobs  # noqa: F401
