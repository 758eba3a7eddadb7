# Each target but gpu-check sets up .venv first, if it is missing or the dependencies have changed.
PYTHON ?= python3
CORES ?= all
DATA ?= resources
DEVICE ?= cuda
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test test-long test-all coverage lint format bench gpu-check bundle install

demo: $(READY)
	$(BIN)/mimicap run --cores $(CORES)

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 8 --dist loadgroup -m "not slow and not long"

test-long: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 8 --dist loadgroup -m "long and not slow"

test-all: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 8 --dist loadgroup

coverage: $(READY)
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -n auto --maxprocesses 8 --dist loadgroup -m "not slow"
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p mimicap
	$(BIN)/snakefmt --check Snakefile workflow

format: $(READY)
	$(BIN)/ruff check --fix --exit-zero .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow

bench: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks --data $(DATA)

# It installs nothing, since a machine with a card may have no network. With no .venv it uses $(PYTHON).
gpu-check:
	$(or $(wildcard $(BIN)/python),$(PYTHON)) -m benchmarks.gpu_check --device $(DEVICE) $(if $(filter cpu,$(DEVICE)),--tiny)

# Trains the bundled weights on $(DATA). They are copied, since Snakemake deletes an output before it remakes it.
CAPTIONER := results/msrvtt/cpu/resnet18/scaffold/seed0/model
bundle: $(READY)
	$(BIN)/snakemake --cores $(CORES) results/parser/scores.csv --config data=$(DATA)
	cp -R results/parser/models/en results/parser/models/resources.json resources/bundled/parser/
	$(BIN)/snakemake --cores $(CORES) results/parser/general/model --config data=$(DATA)
	cp -R results/parser/general/model/. resources/bundled/general/
	$(BIN)/snakemake --cores $(CORES) results/parser/general/scores.csv --config data=$(DATA)
	$(BIN)/snakemake --cores $(CORES) $(CAPTIONER) --config data=$(DATA) preset=cpu allow_missing=true treebank=treebank/train.mrg
	cp -R $(CAPTIONER)/. resources/bundled/captioner/

install: $(READY)

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
