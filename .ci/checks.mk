# The checks of .ci/run, longest first. It runs two at a time.

BENCHMARKS := .venv/bin/python -m benchmarks --data ../shared/data
ON_DATA := recall_quality run_recall mutants older_plans sleep_files agendas seed_cases timelines

usual: postgresql lint installs client $(ON_DATA)

# These drive real servers for minutes, and would take the usual run past a quarter of an hour.
all: usual faults event_faults limits api_fuzz backups

# For the same reason, only `all` repeats these tests on PostgreSQL.
ONLY_IN_ALL := --ignore tests/memory/chat --ignore tests/routines/tools \
	--ignore-glob '*/test_replanning.py' --ignore-glob '*/test_comparisons_api.py' \
	--ignore-glob '*/test_*_limits.py' --ignore-glob '*/test_move_task.py'
all: ONLY_IN_ALL :=

# Every test has run on SQLite. Pages, sockets, query counts, model handling and the planner's
# arithmetic are slow and do not depend on the database, so they are not repeated.
postgresql:
	DATABASE_URL=$(POSTGRES)/holistic $(MAKE) test PROCESSES=0 ARGS="-q -m 'database and not live' \
		--ignore-glob '*/admin/*' --ignore tests/journeys --ignore tests/evaluation \
		--ignore tests/holistic/staff --ignore tests/holistic/llm --ignore tests/formulas/compiling \
		--ignore-glob '*/test_real_lives.py' --ignore-glob '*/test_livable_days.py' \
		--ignore-glob '*/test_slow_clients.py' --ignore-glob '*/test_bodies.py' $(ONLY_IN_ALL) \
		-k 'not (same_queries or cost_the_same or queries_do_not_grow)'"

lint:
	$(MAKE) lint

installs:
	.ci/installs.sh

client:
	PYTHONPATH=. .venv/bin/python .ci/client/check.py

faults:
	$(BENCHMARKS) faults -- --jobs 100

event_faults:
	$(BENCHMARKS) event_faults -- --changes 120 --kills 2

limits backups api_fuzz $(ON_DATA):
	$(BENCHMARKS) $@
