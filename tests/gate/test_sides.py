"""The base is the commit's own code, however the repository is laid out."""

import shutil

import pytest
from kembench.errors import MachineError
from kembench.gate.export import export_commit
from support.commands import Kembench
from support.repositories import commit_all, git

QUICK = ("--base=HEAD", "--target=ref", "--op=decaps", "--counter=instructions")
OTHER_REJECTION = ("memcpy(input, sk + REJECTION_AT,", "memcpy(input, sk + PK_AT,")
CHANGED = "- ext/{} on ref, decaps of a bad ciphertext: ss differs\n"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def top(tmp_path):
    (tmp_path / "top").mkdir()
    commit_all(tmp_path / "top")
    return tmp_path / "top"


def test_every_layout_is_compared_with_its_own_past(toy_kem, top, tmp_path, contents):
    for name in ("beside", "linked", "old name", "first", "configured"):
        toy_kem(top / name)
    (top / "common").mkdir()
    (top / "beside/kem.c").rename(top / "common/body.inc")
    (tmp_path / "outside.h").write_text("\n")
    (top / "beside/kem.c").write_text('#include "../../outside.h"\n#include "../common/body.inc"\n')
    (top / "linked/kem.c").unlink()
    (top / "linked/kem.c").symlink_to(top / "common/body.inc")
    (top / "current").symlink_to("first")
    (top / "own.toml").write_text('[impl.configured]\nfolder = "configured"\n')
    commit_all(toy_kem(tmp_path / "library"))
    git(top, "submodule", "add", "../library", "sub")
    edit(toy_kem(top / "second") / "kem.c", *OTHER_REJECTION)
    commit_all(top)

    (top / "old name").rename(top / "new name")
    (top / "current").unlink()
    (top / "current").symlink_to("second")
    (top / "own.toml").write_text('[impl.configured]\nfolder = "second"\n')
    for name in ("common/body.inc", "new name/kem.c", "sub/kem.c"):
        edit(top / name, *OTHER_REJECTION)
    names = ("beside", "linked", "new name", "current", "sub")
    before = contents(top)
    options = (*(f"--impl={name}={name}" for name in names), "--config=own.toml")
    summary = Kembench(top)("regress", *QUICK, *options, exits=1).stdout
    assert [name for name in (*names, "configured") if CHANGED.format(name) not in summary] == []
    assert "Outputs: 0 the same, 6 changed." in summary
    assert "- in the base, new name is the folder old name\n" in summary
    assert contents(top) == before


def test_a_change_that_is_meant_is_listed_and_passes(toy_kem, top):
    commit_all(toy_kem(top / "kem").parent)
    edit(top / "kem/kem.c", *OTHER_REJECTION)
    summary = Kembench(top)("regress", *QUICK, "--impl=a=kem", "--allow-changed-outputs").stdout
    assert summary.startswith("## kembench: passed\n")
    assert f"**Outputs changed, as is meant**\n\n{CHANGED.format('a')}" in summary


def test_a_base_that_does_not_build_passes_only_on_request(toy_kem, top):
    missing = "a-long-name-" * 15
    toy_kem(top / "a", f'#include "{missing}.h"\n')
    (toy_kem(top / "b") / "kem.c").unlink()
    commit_all(top)
    for name in "ab":
        toy_kem(top / name)
    command = ("regress", *QUICK, "--impl=a=a", "--impl=b=b", "--uncompared-exit-code=7")
    summary = Kembench(top)(*command, exits=3).stdout
    assert summary.startswith("## kembench: could not be completed\n")
    assert "**Not compared: 2 failing in the base.**" in summary
    assert f"the header {missing}.h is missing" in summary
    assert "has no C, C++ or assembly files" in summary
    allowed = Kembench(top)(*command, "--allow-broken-base", exits=7).stdout
    assert allowed.startswith("## kembench: nothing was compared\n")


def test_a_submodule_that_the_clone_lacks_is_never_excused(toy_kem, top):
    toy_kem(top / "a", '#include "../sub/empty.h"\n')
    git(top, "add", ".")
    git(top, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub")
    git(top, "commit", "-m", "Pin")
    (toy_kem(top / "sub") / "empty.h").touch()
    lenient = ("regress", *QUICK, "--allow-broken-base", "--uncompared-exit-code=0")
    for folder in ("a", "sub"):
        done = Kembench(top)(*lenient, f"--impl=a={folder}", exits=3)
        assert f"commit {'1' * 40} of the submodule sub" in done.stdout + done.stderr


def test_nested_and_removed_submodules_are_exported(top, tmp_path):
    for name in ("inner", "outer", "scratch", "more scratch"):
        (tmp_path / name).mkdir()
    (tmp_path / "inner/x.h").write_text("then")
    commit_all(tmp_path / "inner")
    git(tmp_path / "outer", "init")
    git(tmp_path / "outer", "submodule", "add", "../inner", "deep")
    commit_all(tmp_path / "outer")
    git(top, "submodule", "add", "../outer", "a lib")
    git(top, "submodule", "update", "--init", "--recursive")
    commit = commit_all(top)
    shutil.rmtree(top / "a lib")
    export = export_commit(top, commit, tmp_path / "scratch")
    assert (export.gaps, (export.tree / "a lib/deep/x.h").read_text()) == ({}, "then")
    with pytest.raises(MachineError, match="exporting the base commit failed"):
        export_commit(top, "1" * 40, tmp_path / "more scratch")
