"""What the database must hold after the faults. A member's id starts with their one job's kind."""

from collections.abc import Iterator
from typing import LiteralString

from benchmarks.harness.postgres import query
from benchmarks.harness.workload import MESSAGES, NIGHTS

RECORD_ENDINGS: LiteralString = """
CREATE TABLE endings (job uuid, at timestamptz DEFAULT clock_timestamp());
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
CREATE TRIGGER note_ending AFTER UPDATE OF status ON jobs_job FOR EACH ROW
    WHEN (NEW.status NOT IN ('queued', 'running')) EXECUTE FUNCTION note_ending();
"""

_ROWS_BY_MEMBER: LiteralString = """
SELECT j.kind, j.status, ARRAY[
    (SELECT count(*) FROM routines_planrevision r JOIN holistic_analysis_results p
        ON p.id = r.plan_id WHERE p.member_id = j.member_id),
    (SELECT count(*) FROM plan_items t JOIN holistic_analysis_results p
        ON p.id = t.analysis_result_id WHERE p.member_id = j.member_id),
    (SELECT count(*) FROM memory_message WHERE member_id = j.member_id),
    (SELECT count(*) FROM memory_checklistitem WHERE member_id = j.member_id),
    (SELECT count(*) FROM routines_sleep WHERE member_id = j.member_id)
] FROM jobs_job j WHERE j.id = ANY(%s::uuid[]) AND j.member_id IS NOT NULL
"""
_NOTHING = [0, 0, 0, 0, 0]
_ON_SUCCESS = {
    "routines.generate": [[1, tasks, 0, 0, 0] for tasks in range(16, 21)],
    "memory.chat": [[0, 0, 2, 1, 0]],
    "memory.import_messages": [[0, 0, MESSAGES, 0, 0]],
    "routines.import_sleep": [[0, 0, 0, 0, NIGHTS]],
}
# A failed turn keeps the member's message, and the work of a tool that had already run.
_ON_FAILED_CHAT = [_NOTHING, [0, 0, 1, 0, 0], [0, 0, 1, 1, 0]]


def faults_in(url: str, accepted: list[str], *, subjects: int) -> Iterator[str]:
    endings = dict(query(url, "SELECT job::text, count(*) FROM endings GROUP BY job"))
    for job in accepted:
        if endings.get(job) != 1:
            yield f"Job {job} ended {endings.get(job, 0)} times."
    for kind, status, rows in query(url, _ROWS_BY_MEMBER, accepted):
        failed = _ON_FAILED_CHAT if kind == "memory.chat" else [_NOTHING]
        if rows not in (_ON_SUCCESS[kind] if status == "succeeded" else failed):
            yield f"A {status} {kind} job left these rows: {rows}."
    [(strays,)] = query(
        url,
        "SELECT count(*) FROM jobs_job WHERE requested_by->>'kind' = 'key' "
        "AND kind <> 'formulas.import_dataset' AND NOT id = ANY(%s::uuid[])",
        accepted,
    )
    if strays:
        yield f"{strays} jobs were queued twice."
    for status, verdicts in query(
        url,
        "SELECT j.status, (SELECT count(*) FROM formulas_verdict WHERE run_id = r.id) "
        "FROM formulas_run r JOIN jobs_job j ON j.id = r.job_id",
    ):
        if verdicts > subjects or (status == "succeeded" and verdicts != subjects):
            yield f"A {status} run has {verdicts} verdicts."
