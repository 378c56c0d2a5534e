"""Calls functions that were compiled for the Cortex-M4, on the Unicorn emulator."""

import ctypes
import subprocess
from contextlib import suppress
from functools import partial

import numpy as np
import unicorn
from unicorn import arm_const

from support.commands import TIME_LIMIT

FLAGS = ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-O3")
CODE, ARGUMENTS, STACK_TOP = 0x1000, 0x100000, 0x200000
RETURN = CODE - 4
CORE_REGISTERS = [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in (*range(13), 14)]
PRESERVED = [
    *CORE_REGISTERS[4:12],
    *(getattr(arm_const, f"UC_ARM_REG_S{n}") for n in range(16, 32)),
]


class _EnoughError(Exception):
    pass


def _run(tool, *arguments):
    command = [f"arm-none-eabi-{tool}", *arguments]
    return subprocess.check_output(command, text=True, timeout=TIME_LIMIT)


def partial_library(folder, *inputs):
    """A library in which each function that the inputs call, but lack, is a trap.

    Newer linkers refuse a call from Thumb code to a symbol that is left undefined.
    """
    combined, traps = folder / "combined.o", folder / "traps.c"
    _run("gcc", *FLAGS, *inputs, "-r", "-nostdlib", "-lc", "-lgcc", "-o", combined)
    absent = _run("nm", "--undefined-only", "--format=just-symbols", combined).split()
    traps.write_text("".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in absent))
    return Library(folder, combined, traps, "-fno-builtin")


class Library:
    """Much as ctypes.CDLL. An array is copied in and out, and a list becomes a list of pointers."""

    def __init__(self, folder, *inputs):
        elf, image = folder / "library.elf", folder / "library.bin"
        linking = ("-nostartfiles", "--specs=nosys.specs", f"-Wl,-Ttext={CODE:#x},-e0")
        _run("gcc", *FLAGS, "-Wall", "-Wextra", "-Werror", *inputs, *linking, "-o", elf)
        _run("objcopy", "-Obinary", elf, image)
        self._elf = elf
        symbols = map(str.split, _run("nm", "--defined-only", elf).splitlines())
        self._addresses = {name: int(address, 16) for address, _, name in symbols}
        self.cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        self.cpu.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        self.cpu.mem_map(0, STACK_TOP)
        self.cpu.mem_write(CODE, image.read_bytes())
        self.misalignment = 0
        """Added to the address of each array of bytes."""

    def __getattr__(self, name):
        if name not in self._addresses:
            raise AttributeError(name)
        return partial(self._call, self._addresses[name])

    def ending_in(self, suffix):
        """The one function whose name ends so, whatever its prefix."""
        (name,) = (name for name in self._addresses if name.endswith(suffix))
        return getattr(self, name)

    def code_of(self, source):
        """The addresses from the first local function of a source file to the end of its last."""
        file, bounds = None, []
        for words in map(str.split, _run("readelf", "-sW", self._elf).splitlines()):
            if words[3:4] == ["FILE"]:
                file = words[-1]
            elif words[3:5] == ["FUNC", "LOCAL"] and file == source:
                start = int(words[1], 16) & ~1
                bounds += [start, start + int(words[2])]
        return range(min(bounds), max(bounds))

    def addresses_during(self, call):
        """The address of each instruction, load and store of call(), in order."""
        seen = []
        accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
        hooks = [
            self.cpu.hook_add(unicorn.UC_HOOK_CODE, lambda _, at, *__: seen.append(at)),
            self.cpu.hook_add(accesses, lambda _, __, at, *___: seen.append(at)),
        ]
        self.cpu.ctl_flush_tb()
        call()
        for hook in hooks:
            self.cpu.hook_del(hook)
        return tuple(seen)

    def registers_during(self, call, instructions):
        """The core registers before each of the first instructions of call(), which ends there."""
        seen = []

        def record(cpu, *_):
            if len(seen) == instructions:
                raise _EnoughError
            seen.append(cpu.reg_read_batch(CORE_REGISTERS))

        self.cpu.reg_write_batch([(register, 0) for register in CORE_REGISTERS])
        hook = self.cpu.hook_add(unicorn.UC_HOOK_CODE, record)
        self.cpu.ctl_flush_tb()
        with suppress(_EnoughError):
            call()
        self.cpu.hook_del(hook)
        return np.array(seen, np.uint32)

    def _call(self, address, *arguments):
        self._free, self._arrays = ARGUMENTS, []
        words = [self._word(one) for one in arguments]
        stack = STACK_TOP - 64
        self.cpu.mem_write(stack, np.array(words[4:], np.uint32).tobytes())
        marks = [0xC0DE0000 + number for number in range(len(PRESERVED))]
        self.cpu.reg_write_batch(list(zip(PRESERVED, marks, strict=True)))
        self.cpu.reg_write_batch(list(zip(CORE_REGISTERS[:4], words, strict=False)))
        self.cpu.reg_write(arm_const.UC_ARM_REG_SP, stack)
        self.cpu.reg_write(arm_const.UC_ARM_REG_LR, RETURN | 1)
        self._execute(address)
        assert list(self.cpu.reg_read_batch(PRESERVED)) == marks
        assert self.cpu.reg_read(arm_const.UC_ARM_REG_SP) == stack
        for place, array in self._arrays:
            after = np.frombuffer(self.cpu.mem_read(place, array.nbytes), array.dtype)
            array[...] = after.reshape(array.shape)
        return self.cpu.reg_read(arm_const.UC_ARM_REG_R0)

    def _execute(self, address):
        self.cpu.emu_start(address | 1, RETURN)

    def _word(self, argument):
        if isinstance(argument, list):
            return self._word(np.array([self._word(one) for one in argument], np.uint32))
        if isinstance(argument, bytes):
            return self._word(np.frombuffer(argument, np.uint8).copy())
        if isinstance(argument, ctypes.c_size_t | ctypes.c_void_p):
            return argument.value
        if not isinstance(argument, np.ndarray):
            return argument or 0
        place = self._free + (self.misalignment if argument.itemsize == 1 else 0)
        self._free += (argument.nbytes // 32 + 2) * 32
        self.cpu.mem_write(place, argument.tobytes())
        self._arrays.append((place, argument))
        return place
