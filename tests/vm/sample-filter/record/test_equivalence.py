# SPDX-License-Identifier: GPL-2.0
"""A filter keeps the same samples live as on a file, on the patched kernel."""

import functools
import random

import pytest

from oracles import equivalence
from simulators import ibs
from support import cookbook, counts
from support.file_filter import script
from support.live_filter import WithoutClassic, needs_classic

CASES, RECORDS = 40, 24  # expressions in one filter, and records for each
TEXT = 0x400000
VARYING = ("pid", "tid", "cpu", "time", "id", "reg.NAME")
LATE = ("id", "time", "elapsed", "phys_addr", "code_pgsz", "data_pgsz")
# The replayed addresses are in no file, and the page faults cover cgroups.
LEFT_OUT = (*equivalence.LOCATIONS, "cgroup")
ADDRESSES = [0, 0x7000, 0x7040, 1 << 32]
LATENCIES = [0, 1, 60, 300]
VALUES = {
    **dict.fromkeys(["addr", "phys_addr", "ibs.dc_lin_addr", "ibs.dc_phys_addr", "ibs.br_target",
                     "ibs.fetch_phys_addr"], ADDRESSES),
    **dict.fromkeys(["weight", "weight1", "weight2", "ibs.dc_miss_lat", "ibs.tag_to_ret_ctr",
                     "ibs.fetch_lat"], LATENCIES),
    "comm": ["dd", "other"], "event": ["op", "fetch"],
    "raw.size": [28, 36, 60, 68], "ibs.caps": [ibs.CAPS, 0],
    "[N]": [0, 3, 12, 20, 28, 36, 37, 40, 44, 60, 64, 66, 68],
}
SELECTIVE = {"op": ["mem_op", "mem_lvl", "weight", "addr", "ibs.dc_miss", "ibs.dc_lin_addr"],
             "fetch": ["ibs.fetch_lat", "ibs.ic_miss", "ibs.fetch_phys_addr"]}
OPTIONS = ["-c", "4096", "-d", "-P", "-R", "-T", "-W", "-I", "--sample-cpu", "--phys-data",
           "--data-page-size", "--code-page-size", "--transaction", "-B", "-N", "--no-bpf-event"]


def test_page_faults_on_the_patched_kernel(guest, work):
    equivalence.check_all_at_once(guest, work, 3)


def random_record(rng, unit, ip):
    def some_bits(width):
        return rng.getrandbits(width) & rng.getrandbits(width)

    maybe_address = [None, *ADDRESSES]
    if unit == "fetch":
        return ibs.fetch(ip, rng.choice(maybe_address), rng.choice(LATENCIES),
                         fetch_ctl=some_bits(11) << 51 & ~(1 << 57 | 1 << 59),
                         fetch_extd_ctl=rng.randrange(4))
    return ibs.op(ip, rng.random() < 0.6, rng.random() < 0.4, rng.choice(maybe_address),
                  rng.choice(maybe_address), rng.choice(list(ibs.LEVELS)), rng.choice(LATENCIES),
                  rng.choice(LATENCIES), target=rng.choice(maybe_address),
                  op_data=some_bits(7) << 34 & ~(1 << 38) | rng.randrange(4),
                  op_data2=some_bits(8) & some_bits(8) | rng.getrandbits(2) << 8,
                  op_data3=some_bits(32) & ~(3 << 17) | rng.randrange(4) << 48)


def ibs_cases(unit, seed, early):
    """An IBS PMU runs one event at a time. So each expression gets its own page of IPs."""
    maker = equivalence.Expressions(seed, VALUES, f"ibs_{unit}", VARYING, LEFT_OUT + LATE * early)
    return [maker.make(1 + number % 5, SELECTIVE[unit]) for number in range(CASES)]


def joined(cases):
    return " || ".join(f"ip in {TEXT + (number << 12)}..{TEXT + (number << 12) + 4095} && ({text})"
                       for number, text in enumerate(cases))


@pytest.fixture(scope="module")
def replay(guest, new_folder):
    """Records the same records, with a filter for each unit or with none."""
    rng, work = random.Random(5), new_folder()
    player = ibs.player(work, [random_record(rng, unit, TEXT + (case << 12) + number)
                               for unit in SELECTIVE for case in range(CASES)
                               for number in range(RECORDS)])

    def record(name, filters, stock=False, machine=guest):
        events = []
        for unit in SELECTIVE:
            events += ["-e", f"ibs_{unit}/name={unit}/"]
            events += ["--filter", filters[unit]] if filters else []
        with ibs.replaying(guest):
            done = machine.run(["env", *["PERF_TEST_STOCK_KERNEL=1"] * stock, "perf", "record",
                                "-v", "-o", work / name, *OPTIONS, *events, *player], check=True)
        return work / name, done.stderr
    return record


