# Every target does its own set-up.
#   CONFIG=NAME|FILE   the profile that `reproduce` or `docker-reproduce` runs, instead of the default
#   OUT=FOLDER         where they write the run
#   NO_ARM=1           install no ARM tools for `reproduce`
#   NO_INSTALL=1       list missing system packages and fail, instead of installing them
#   PYTHON=PROGRAM     the Python that a new virtual environment is made from
#   ARGS=WORDS         the kembench command that `docker` runs, quoted as for a shell
# docs/container.md has the further settings of `docker` and `docker-reproduce`.
# Those two run on macOS, so this file keeps to what its GNU make 3.81 reads.

IN_VENV := PATH="$$PWD/.venv/bin:$$PATH"

.PHONY: reproduce docker-reproduce docker test lint format answers references locks
.PHONY: setup-reproduce setup-test setup-lint linux

reproduce: setup-reproduce
	$(IN_VENV) kembench reproduce $${CONFIG:+"$$CONFIG"} $${OUT:+--out "$$OUT"}

docker-reproduce:
	ci/docker-reproduce.sh

docker:
	@ci/docker.sh $(ARGS)

test: lint
	@ci/packages.sh pages
	$(IN_VENV) pytest -n 2 --dist worksteal

lint: setup-lint
	$(IN_VENV) ruff check .
	$(IN_VENV) ruff format --check .
	$(IN_VENV) mypy
	$(IN_VENV) lint-imports --no-cache --no-logo
	$(IN_VENV) ci/clang-format.sh --dry-run -Werror
	shellcheck --external-sources --source-path=SCRIPTDIR ci/*.sh
	$(IN_VENV) actionlint .github/workflows/*.yml examples/gate.yml

format: setup-test
	$(IN_VENV) ruff check --fix-only .
	$(IN_VENV) ruff format .
	$(IN_VENV) ci/clang-format.sh -i

answers: setup-test
	$(IN_VENV) PYTHONPATH=tests python -m model.answers

references: setup-test
	$(IN_VENV) python -X utf8 ci/references.py > docs/references.md

locks: linux
	$(IN_VENV) ci/locks.sh

setup-reproduce setup-test: setup-%: linux
	@ci/packages.sh $*
	@ci/venv.sh $*

setup-lint: setup-test
	@ci/packages.sh lint
	@ci/actionlint.sh

linux:
	@test "$$(uname -s)" = Linux || { \
	  echo 'kembench runs on Linux. On macOS and other systems, use `make docker-reproduce`.' >&2; \
	  exit 3; }
