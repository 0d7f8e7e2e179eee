PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PACKAGES := oldgrowth eventstore projections migrations service worlds
CYTHON := $(shell find oldgrowth -name '*.pyx' -o -name '*.pxd')
COMPILED := $(CYTHON) $(wildcard $(CYTHON:.pxd=.py))

# Libraries bring plugins that no test uses, and that are slow to load.
PLUGINS := -p xdist -p timeout -p hypothesispytest

# Tests start hundreds of processes, and each would compile again any file that has been edited.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test install lint bench soak fuzz constraints

run: install
	@exec $(BIN)/oldgrowth serve woodland $(ARGS)

test: .venv/tools
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/pytest $(PLUGINS) -n 3 --dist worksteal $(ARGS)

install: .venv/installed

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint $(CYTHON)
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/tools
	$(BIN)/python -m tests.faults.soak $(ARGS)

# atheris has wheels for few platforms, so it is installed only here.
fuzz: .venv/tools
	$(PIP) atheris==3.0.0
	$(BIN)/python -m tests.fuzz $(ARGS)

# Pins what is in .venv now: the product's dependencies, and the `dev` extra. An Intel Mac needs an older cryptography.
# soupsieve is left free, since its latest will not install on Debian 12's Python.
constraints: .venv/tools
	$(BIN)/pip list --format freeze --exclude oldgrowth --exclude pip --exclude atheris --exclude soupsieve \
		| sed 's/^cryptography==.*/&; sys_platform != "darwin" or platform_machine != "x86_64"/' \
		| sed -E 's/^(auditwheel|patchelf)==.*/&; sys_platform == "linux"/' > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Oldgrowth needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml setup.py constraints.txt $(COMPILED) | $(BIN)/pip
	$(PIP) setuptools Cython
	$(PIP) --no-build-isolation --editable .
	@$(BIN)/python -m compileall -q $(PACKAGES)
	@touch $@

.venv/tools: .venv/installed
	$(PIP) --requirement constraints.txt
	@touch $@