@pytest.fixture(scope="module")
def everything(replay):
    """The unfiltered recording. Without swfilt, an op that loads and stores shows as a load."""
    return functools.cache(lambda stock: replay(f"all-{stock}.data", {}, stock)[0])


@pytest.mark.parametrize("seed, early, stock, first, backend", [
    (1, True, False, "", "compiled"), (3, False, True, "", "compiled"),
    pytest.param(2, False, False, "", "compiled", marks=pytest.mark.slow),
    pytest.param(4, True, False, "mem_op == load, ", "compiled", marks=pytest.mark.slow),
    pytest.param(2, False, False, "", "classic", marks=needs_classic),
    pytest.param(4, True, False, "mem_op == load, ", "classic", marks=needs_classic)])
def test_replayed_ibs_samples(guest, replay, everything, seed, early, stock, first, backend):
    cases = {unit: ibs_cases(unit, seed, early) for unit in SELECTIVE}
    filters = {unit: first * (unit == "op") + joined(cases[unit]) for unit in SELECTIVE}
    path, said = replay(f"{seed}-{backend}.data", filters, stock,
                        guest if backend == "classic" else WithoutClassic(guest))
    summary = counts.summary(said)
    assert f": {backend} BPF, " in said

    for unit, text in filters.items():
        live, in_file = ({int(ip, 16) for event, ip in samples if event == unit + ":"}
                         for samples in (script(path, "event,ip"),
                                         script(everything(stock), "event,ip", text)))
        wrong = {cases[unit][ip - TEXT >> 12]: hex(ip) for ip in live ^ in_file}
        assert not wrong
        assert 0.1 < len(in_file) / (CASES * RECORDS) < 0.9
        assert summary[unit] == (len(in_file), CASES * RECORDS - len(in_file), 0)


@pytest.mark.parametrize("more", ["", " && weight < 9999"], ids=["compiled", "classic"])
def test_reg_ip_is_that_of_the_op(replay, everything, more):
    text = f"reg.ip == {TEXT + 3}{more}"
    path, _ = replay("reg.data", dict.fromkeys(SELECTIVE, text))
    assert script(path, "ip") == script(everything(False), "ip", text) == [(f"{TEXT + 3:x}",)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("zen", [3, 5, 6])
def test_the_fields_of_other_generations(zen_guest, work, zen):
    """One expression for each field that depends on the CPU, and records of its own for each."""
    tests = {"op": ["ibs.l2_miss", "ibs.data_src > 2", "ibs.cache_hit_st", "ibs.dc_l1tlb_miss",
                    "ibs.dc_l1tlb_hit_2m", "ibs.dc_page_size >= 2M", "ibs.tlb_refill_lat",
                    "ibs.dc_phys_addr", "ibs.strm_st", "ibs.rmt_socket != 1"],
             "fetch": ["ibs.ic_miss", "ibs.fetch_lat", "ibs.fetch_page_size == 2M",
                       "ibs.fetch_l3_miss"]}
    rng, guest = random.Random(zen), zen_guest(zen)
    records = [random_record(rng, unit, TEXT + (case << 12) + number)
               for unit in tests for case in range(len(tests[unit])) for number in range(RECORDS)]
    for name, filtered in ("all.data", False), ("some.data", True):
        events = [word for unit in tests for word in ["-e", f"ibs_{unit}/name={unit}/"]
                  + ["--filter", joined(tests[unit])] * filtered]
        with ibs.replaying(guest):
            guest.run(["perf", "record", "-o", work / name, *OPTIONS, *events,
                       *ibs.player(work, records)], check=True)

    for unit in tests:
        live, in_file = ([ip for event, ip in samples if event == unit + ":"]
                         for samples in (script(work / "some.data", "event,ip"),
                                         script(work / "all.data", "event,ip",
                                                joined(tests[unit]))))
        assert live == in_file and 0 < len(live) < len(tests[unit]) * RECORDS


@pytest.mark.slow
@pytest.mark.parametrize("recipe", cookbook.recipes(ibs=True))
def test_recipe_of_the_cookbook(guest, work, recipe):
    cookbook.follow(recipe, work, guest.run)
