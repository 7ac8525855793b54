# SPDX-License-Identifier: GPL-2.0
"""Does to each topic what its maintainer would: applies the mails, checks and builds each."""

import re
import tempfile
from pathlib import Path
from typing import Iterator, Mapping

from . import command, lint, passed, pristine, series_build, topics
from .bases import Base
from .command import Error
from .git import Repo
from .mail import Thread
from .topics import Topic


def _apply(topic: Topic, threads: Mapping[Topic, Thread]) -> None:
    """Run `git am` on the dependencies' mails and the topic's, and compare the result.

    The repository has only the files that the mails touch, as git rewrites its index for each.
    """
    base, last = topic.base, threads[topic].commits[-1]
    touched = set(base.repo.names("log", "--format=", "--name-only", "--no-renames",
                                  f"base..{last}"))
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo(Path(scratch))
        repo.raw("init", "-q")
        (repo.path / ".git/objects/info/alternates").write_text(
            f"{pristine.get(base).path}/.git/objects\n")
        repo.stage(dict(base.repo.entries("base", touched)))
        repo.raw("commit", "-q", "--allow-empty", "-m", "base")
        repo.raw("reset", "-q", "--hard")
        try:
            repo.raw("am", *(mail for part in (*topic.needs, topic)
                             for mail in threads[part].mails))
        except Error as error:
            raise Error(f"the mails of {topic.name} do not apply: {error}") from None
        if repo.entries("HEAD", touched) != base.repo.entries(last, touched):
            raise Error(f"the mails of {topic.name} give another tree than its patches do")


def _review(base: Base, mail: Path, commit: str) -> Iterator[str]:
    files = base.repo.names("diff-tree", "-r", "--name-only", f"{commit}^", commit)
    if len({file.startswith("tools/") for file in files if file != "MAINTAINERS"}) > 1:
        yield f"{mail.name} changes both the kernel and tools"
    text, ignore = mail.read_bytes(), lint.always_ignored(files)
    # Not the commit's id, the date or the mail's number, which change while the patch does not.
    stamp = passed.stamp("series-reviews", pristine.get().commit, ignore,
                         re.sub(rb"(?s)^.*?\nSubject: \[.*?\]", b"", text, count=1))
    if not stamp.exists():
        # Warnings are for `make lint`, which knows the ones that do not suit user-space code.
        findings = lint.run_checkpatch(mail.name, text, ignore, lint.TYPES, "-")
        errors = [line for line in findings.splitlines() if " ERROR:" in line]
        if not errors:
            stamp.touch()
        yield from errors


def check(base: Base, chosen: list[Topic], threads: Mapping[Topic, Thread]) -> None:
    """The quick checks of all topics come before the first build."""
    command.install_packages("build", "cross", "lint", "test")
    errors: list[str] = []
    for topic in chosen:
        command.say(f"{topic.name}: git am and checkpatch")
        _apply(topic, threads)
        errors += topics.too_long(topic, threads[topic].commits)
        for mail, commit in zip(threads[topic].mails, threads[topic].commits):
            errors += _review(base, mail, commit)
    if errors:
        raise Error("\n".join(["the mails have errors:", *errors]))
    with command.locked(series_build.work_folder(base) / "lock"):
        for topic in chosen:
            for patch, commit in zip(topic.patches, threads[topic].commits):
                command.say(f"{topic.name}: {patch.name}")
                built = ", ".join(series_build.build(base, commit))
                print(f"   {built or 'nothing to build'}", flush=True)
    count = sum(len(topic.patches) for topic in chosen)
    command.say(f"All {count} patches apply, pass checkpatch and build")
