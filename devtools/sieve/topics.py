# SPDX-License-Identifier: GPL-2.0
"""The topics of patches/series: the parts that are sent to maintainers one at a time.

A line "[name: other other]" starts a topic, and names the earlier ones that it depends on.
"""

import re
from dataclasses import dataclass, field
from typing import Iterator, NamedTuple

from . import history, patch as patchfile, paths, tree
from .bases import Base
from .command import Error
from .patch import Patch

HEADING = re.compile(r"\[([\w-]+)(?::([\w\s-]*))?\]")
MAX_LINES = 1000  # added plus removed by one patch, in all its files


class Cover(NamedTuple):
    subject: str
    body: str
    tree: str  # the maintainers' tree that the topic is meant for


@dataclass(eq=False)
class Topic:
    base: Base
    number: int
    name: str
    needs: list["Topic"]  # directly or not, in the order in which they apply
    patches: list[Patch] = field(default_factory=list)

    def cover(self) -> Cover:
        path = self.base.patches / "covers" / f"{self.name}.txt"
        text = path.read_text() if path.is_file() else ""
        if not (parts := re.fullmatch(r"(.+)\n\n((?s:.+))\n\nTree: (.+)\n*", text)):
            raise Error(f"topic {self.name} needs a cover letter in "
                        f"{path.relative_to(paths.ROOT)}: a subject, a body and a last line "
                        "'Tree: ...', with empty lines between")
        return Cover(*parts.groups())


def _start(base: Base, heading: str, earlier: dict[str, Topic]) -> Topic:
    file = patchfile.series_file(base)
    if not (parts := HEADING.fullmatch(heading)):
        raise Error(f"{file}: '{heading}' is neither '[topic]' nor '[topic: other other]'")
    name, needs = parts[1], set()
    if name in earlier:
        raise Error(f"{file} starts topic {name} twice")
    for other in (parts[2] or "").split():
        if other not in earlier:
            raise Error(f"{file}: {name} depends on {other}, which is not a topic above it")
        needs |= {earlier[other], *earlier[other].needs}
    return Topic(base, len(earlier) + 1, name, sorted(needs, key=lambda topic: topic.number))


def read(base: Base) -> list[Topic]:
    file = patchfile.series_file(base)
    patches = {patch.name: patch for patch in patchfile.series(base)}
    found: dict[str, Topic] = {}
    for line in patchfile.series_lines(base):
        if line.startswith("["):
            topic = _start(base, line, found)
            found[topic.name] = topic
        elif found:
            topic.patches.append(patches[patchfile.bare_name(line)])
        else:
            raise Error(f"{file} lists {line} before the first '[topic]'")
    for topic in found.values():
        if not topic.patches:
            raise Error(f"{file}: topic {topic.name} has no patches")
    return list(found.values())


def choose(base: Base, names: list[str]) -> list[Topic]:
    """The topics of those names, or all if there are none."""
    topics = read(base)
    known = [topic.name for topic in topics]
    for name in names:
        if name not in known:
            raise Error(f"no topic '{name}': there are {', '.join(known)}")
    return [topic for topic in topics if topic.name in names or not names]


def commits(topic: Topic) -> list[str]:
    """A commit for each of the topic's patches, on the base and its dependencies alone."""
    base = topic.base
    patches = [patch for part in (*topic.needs, topic) for patch in part.patches]
    with tree.locked(base):
        try:
            last = history.commit(base, patches)
        except history.DoesNotApply as error:
            below = " and ".join(["the base", *(other.name for other in topic.needs)])
            raise Error(f"topic {topic.name}: {error.patch.path.name} does not apply on {below} "
                        f"alone: {error.reason}\nMove its hunk away from the lines of other "
                        "topics, or name the dependency") from None
    return base.repo.text("rev-list", "--reverse", f"-{len(topic.patches)}", last).split()


def too_long(topic: Topic, its_commits: list[str]) -> Iterator[str]:
    """Lines count as in the mail's diffstat: those of new, replaced and deleted files too."""
    for patch, commit in zip(topic.patches, its_commits):
        rows = topic.base.repo.text("diff-tree", "-r", "--numstat", f"{commit}^", commit)
        lines = sum(int(added) + int(removed)
                    for added, removed in re.findall(r"(?m)^(\d+)\t(\d+)\t", rows))
        if lines > MAX_LINES:
            yield (f"{patch.path.name} adds and removes {lines} lines: "
                   f"split it into patches of at most {MAX_LINES}")
