"""Runs the compiler and the linker, and asks them what they read.

Where they cannot tell, the answer is None, and the step runs again in every command.
"""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from kembench.base.programs import run_program
from kembench.build.records import StepInputs
from kembench.errors import MachineError

Command = tuple[str, ...]

UNTOLD_IN_COMPILING = (
    "-fprofile-use",
    "-fprofile-instr-use",
    "-fprofile-sample-use",
    "-fauto-profile",
    "-fbranch-probabilities",
    "-fmodules",
)
LINK_TIME_OPTIMISATION = ("-flto",)
"""The assembler then runs inside the linker, and cannot say what it reads."""
AS_SPELLED = "-fno-canonical-system-headers"
"""Or gcc follows a linked header, and takes what that includes from the other folder."""

_DIRECTIVE = re.compile(r"\.(?:include|incbin)\b", re.IGNORECASE)
_TESTED_HEADER = re.compile(r'__has_(?:include|include_next|embed)\s*\(\s*(?:[<"]([^>"\n]+)|\w)')
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*|#\s*define\s+__has_\w+\(\w+\)", re.DOTALL)
_ABSOLUTE_PATH = re.compile(r'["<](/[^">\\\n]+)')


class Tools:
    """Remembers what it learns of compilers and files, so make a new one for each build."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._accepts = cache(self._try_options)
        self._header_folders = cache(_header_folders)
        self._library_folders = cache(_library_folders)
        self._mentions = cache(_mentions)

    def compile(
        self, compiler: Command, command: Command, cwd: Path, out: Path
    ) -> StepInputs | None:
        """`command` starts with `compiler`, and ends with the source."""
        source = Path(command[-1])
        headers, included = out.with_suffix(".d"), out.with_suffix(".as.d")
        if self._accepts(compiler, (AS_SPELLED,)):
            command = (*command[:-1], AS_SPELLED, command[-1])
        asking: Command = () if source.suffix == ".s" else ("-MD", "-MF", str(headers))
        if self._accepts(compiler, _asking_assembler(self._scratch / "trial.d")):
            asking += _asking_assembler(included)
        run_program([*command, *asking, "-o", out], doing=f"compiling {source.name}", cwd=cwd)

        files = [str(source)] if source.suffix == ".s" else _prerequisites(headers)
        assembled = _prerequisites(included)
        if _has_option(_words(command, cwd), LINK_TIME_OPTIMISATION) and source.suffix == ".c":
            assembled = None if _takes_in_files(command, cwd) else []
        elif assembled is None:
            assembled = self._ask_assembler(compiler, command, cwd, out)
        if files is None or assembled is None or not all((cwd / one).exists() for one in files):
            return None
        return self._compiled(compiler, command, cwd, [*files, *_existing(assembled, cwd)])

    def link(
        self, compiler: Command, command: Command, out: Path, name: str, *, inputs_recorded: bool
    ) -> StepInputs | None:
        """A recorded object has no assembly left in it that takes in a file."""
        rule, cwd = out.with_suffix(".d"), Path()
        can_tell = self._accepts(compiler, _asking_linker(self._scratch / "trial.d"))
        asking = _asking_linker(rule) if can_tell else ()
        run_program([*command, *asking, "-o", out], doing=f"linking {name}")
        words, searched = _words(command, cwd), self._library_folders(compiler)
        if searched is None or not rule.exists():
            return None
        if _has_option(words, LINK_TIME_OPTIMISATION) and not inputs_recorded:
            return None
        # GNU ld gives one file to a line and escapes nothing, unlike lld.
        lines = os.fsdecode(rule.read_bytes()).partition("\n\n")[0].splitlines()[1:]
        plain = [line.removesuffix(" \\").strip() for line in lines]
        files = _existing([*plain, *map(_unescaped, plain)], cwd)
        if not files or any(map(_is_thin_archive, files)):
            return None
        names = {Path(one).name for one in files}
        names |= {f"{Path(one).stem}{end}" for one in names for end in (".a", ".so")}
        folders = {".", *searched, *_values(words, "-L", "--library-path")}
        general = _existing(_words(compiler, cwd), cwd)
        return StepInputs(
            frozenset([*files, *_existing(words, cwd)]),
            frozenset(folders),
            frozenset(names),
            (*folders, *general),
        )

    def after_cmake(
        self, compiler: Command, tree: Path, run: Callable[..., str]
    ) -> StepInputs | None:
        """What the build in `tree` read outside it. Ninja keeps the preprocessor's lists."""
        listed = run(["ninja", "-C", tree, "-t", "deps"]).splitlines()
        listed += run(["ninja", "-C", tree, "-t", "query", "build.ninja"]).splitlines()
        files = _existing((line.lstrip(" |") for line in listed if line.startswith(" ")), tree)
        in_c = any(
            _DIRECTIVE.search(_text(tree / one)) for one in files if one.endswith((".c", ".h"))
        )
        options: list[str] = []
        for entry in json.loads((tree / "compile_commands.json").read_bytes()):
            *command, _, _, _, source = shlex.split(entry["command"])  # ... -o OBJECT -c SOURCE
            options += command
            files.append(source)
            if in_c or not source.endswith(".c"):
                again = (*command, "-c", source)
                assembled = self._ask_assembler(compiler, again, tree, tree / "again")
                if assembled is None:
                    return None
                files += _existing(assembled, tree)
        inputs = self._compiled(compiler, (*compiler, *options), tree, files)
        if inputs is None:
            return None

        def outside(paths: Iterable[str]) -> frozenset[str]:
            return frozenset(one for one in paths if not (tree / one).is_relative_to(tree))

        return StepInputs(
            outside(inputs.files), outside(inputs.folders), inputs.names, inputs.fixed
        )

    def _compiled(
        self, compiler: Command, command: Command, cwd: Path, files: Sequence[str]
    ) -> StepInputs | None:
        words, searched = _words(command, cwd), self._header_folders(compiler)
        if searched is None or _has_option(words, UNTOLD_IN_COMPILING):
            return None
        general = _words(compiler, cwd)
        fixed = [*searched, *_values(general, "-I"), *_existing(general, cwd)]
        names: set[str] = set()
        for file in files:
            tested, absolute = self._mentions(os.path.join(cwd, file))  # noqa: PTH118
            if "" in tested:
                return None  # A macro names the header.
            names.update(tested)
            fixed += absolute
        folders = {".", *searched, *_values(words, "-I", "-isystem")}
        folders |= {file.rpartition("/")[0] or "." for file in files}
        for file in files:
            cuts = (cut.start() for cut in re.finditer("/", file))
            names.update(file[cut + 1 :] for cut in cuts if file[:cut] in folders)
            if not file.startswith("/"):
                names.add(file)
        read = {*files, *_existing(words, cwd), *(one for one in names if one.startswith("/"))}
        return StepInputs(frozenset(read), frozenset(folders), frozenset(names), tuple(fixed))

    def _ask_assembler(
        self, compiler: Command, command: Command, cwd: Path, out: Path
    ) -> list[str] | None:
        """Clang's own assembler lists nothing, so GNU's is asked, if the code takes in any file."""
        rule = out.with_suffix(".again.d")
        rule.unlink(missing_ok=True)
        try:
            if not _takes_in_files(command, cwd):
                return []
            external = ("-fno-integrated-as",)
            options = (*(external if self._accepts(compiler, external) else ()), "-w")
            again = [*command, *options, *_asking_assembler(rule), "-o", out.with_suffix(".again")]
            run_program(again, doing="assembling", cwd=cwd)
        except MachineError:
            return None
        return _prerequisites(rule)

    def _try_options(self, compiler: Command, options: Command) -> bool:
        stage = "-Wl,--version" if "-Xlinker" in options else "-c"
        trial = [*options, "-w", stage, "-xassembler", os.devnull, "-o", "trial"]
        # Flags with relative paths may fail here, so only the program itself is tried.
        program = next((at for at, word in enumerate(compiler) if _is_flag(word)), len(compiler))
        linker = [word for word in compiler[program:] if word.startswith("-fuse-ld=")]
        try:
            run_program(
                [*compiler[:program], *linker, *trial],
                doing="trying the compiler's options",
                cwd=self._scratch,
            )
        except MachineError:
            return False
        return True


