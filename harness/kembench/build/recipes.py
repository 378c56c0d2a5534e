"""Works out the compiler commands of a piece, and the cache keys that stand for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kembench.base.atomic import write_atomically
from kembench.base.digests import FolderDigests, digest_of, file_digest
from kembench.base.locations import cache_root
from kembench.build.includes import included_digest
from kembench.build.toolchain import Toolchain
from kembench.build.upstream import UpstreamSource, locate, locate_pinned
from kembench.catalog.load import Catalog
from kembench.catalog.model import Piece
from kembench.errors import MachineError

KEY_LENGTH = 24
SOURCE_ENDINGS = (".c", ".h", ".s", ".S", ".inc", ".i", ".macros", ".data")
WARNINGS = ("-Wall", "-Wextra")
LINK_FLAGS = ("-Wl,--gc-sections", "-Wl,-z,noexecstack")


@dataclass(frozen=True)
class Unit:
    """One source file, compiled one way."""

    source: Path
    command: tuple[str, ...]
    output: Path


@dataclass(frozen=True)
class CMakeProject:
    """A static library that upstream's own build system makes and installs under `output`."""

    source: Path
    options: tuple[str, ...]
    output: Path


@dataclass(frozen=True)
class Recipe:
    project: CMakeProject | None
    units: tuple[Unit, ...]
    link: tuple[str, ...]
    output: Path
    rename: tuple[str, ...] = ()
    """A command that is then run on the output."""


