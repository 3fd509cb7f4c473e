"""Programmes, and the enrolments that make them members' own commitments."""