def _takes_in_files(command: Command, cwd: Path) -> bool:
    """Whether the source of the command has an assembler's directive that reads a file."""
    source = cwd / command[-1]
    if source.suffix == ".s":
        code = _text(source)
    else:
        code = run_program([*command, "-E", "-w"], doing="preprocessing", cwd=cwd)
    return bool(_DIRECTIVE.search(re.sub(r'"\s*"', "", code)))


def _is_flag(word: str) -> bool:
    return word.startswith(("-", "@")) and not word.startswith("--unset=")


def _asking_assembler(rule: Path) -> Command:
    return ("-Xassembler", "--MD", "-Xassembler", str(rule))


def _asking_linker(rule: Path) -> Command:
    return ("-Xlinker", f"--dependency-file={rule}")


def _header_folders(compiler: Command) -> list[str] | None:
    """Those that do not exist yet are among them."""
    answer = _ask([*compiler, "-E", "-v", "-xc", os.devnull, "-o", os.devnull])
    listed = re.search(r"search starts here:\n(.*)End of search list", answer, re.DOTALL)
    if not listed:
        return None
    missing = re.findall(r'^ignoring nonexistent directory "(.*)"$', answer, re.MULTILINE)
    found = re.findall(r"^ (.*)$", listed[1], re.MULTILINE)
    return [folder.rstrip("/") or "/" for folder in (*found, *missing)]


