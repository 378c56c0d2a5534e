"""Odd names, plain terminals and early interrupts end without a traceback."""

import json

import pytest
from support.paths import EXAMPLES

INTERRUPTING = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Finalized:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            {action}
sys.meta_path.insert(0, Finder())
"""
RAISED = "signal.raise_signal(signal.SIGINT)"
DISGUISED = f"try: {RAISED}\n            finally: raise ImportError"


@pytest.mark.parametrize(
    ("module", "action", "command"),
    [
        ("click", RAISED, "list"),
        ("kembench.cli.options", RAISED, "--help"),
        ("pydantic", DISGUISED, "list"),
        ("pydantic", "Finalized()", "list"),
    ],
    ids=["first import", "help", "another error", "finalizer"],
)
def test_interrupt_during_an_import(kembench, tmp_path, monkeypatch, module, action, command):
    (tmp_path / "sitecustomize.py").write_text(INTERRUPTING.format(module=module, action=action))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    kembench(command, exits=130)


def test_braces_in_a_name_on_an_ascii_terminal(kembench, cost_rows, tmp_path):
    plain = kembench.using(LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    own = ("ext/v{2}", "--impl", f"v{{2}}={EXAMPLES / 'kem'}")
    assert [one["name"] for one in json.loads(plain("list", *own, "--json").stdout)] == ["ext/v{2}"]
    timed = plain("bench", *own, "--target=ref", "--op=decaps", "--budget=0.002", "--out", tmp_path)
    assert timed.stdout.isascii()
    assert "ext/v{2}" in timed.stdout
    assert [row["variant"] for row in cost_rows(tmp_path)] == ["ext/v{2}"]
