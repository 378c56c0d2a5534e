"""Runs the scripts of ci/ for their tests."""

import os
import re
import subprocess
import sysconfig

from support.paths import ROOT


class Runner:
    """A folder in which the scripts run, with fake programs ahead of the real ones."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()

    def fake(self, name, body=""):
        path = self.folder / "bin" / name
        log = f'(IFS=$\'\\t\'; echo "$*") >>"{path}.log"'
        path.write_text(f"#!/usr/bin/env bash\n{log}\n{body}\n")
        path.chmod(0o755)

    def calls(self, name, *first):
        log = self.folder / "bin" / f"{name}.log"
        calls = [line.split("\t") for line in log.read_text().splitlines()] if log.exists() else []
        return [call for call in calls if call[: len(first)] == list(first)]

    def run(self, *command, exits=0, **variables):
        folders = (self.folder / "bin", ROOT / "ci", sysconfig.get_path("scripts"))
        path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
        # The scripts' own settings may be in the environment of whoever runs the tests.
        settings = "CONFIG|OUT|BASE|ENGINE|IMAGE|CA_BUNDLE|UNDECIDED|.*_OPTIONS|GITHUB_.*|GIT_.*"
        kept = {key: one for key, one in os.environ.items() if not re.fullmatch(settings, key)}
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=kept | {"PATH": path, **variables},
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert result.returncode == exits, result.stdout + result.stderr
        return result
