# Each target sets up the environment it needs.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := pip install --quiet --disable-pip-version-check --constraint constraints.txt
COMPILED := pyproject.toml CMakeLists.txt $(wildcard sdk/core/*/* cmake/* firmware_bridge/firmware/*/*)

.PHONY: demo test lint test-c test-python fuzz model

# The demo has an environment of its own, so it never waits for the training libraries.
demo: .venv-demo/installed
	@.venv-demo/bin/ppg demo

test: lint test-c test-python

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-c: .venv/installed
	$(BIN)/cmake -S . -B build/c -DPPG_CHECKED=ON
	$(BIN)/cmake --build build/c
	$(BIN)/ctest --test-dir build/c --output-on-failure

test-python: .venv/installed build/fhir-definitions.tgz
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=3 --dist=loadfile --no-loadscope-reorder \
	  $(PYTEST_ARGS)

# Coverage-guided, under ASan and UBSan. Needs clang.
FUZZ_S ?= 600
fuzz:
	mkdir -p build/fuzz/corpus
	clang -g -O2 -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	  -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -Isdk/core/include sdk/core/src/*.c \
	  tests/sdk/core/fuzz_core.c -lm -o build/fuzz/fuzz_core
	cd build/fuzz && ./fuzz_core -max_total_time=$(FUZZ_S) -max_len=300 corpus

# Rebuilds the shipped bundle from the recordings in $PPG_DATA. Run it again to resume.
model: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/ppg-train teacher
	OMP_NUM_THREADS=1 $(BIN)/ppg-train student
	OMP_NUM_THREADS=1 $(BIN)/ppg-train distil runs/teacher runs/student --start-from runs/student
	OMP_NUM_THREADS=1 $(BIN)/ppg-train tracker
	$(BIN)/ppg-export bundle runs/distilled --tracker runs/tracker --out sdk/ppg_sdk/model \
	  --weights training/ppg_training/models/student.safetensors

.venv-demo/installed: $(COMPILED)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/$(INSTALL) --editable .
	@touch $@

.venv/installed: $(COMPILED) constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/$(INSTALL) --editable '.[dev]'
	@touch $@

# HL7's R4 profiles, as Medplum packages them. Without npm, the tests that need them are skipped.
build/fhir-definitions.tgz:
	mkdir -p build
	if command -v npm >/dev/null; then \
	  cd build && mv "$$(npm pack --silent @medplum/definitions@5.2.13)" $(@F); fi