class RecipeBook:
    """Recipes for one catalog and one toolchain."""

    def __init__(self, catalog: Catalog, toolchain: Toolchain) -> None:
        self.catalog = catalog
        self.toolchain = toolchain
        self.impls = catalog.root / "impls"
        self.sources: dict[str, UpstreamSource] = {}
        self._folders = FolderDigests()
        self._file_digest = cache(file_digest)
        self._cache = cache_root()

    def recipe(self, piece: Piece) -> Recipe:
        own_headers = [self.impls / "include", self.impls / "shims"]
        project = None
        their_units: list[Unit] = []
        if piece.upstream is None:
            their_folders, their_digest = [], ""
        elif piece.cmake:
            project = self._project(piece, self._source(piece.upstream).folder)
            their_folders, their_digest = [project.output / "include"], project.output.name
        else:
            their_folders, their_digest, their_units = self._upstream_units(piece, piece.upstream)

        own_flags = (*piece.flags, *piece.own_flags, *WARNINGS, *self.toolchain.own_flags)
        includes = [f"-I{folder}" for folder in own_headers]
        their_includes = [f"-isystem{folder}" for folder in their_folders]
        headers = [self._folders.of(folder) for folder in own_headers]
        units = [
            self._unit(
                source,
                own_flags,
                includes + their_includes,
                (
                    headers,
                    self._folders.of(self.impls if piece.program else source.parent, ".h"),
                    self._folders.of(self.impls / "primitives", "nist_api.h")
                    if piece.outside_folder
                    else "",
                    their_digest,
                ),
            )
            for source in _find(self.impls, piece.sources)
        ]
        if not piece.standalone:
            support_flags = (*WARNINGS, *self.toolchain.own_flags)
            support = _find(self.impls, ["support/*.c"])
            units += [self._unit(source, support_flags, includes, headers) for source in support]
        if self.toolchain.target.bare_metal:
            return self._relocatable(piece, (*units, *their_units))
        return self._linked(piece, project, (*units, *their_units))

    def firmware(
        self, worker: Recipe, pieces: Sequence[Recipe], libraries: Sequence[str]
    ) -> Recipe:
        """One image with the worker and the pieces, which it finds by name in a table."""
        toolchain, names = self.toolchain, [piece.output.name for piece in pieces]
        script = self.impls / toolchain.target.linker_script
        key = digest_of(worker.output.name, names, libraries, self._file_digest(script))[
            :KEY_LENGTH
        ]
        entries = {name: _entry_symbol(name) for name in names}
        table = self._cache / "objects" / f"{key}.c"
        if not table.exists():
            declarations = "".join(f"extern const char {entry}[];\n" for entry in entries.values())
            rows = "".join(f'"{name}", {entry},\n' for name, entry in entries.items())
            write_atomically(
                table, f"{declarations}const void *const kb_linked_pieces[] = {{{rows}0, 0}};\n"
            )
        options = ("-nostartfiles", "--specs=nosys.specs", "-T", str(script), *LINK_FLAGS)
        inputs = map(str, (table, *(recipe.output for recipe in (worker, *pieces))))
        link = (
            *toolchain.command,
            *toolchain.flags,
            *options,
            *inputs,
            *(f"-l{name}" for name in libraries),
        )
        return Recipe(None, (), link, self._cache / "pieces" / f"firmware-{key}.elf")

    def _relocatable(self, piece: Piece, units: tuple[Unit, ...]) -> Recipe:
        """A piece for firmware: one object whose only global symbol is its entry, renamed."""
        toolchain = self.toolchain
        name = f"{piece.name}-{digest_of([unit.output.name for unit in units])[:KEY_LENGTH]}.o"
        link = (*toolchain.command, "-r", "-nostdlib", *(str(unit.output) for unit in units))
        output = self._cache / "pieces" / name
        if piece.program:
            return Recipe(None, units, link, output)
        entry, renamed = "kb_core" if piece.standalone else "kb_piece", _entry_symbol(name)
        objcopy = toolchain.target.cross_compiler[0].replace("gcc", "objcopy")
        rename = (objcopy, f"--redefine-sym={entry}={renamed}", f"--keep-global-symbol={renamed}")
        return Recipe(None, units, (*link, f"-Wl,--gc-sections,-e,{entry}"), output, rename)

    def _source(self, name: str) -> UpstreamSource:
        if name not in self.sources:
            self.sources[name] = locate(self.catalog, name)
        return self.sources[name]

    def _upstream_units(self, piece: Piece, name: str) -> tuple[list[Path], str, list[Unit]]:
        upstream, root = self.catalog.upstreams[name], self._source(name).folder
        if piece.pinned:
            root = locate_pinned(self.catalog, name).folder
        shims = [self.impls / folder for folder in (*piece.shims, upstream.shims)]
        folders = [root / folder for folder in (*piece.upstream_folders, *upstream.includes)]
        watched = [*shims, self.impls / "shims" / "kembench", *folders, *piece.further_folders]
        own = [piece.outside_folder] if piece.outside_folder else []
        digests = [self._folders.of(folder) for folder in watched]
        digests += [self._folders.of(folder, SOURCE_ENDINGS) for folder in own]
        folders = [*own, *shims, *folders, *piece.further_folders]
        includes = [f"-I{folder}" for folder in (*folders, self.impls / "shims")]
        if piece.outside_folder:
            compiler = (*self.toolchain.command, *self.toolchain.flags, *piece.flags, *includes)
            entries = (piece.outside_folder / "api.h", *piece.outside_sources)
            digests.append(included_digest(compiler, entries))
        digest = digest_of(digests)
        units = [
            self._unit(source, (*piece.flags, "-w"), includes, digest)
            for source in (*_find(root, piece.upstream_sources), *piece.outside_sources)
            if source.name not in piece.excluded
        ]
        return folders, digest, units

    def _project(self, piece: Piece, root: Path) -> CMakeProject:
        options = (f"-DCMAKE_C_COMPILER={';'.join(self.toolchain.command)}", *piece.cmake)
        files = [self._folders.of(root / name) for name in ("src", ".CMake")]
        key = digest_of(
            self.toolchain.identity, options, files, self._folders.of(root, "CMakeLists.txt")
        )
        return CMakeProject(root, options, self._cache / "projects" / key[:KEY_LENGTH])

    def _unit(
        self, source: Path, flags: Sequence[str], includes: Sequence[str], headers: object
    ) -> Unit:
        toolchain = self.toolchain
        flags = (*toolchain.flags, *flags)
        key = digest_of(toolchain.identity, flags, source.name, self._file_digest(source), headers)
        # Compiled from inside its folder, so that no path ends up in the binary.
        command = (*toolchain.command, *flags, *includes, "-c", f"./{source.name}")
        return Unit(source, command, self._cache / "objects" / f"{key[:KEY_LENGTH]}.o")

    def _linked(
        self, piece: Piece, project: CMakeProject | None, units: tuple[Unit, ...]
    ) -> Recipe:
        toolchain = self.toolchain
        exports = self.impls / "targets" / "exports.map"
        flags = (*toolchain.flags, *piece.flags, *toolchain.own_flags, *LINK_FLAGS)
        shared = () if piece.program else ("-shared", f"-Wl,--version-script={exports}")
        inputs = [unit.output for unit in units]
        inputs += piece.archives
        if project:
            inputs.append(project.output / "lib" / f"{piece.upstream}.a")
        libraries = [f"-l{library}" for library in piece.libraries]
        names = [unit.output.name for unit in units] + list(map(self._file_digest, piece.archives))
        key = digest_of(flags, names, libraries, self._file_digest(exports))
        name = f"{piece.name}-{key[:KEY_LENGTH]}{'' if piece.program else '.so'}"
        link = (*toolchain.command, *flags, *shared, *map(str, inputs), *libraries)
        return Recipe(project, units, link, self._cache / "pieces" / name)


def _entry_symbol(file_name: str) -> str:
    return f"kb_entry_{digest_of(file_name)[:KEY_LENGTH]}"


def _find(root: Path, patterns: Sequence[str]) -> list[Path]:
    found = []
    for pattern in patterns:
        matches = sorted(root.glob(pattern))
        if not matches:
            raise MachineError(f"{root} has no source file {pattern}")
        found += matches
    return found
