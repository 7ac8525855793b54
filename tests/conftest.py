# SPDX-License-Identifier: GPL-2.0
"""The guests, the folder that they share with the host, the lanes, and the closing line."""

import os
import tempfile
from pathlib import Path

import pytest

from sieve import arch, boot
from sieve.vm import DEFAULT_ZEN, Machine

# These count the probes and BPF programs of this machine's kernel, so they take turns.
HOST_LANE = ("tests/host/", "tests/project/test_package.py")
FOREIGN = ("arm64", "s390x", "ppc64le")

os.umask(0o022)
pytest.register_assert_rewrite("oracles", "simulators", "support")


@pytest.fixture(scope="session")
def shared():
    with tempfile.TemporaryDirectory(prefix="perf-sieve-test-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def new_folder(shared):
    """Makes folders that the host and every user of every guest can write to."""
    def make():
        folder = Path(tempfile.mkdtemp(dir=shared))
        folder.chmod(0o777)
        return folder
    return make


@pytest.fixture
def work(new_folder):
    return new_folder()


class Guest:
    """A Machine that boots when first used, and again after a test has brought it down."""

    def __init__(self, arch_name, stock, folder, zen=DEFAULT_ZEN):
        self.arch = arch.lookup(arch_name)
        self.kernel = (boot.stock_folder(self.arch, stock) if isinstance(stock, str)
                       else boot.kernel_folder(self.arch, stock))
        self.folder, self.zen = folder, zen
        self.machine = None

    def run(self, *args, **options):
        if not (self.machine and self.machine.alive):
            self.close()
            self.machine = Machine(self.arch, self.kernel, self.folder, private=True, zen=self.zen)
        return self.machine.run(*args, **options)

    def close(self):
        if self.machine:
            self.machine.close()


def guest_fixture(name, arch_name, stock=False):
    @pytest.fixture(scope="session", name=name)
    def fixture(shared):
        machine = Guest(arch_name, stock, shared)
        yield machine
        machine.close()
    return fixture


_guest = guest_fixture("guest", "x86_64")
_stock_guest = guest_fixture("stock_guest", "x86_64", stock=True)


@pytest.fixture(scope="session")
def debian_guest(stock_guest, shared):
    """debian_guest(VERSION) is that one of Debian's own kernels for x86."""
    guests = {boot.STOCK: stock_guest}

    def get(version):
        return guests.get(version) or guests.setdefault(version, Guest("x86_64", version, shared))

    yield get
    for other in guests.values():
        if other is not stock_guest:
            other.close()


@pytest.fixture(scope="session")
def zen_guest(guest, shared):
    """zen_guest(N) is the patched x86 kernel on that generation of Zen."""
    guests = {guest.zen: guest}
    yield lambda zen: guests.setdefault(zen, Guest("x86_64", False, shared, zen))
    for other in guests.values():
        if other is not guest:
            other.close()


def foreign_fixture(arch_name):
    @pytest.fixture(scope="session", name=f"{arch_name}_guest")
    def fixture(shared, pytestconfig):
        """Debian's own kernel in `make test`, and the patched one in `make test-all`."""
        machine = Guest(arch_name, pytestconfig.getoption("again_on") != arch_name, shared)
        yield machine
        machine.close()
    return fixture


_arm64_guest, _s390x_guest, _ppc64le_guest = map(foreign_fixture, FOREIGN)


def pytest_addoption(parser):
    parser.addoption("--again-on", choices=("x86_64", *FOREIGN, "every-kernel"),
                     help="run only the tests of that architecture's guests, on a patched kernel; "
                          "or the slow ones that each kernel gets")


def is_wanted(item, again_on):
    if again_on == "every-kernel" or item.get_closest_marker("every_kernel"):
        return again_on == "every-kernel" and bool(item.get_closest_marker("every_kernel"))
    foreign = [name for name in FOREIGN
               if f"{name}_guest" in getattr(item, "fixturenames", ()) or name in item.name]
    if again_on in FOREIGN:
        return again_on in foreign
    if again_on:
        guests = {name for name in item.fixturenames if "guest" in name}
        only_stock = guests == {"stock_guest"} or "[debian-" in item.name
        return not (foreign or only_stock or item.get_closest_marker("own_guest"))
    return not (foreign and item.get_closest_marker("patched_foreign"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """`make test` runs two lanes side by side. Each boots its own guests, so all are in one."""
    items[:] = [item for item in items if is_wanted(item, config.getoption("again_on"))]
    for item in items:
        lane = "host" if item.nodeid.startswith(HOST_LANE) else "guests"
        item.add_marker(pytest.mark.xdist_group(lane))


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (len(stats.get(outcome, ()))
                                       for outcome in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")
