# SPDX-License-Identifier: GPL-2.0
"""The small kernels that are compiled, and never booted, to reach every line of the series."""

from dataclasses import dataclass

from . import bases, kernel
from .bases import Base

AMD = ("64BIT=y", "SMP=y", "CPU_SUP_AMD=y")
MODEL_NEEDS = ("DEBUG_FS=y", "HIGH_RES_TIMERS=y")
MODEL = (*MODEL_NEEDS, "PERF_EVENTS_AMD_IBS_MODEL=y")
SAMPLE_FILTER = ("NET=y",)


@dataclass(frozen=True)
class Target:
    arch: str
    options: tuple[str, ...] = ()
    not_built: tuple[str, ...] = ()
    base: Base = bases.NEWEST

    @property
    def fragments(self) -> list[str]:
        return [(kernel.CONFIGS / "cross-check.config").read_text(),
                *(f"CONFIG_{option}" for option in self.options)]


TARGETS = {
    "ppc64le": Target("ppc64le", ("PPC64=y", "CPU_LITTLE_ENDIAN=y", "PPC_BOOK3S_64=y",
                                  "PPC_PERF_CTRS=y", *SAMPLE_FILTER)),
    "s390x": Target("s390x", SAMPLE_FILTER, ("arch/s390/kernel/cpumsf-model/",)),
    "s390x-model": Target("s390x", (*MODEL_NEEDS, "S390_CPUMSF_MODEL=y"),
                          ("net/", "kernel/")),
    "arm64": Target("arm64", SAMPLE_FILTER),
    "x86-no-bpf": Target("x86_64", (*AMD, *MODEL, *SAMPLE_FILTER, "BPF_SYSCALL=n"),
                         ("kernel/bpf/", "kernel/trace/bpf_")),
    "x86-no-model": Target("x86_64", AMD, ("arch/x86/events/amd/ibs-model/", "net/",
                                           "kernel/events/sample_filter")),
    **{f"x86-{base.version}": Target("x86_64", (*AMD, *MODEL), base=base)
       for base in bases.ALL if base != bases.NEWEST},
}
