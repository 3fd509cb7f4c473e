"""The planner: one pure function, `plan_day`, from a member's situation to a day."""
