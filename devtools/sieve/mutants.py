# SPDX-License-Identifier: GPL-2.0
"""Breaks checks of the kernel one at a time, and sees that a selftest fails for each.

One kernel holds all the mutants, and a module parameter chooses one.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Mapping, Sequence

from . import arch, command, kernel, paths, selftests
from .command import Error
from .vm import Machine

# The file, its text, and what replaces that. BROKEN is true while this mutant is chosen.
Mutant = tuple[str, str, str]
X86 = arch.lookup("x86_64")


def never(file: str, condition: str) -> Mutant:
    return file, f"if ({condition})", f"if (!BROKEN && ({condition}))"


def mutated(mutants: Mapping[str, Mutant], home: str) -> dict[str, str]:
    files = {home, *(file for file, _, _ in mutants.values())}
    texts = {file: (paths.TREE / file).read_text() for file in files}
    for number, (name, (file, old, new)) in enumerate(mutants.items(), 1):
        if texts[file].count(old) != 1:
            raise Error(f"mutant '{name}': {file} no longer has '{old}' exactly once")
        texts[file] = texts[file].replace(old, new.replace("BROKEN", f"(mutant == {number})"))
    texts[home] += "#include <linux/moduleparam.h>\nint mutant;\nmodule_param(mutant, int, 0644);\n"
    return {file: "extern int mutant;\n" + text for file, text in texts.items()}


def _build_kernel(texts: Mapping[str, str], folder: Path) -> None:
    """kbuild prefers a source file among the objects to the tree's, which stays as it is."""
    objects = paths.BUILD / "obj/kernel-x86_64"
    with command.locked(paths.BUILD / "stamps/kernel-x86_64.lock"):
        kernel.configure(X86, objects, [(kernel.CONFIGS / "x86_64.config").read_text()])
        try:
            for file, text in texts.items():
                (objects / file).parent.mkdir(parents=True, exist_ok=True)
                (objects / file).write_text(text)
            kernel.make(X86, objects, "bzImage")
            shutil.copy(objects / kernel.IMAGES[X86.name], folder / "image")
        finally:
            for file in texts:
                (objects / file).unlink(missing_ok=True)
                (objects / file).with_suffix(".o").unlink(missing_ok=True)


def _failure(guest: Machine, suites: Sequence[Sequence[str]]) -> str:
    """The cases that fail in the first suite that has any, or ""."""
    for argv in suites:
        try:
            done = guest.run(argv, timeout=60)
        except Error:
            return "the kernel crashed or hung"
        cases = selftests.results(done.stdout)
        if done.returncode:
            return (" ".join(name for name, result in cases.items() if result == "FAIL")
                    or Path(argv[0]).name)
    return ""


def check(mutants: Mapping[str, Mutant], home: str, suites: Sequence[Sequence[str]]) -> int:
    """The exit status. `home` is the C file that gets the parameter. Needs tree.sync() first."""
    command.install_packages("vm")
    width, wrong = max(map(len, mutants)), 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command.say("Building a kernel with the mutants")
        _build_kernel(mutated(mutants, home), folder)
        guest = Machine(X86, folder, folder)
        for number, name in enumerate(["no mutant", *mutants]):
            if not guest.alive:
                guest.close()
                guest = Machine(X86, folder, folder)
            guest.run(f"echo {number} > /sys/module/{Path(home).stem}/parameters/mutant",
                      check=True)
            failed = _failure(guest, suites)
            print(f"{name:{width}}  {failed or 'all tests pass'}", flush=True)
            wrong += bool(failed) != bool(number)
        guest.close()
    return 1 if wrong else 0
