# The checks of .ci/run, longest first. It runs two at a time.

PYTHON := .venv/bin/python
DATA := ../shared/data
ON_DATA := agendas mutants recall_quality filter_recall seed_cases older_plans sleep_files timelines

all: sqlite postgresql faults installs lint limits api-fuzz backups $(if $(wildcard $(DATA)),$(ON_DATA))

sqlite:
	$(MAKE) test ARGS="-q"

# The journeys and the query counts are slow, and have run above.
postgresql:
	DATABASE_URL=$(POSTGRES)/holistic $(MAKE) test ARGS="-q -m 'database and not live' --ignore tests/journeys \
		-k 'not (same_queries or cost_the_same or queries_do_not_grow)'"

lint:
	$(MAKE) lint

installs:
	.ci/installs.sh

faults:
	$(PYTHON) -m benchmarks.faults --jobs 100

limits backups api-fuzz:
	$(PYTHON) -m benchmarks.$(subst -,_,$@)

$(ON_DATA):
	$(PYTHON) -m benchmarks.$@ $(DATA)
