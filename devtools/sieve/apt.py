# SPDX-License-Identifier: GPL-2.0
"""Fetches Debian's packages with an apt state of our own, so that the user's stays as it is."""

import re
import subprocess
import tempfile
from pathlib import Path

from . import command, paths
from .arch import lookup
from .command import Argv, Error

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
RELEASES = ("bookworm", "trixie", "forky", "sid", "oldstable", "stable", "testing", "unstable")

CONF = """\
APT::Architecture "{arch}";
#clear APT::Architectures;
APT::Architectures {{ "{arch}"; }};
APT::Install-Recommends "false";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::State "{state}";
Dir::State::status "{state}/status";
Dir::Cache "{state}";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""
ONE_SUITE = """\
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "/dev/null";
"""


def _source_line(suite: str) -> str:
    """The suite, on the mirror that this machine uses."""
    targets = command.output(["apt-get", "indextargets", "--no-release-info", "--format",
                              "$(RELEASE) $(COMPONENT) $(REPO_URI)"]).decode()
    mirrors = dict(reversed(re.findall(r"^(\S+) main (\S+?)/?$", targets, re.M)))
    main = next((mirrors[name] for name in RELEASES if name in mirrors), None)
    if not main:
        raise Error("apt's sources name no Debian mirror")
    mirror = main
    if suite.endswith("-security"):
        mirror = next((mirrors[f"{name}-security"] for name in RELEASES
                       if f"{name}-security" in mirrors), f"{main}-security")
    return f"deb [signed-by={KEYRING}] {mirror} {suite} main\n"


class Apt:
    """Knows the packages of one suite or, if none is named, of this machine's sources."""

    def __init__(self, state: Path, arch: str, suite: str = "") -> None:
        self._state = state
        (state / "lists/partial").mkdir(parents=True)
        (state / "archives/partial").mkdir(parents=True)
        (state / "status").touch()
        (state / "apt.conf").write_text((CONF + ONE_SUITE * bool(suite)).format(arch=arch,
                                                                                state=state))
        if suite:
            (state / "sources.list").write_text(_source_line(suite))
        # A source that lacks this architecture fails the update, and matters only if a later
        # step fails too.
        self._complaints = ""
        self._complaints = self._run("apt-get", "-qq", "update", check=False)

    def _run(self, program: str, *args: str, check: bool = True) -> str:
        done = subprocess.run([program, "-c", self._state / "apt.conf", *args], text=True,
                              cwd=self._state / "archives", env=command.environment({"LANG": "C"}),
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        if check and done.returncode:
            raise Error(f"{self._complaints}{done.stdout}".strip())
        return done.stdout

    def field(self, package: str, name: str) -> list[str]:
        """That field of each version of the package, newest first."""
        return re.findall(rf"^{name}: (.*)", self._run("apt-cache", "show", package), re.M)

    def names(self, pattern: str) -> list[str]:
        """The packages whose whole name matches the regular expression."""
        return re.findall(r"^(\S+) - ", self._run("apt-cache", "search", "-n", f"^{pattern}$"),
                          re.M)

    def download(self, *choices: str) -> Path:
        """The first of these packages that can be had. An index may list files that are gone."""
        failure = Error("there is no such package")
        for choice in choices:
            try:
                self._run("apt-get", "-qq", "download", choice)
                return next((self._state / "archives").glob(f"{choice.split('=')[0]}_*.deb"))
            except Error as error:
                failure = error
        raise failure

    def download_with_dependencies(self, *packages: str) -> list[Path]:
        self._run("apt-get", "-qq", "install", "--yes", "--download-only", *packages)
        return sorted((self._state / "archives").glob("*.deb"))


def debian_root(name: str, wanted: str, architecture: str = "", suite: str = "") -> Path:
    """A folder of the cache in which Debian's package and all that it needs are unpacked."""
    root = paths.CACHE / name
    with command.locked(paths.CACHE / f"{name}.lock"):
        if not root.is_dir():
            with tempfile.TemporaryDirectory(dir=paths.CACHE) as scratch:
                apt = Apt(Path(scratch, "apt"), lookup(architecture).debian, suite)
                for package in apt.download_with_dependencies(wanted):
                    command.output(["dpkg", "-x", package, Path(scratch, "root")])
                Path(scratch, "root").rename(root)
    return root


def own_libc(root: Path, program: str) -> Argv:
    """The command that runs a program of such a folder, on the libraries there."""
    libraries = root / "usr/lib" / lookup().triple
    return [next(libraries.glob("ld-linux*")), "--library-path", libraries,
            root / "usr/bin" / program]
