# Thin wrappers: each target makes the virtual environment, then runs one tool from it.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
DEV := $(VENV)/.installed-dev
STUBS := $(VENV)/typings
# Whoever has the tools to change the library gets their changes on the board.
FRESH := $(if $(wildcard $(DEV)),compile,$(READY))
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CHECK_PYTHON := 'import sys; sys.version_info >= (3, 10) or sys.exit("steadystick needs Python 3.10 \
	or newer, and this is %d.%d: name another, as in make PYTHON=python3.12" % sys.version_info[:2])'

# Gives `FLAG 'value'` if a variable is set. The value stays text, whatever is in it.
option = $(if $(value $(2)),$(1)'$(subst ','\'',$(value $(2)))')
unexport PORT TRACE NOISE

.PHONY: help demo flash flash-library emulate compile test test-all bench quality lint

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1|\2/p' Makefile | awk -F'|' '{printf "%-20s %s\n", $$1, $$2}'

demo: $(READY) ## smooth a simulated stick, and write a plot; needs no board
	@$(BIN)/steadystick demo

flash: $(FRESH) ## install on a Pico, and check that it runs [PORT=]
	@$(BIN)/steadystick flash $(call option,--port=,PORT)

flash-library: $(FRESH) ## install the library alone, and leave main.py be [PORT=]
	@$(BIN)/steadystick flash --library-only $(call option,--port=,PORT)

emulate: $(FRESH) ## flash an emulated Pico, and drive its pins [TRACE=file.csv]
	@$(BIN)/steadystick emulate $(call option,-- ,TRACE)

compile: $(DEV) ## rebuild firmware/compiled and package.json, after a change to the library
	@$(BIN)/python -m steadystick_tools.device.build firmware/compiled package.json

test: $(DEV) ## run the quick tests, on CPython and unix MicroPython
	$(BIN)/pytest -n auto --dist loadfile -m "not slow"

test-all: test ## and then the long matrices, the recordings and the emulated Pico
	$(BIN)/pytest -n auto --dist loadfile -m slow

bench: $(FRESH) ## time the firmware on an emulated Pico, or a real one [PORT=auto]
	@$(BIN)/steadystick bench $(call option,--port=,PORT)

quality: $(DEV) ## compare with tuned peers [TRACE=motion.csv] [NOISE=capture.csv]
	@PYTHONPATH=tools $(BIN)/python -m quality $(call option,--noise=,NOISE) $(call option,-- ,TRACE)

lint: $(DEV) $(STUBS) ## ruff, mypy, and a compile for the Pico
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	MYPYPATH=$(STUBS) $(BIN)/mypy --config-file firmware/mypy.ini --custom-typeshed-dir $(STUBS)
	find firmware/main.py firmware/examples tools/steadystick_tools/on_board -name '*.py' -print0 | \
		xargs -0 -n 1 $(BIN)/mpy-cross -march=armv6m -o $(VENV)/check.mpy

$(READY): pyproject.toml
	@$(PYTHON) -c $(CHECK_PYTHON)
	@# An environment that an older Python left behind is made afresh.
	@$(PYTHON) -m venv $$(test ! -f $(VENV)/pyvenv.cfg || $(BIN)/python -c $(CHECK_PYTHON) 2>/dev/null \
		|| echo --clear) $(VENV)
	$(INSTALL) --editable .
	@touch $@

$(DEV): $(READY)
	$(INSTALL) --editable '.[dev]'
	@touch $@

$(STUBS): | $(READY)
	$(INSTALL) --upgrade --target $@.part 'micropython-rp2-rpi_pico-stubs==1.29.*'
	@mv $@.part $@
