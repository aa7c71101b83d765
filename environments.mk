# .venv, on the Python that .python-version names and with the versions in locks/.

PYTHON_VERSION := $(shell cat .python-version)
SYSTEM_PYTHON ?= python$(PYTHON_VERSION)
PYTHON = .venv/bin/python
UV = .tools/bin/uv

# Files that say how much is installed.
EMPTY_VENV = .venv/.python-$(PYTHON_VERSION)
TAGGING_VENV = .venv/.installed-tagging
VENV = .venv/.installed-experiments
FULL_VENV = .venv/.installed-all

IS_THAT_VERSION = import sys; sys.exit(not sys.version.startswith("$(PYTHON_VERSION)."))
NO_PYTHON = Python $(PYTHON_VERSION) is needed and could not be fetched: install it from \
	https://www.python.org/downloads/, then run make SYSTEM_PYTHON=/path/to/python$(PYTHON_VERSION)
# From /, since pyenv's python3 would obey .python-version here.
INSTALL_UV = (cd / && python3 -m venv "$(CURDIR)/.tools") && \
	.tools/bin/python -m pip install --quiet "uv>=0.14,<0.15"
# Most of what is installed is never imported, so compiling it all would only take time.
INSTALL = PIP_BUILD_CONSTRAINT=$< $(PYTHON) -m pip install --quiet --no-compile --constraint $< --editable

# uv finds an interpreter under any other name, or else downloads one.
$(EMPTY_VENV):
	@if "$(SYSTEM_PYTHON)" -c '$(IS_THAT_VERSION)' 2>/dev/null; then \
		"$(SYSTEM_PYTHON)" -m venv --clear .venv; \
	elif ! ($(INSTALL_UV) && $(UV) venv --seed --clear --python $(PYTHON_VERSION) .venv) \
		>/dev/null 2>&1; then \
		echo "$(NO_PYTHON)" >&2; exit 1; \
	fi
	@touch $@

$(TAGGING_VENV): locks/tagging.txt setup.cfg $(EMPTY_VENV)
	$(INSTALL) .
	@touch $@

$(VENV): locks/all.txt setup.cfg $(EMPTY_VENV)
	$(INSTALL) ".[experiments]"
	@touch $(TAGGING_VENV) $@

$(FULL_VENV): locks/all.txt setup.cfg $(EMPTY_VENV)
	$(INSTALL) ".[bulk,experiments,serve,spacy,vectors,test]"
	@touch $(TAGGING_VENV) $(VENV) $@

$(UV):
	$(INSTALL_UV)

# Each library's latest release. Tagging's are chosen alone, as `pip install .` chooses them.
COMPILE = $(UV) pip compile --quiet --upgrade --universal --no-annotate \
	--python-version $(PYTHON_VERSION) --custom-compile-command "make lock" setup.cfg
.PHONY: lock
lock: $(UV)
	$(COMPILE) --output-file locks/tagging.txt
	$(COMPILE) --all-extras --output-file locks/all.txt