def _library_folders(compiler: Command) -> list[str] | None:
    listed = re.search(r"^libraries: =(.*)$", _ask([*compiler, "-print-search-dirs"]), re.MULTILINE)
    if not listed:
        return None
    # Clang leaves out LIBRARY_PATH, and both leave out the linker's own folder.
    folders = [*listed[1].split(":"), *os.environ.get("LIBRARY_PATH", "").split(":")]
    return [*(folder.rstrip("/") or "." for folder in folders), "/usr/local/lib"]


def _ask(command: Sequence[str]) -> str:
    """Both of its output streams, untranslated."""
    try:
        finished = subprocess.run(
            command,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(finished.stdout + finished.stderr)


def _prerequisites(rule: Path) -> list[str] | None:
    """Of the first rule in a makefile. None if the tool wrote none."""
    if not rule.exists():
        return None
    first = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    words = re.findall(r"(?:\\.|[^ \t\\])+", re.split(r":(?: |$)", first, maxsplit=1)[-1])
    return list(map(_unescaped, words))


def _unescaped(word: str) -> str:
    return re.sub(r"\\([ \t#])|\$(\$)", r"\1\2", word)


def _words(command: Iterable[str], cwd: Path) -> list[str]:
    """The arguments, their parts between commas and after `=`, and those of response files."""
    words, opened = [], set()
    waiting = list(command)[::-1]
    while waiting:
        word = waiting.pop()
        words.append(word)
        if word.startswith("@") and word not in opened:
            opened.add(word)
            words.append(word[1:])
            with suppress(OSError, ValueError):
                waiting += shlex.split(os.fsdecode((cwd / word[1:]).read_bytes()))[::-1]
        elif word.startswith(("-Wl,", "-Wa,", "-Wp,")):
            waiting += word.split(",")[:0:-1]
        elif word.startswith("-") and "=" in word and not word.startswith("-D"):
            waiting.append(word.partition("=")[2])
    return words


def _values(words: Sequence[str], *options: str) -> list[str]:
    """Of options that take a folder, joined to them or as the next word."""
    return [
        (following if word.removesuffix("=") == option else word[len(option) :]).rstrip("/") or "/"
        for word, following in zip(words, [*words[1:], ""], strict=True)
        for option in options
        if word.startswith(option)
    ]


def _has_option(words: Iterable[str], options: tuple[str, ...]) -> bool:
    return any(word.startswith(options) for word in words)


def _existing(paths: Iterable[str], cwd: Path) -> list[str]:
    """Without the tools' temporary files, which are gone by now."""
    return [path for path in dict.fromkeys(paths) if os.path.isfile(cwd / path)]  # noqa: PTH113


def _mentions(file: str) -> tuple[list[str], list[str]]:
    """The headers that it tests for, which no tool lists if they are missing; absolute paths."""
    text = _text(Path(file))
    tested = _TESTED_HEADER.findall(_COMMENT.sub(" ", text)) if "__has_" in text else []
    return tested, _ABSOLUTE_PATH.findall(text)


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()) if file.is_file() else ""
    except OSError:
        return ""


def _is_thin_archive(file: str) -> bool:
    """Its members lie elsewhere."""
    with Path(file).open("rb") as stream:
        return stream.read(8) == b"!<thin>\n"
