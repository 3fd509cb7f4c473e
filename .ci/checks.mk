# The checks of .ci/run, longest first. It runs two at a time.

PYTHON := .venv/bin/python
DATA := ../shared/data
ON_DATA := agendas mutants recall_quality filter_recall seed_cases older_plans sleep_files timelines

all: sqlite postgresql faults installs lint limits api-fuzz backups $(if $(wildcard $(DATA)),$(ON_DATA))

sqlite:
	$(MAKE) test ARGS="-q"

# The journeys have run above, and take as long as all the other tests together.
postgresql:
	DATABASE_URL=$(POSTGRES)/holistic $(MAKE) test ARGS="-q --ignore tests/journeys"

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
