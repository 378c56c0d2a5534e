#!/usr/bin/env bash
# Rewrites both locks from pyproject.toml. Pins stay where they can; pass --upgrade to move them.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/checks.sh
has_command uv || fail "rewriting the locks takes uv: .venv/bin/pip install uv"

compile() {
  uv pip compile --quiet --no-header --no-annotate --only-binary :all: \
    --python-version "${python_versions[-1]}" --python-platform linux pyproject.toml "$@"
}

# The build back end is pinned too, since the editable install uses the one in .venv.
compile - --output-file requirements.lock "$@" <<<$'hatchling\neditables'
compile --extra test --constraints requirements.lock --output-file requirements-test.lock "$@"
ci/wheels.sh
