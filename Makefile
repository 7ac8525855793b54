# SPDX-License-Identifier: GPL-2.0
# Every entry point. 'make help' prints the comments that start with ##.

.NOTPARALLEL:
MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := perf
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' Makefile)

# What the user typed reaches the scripts as text, in the environment.
export ARCH BENCH CONFIG DESTDIR FILES FUZZ FUZZ_SECONDS LINUX LINUX_MIRROR LINUX_TARBALL
export NO_INSTALL PATCH PREFIX TOPIC

## Using it
demo: base ## [ARCH=s390x]: install, build and boot what is needed, and run the main job
	@devtools/demo

perf: base ## [ARCH=arm64|arm|s390x]: the patched perf, at build/perf (the default)
	@devtools/build --arch "$$ARCH" perf

perf-upstream: base ## the unpatched perf, with the same flags, at build/perf-upstream
	@devtools/build --arch "$$ARCH" perf-upstream

kernel: base ## [ARCH=arm64|s390x] [LINUX=6.12]: the test kernel, for devtools/vm
	@devtools/build --arch "$$ARCH" kernel

install: base ## [PREFIX=/usr/local] [DESTDIR=]: install our perf as perf-sieve
	@devtools/install

deb: base ## the perf-sieve package, in build/
	@devtools/deb

kernel-deb: base ## CONFIG=file [LINUX=]: a package of the patched kernel, from your own configuration
	@devtools/kernel-deb

hardware-report: newest ## test IBS or s390 sampling, and BPF, on this machine, and print a report
	@devtools/hardware-report

## Checking it
test: base ## install and build what is needed, and run all tests that need one kernel build
	@tests/run --all

test-all: base ## those, and the guests' tests on the patched 6.12, arm64 and s390x kernels
	@tests/run --all-kernels

lint: newest ## checkpatch, shellcheck, flake8, mypy, sparse, and the rules for rooms and patches
	@devtools/lint

selftests: newest ## build the kselftests and test_progs
	@devtools/selftests

cross-check: newest ## compile the kernel files that we touch for other architectures and options
	@devtools/cross-check

stress: newest ## run the selftests and a random loop under KASAN, lockdep and UBSAN
	@devtools/stress

helper-mutants: newest ## break each check of bpf_read_raw_record() in turn, and see a test fail
	@devtools/helper-mutants

filter-mutants: newest ## the same for each rule of the sample filter's checker
	@devtools/filter-mutants

perf-test: base ## run `perf test` here and in the guest, and compare with upstream's perf
	@devtools/perf-test

fuzz: newest ## [FUZZ=name] [FUZZ_SECONDS=600]: run libFuzzer on the cores
	@tests/fuzz/run

bench: newest ## [BENCH=name]: measure beside upstream's perf and other peers
	@bench/run $$BENCH

## Changing it
tree: base ## [LINUX=6.12]: bring build/linux up to date with patches/ and the overlay
	@devtools/tree sync

refresh: base ## PATCH=name [FILES="a b"]: write edits in build/linux back to that patch
	@devtools/tree refresh "$${PATCH:?name the patch: make refresh PATCH=name}" $$FILES

series: base ## [TOPIC="a b"] [LINUX=6.12]: write each topic as mails, in build/series/
	@devtools/series -- "$$TOPIC"

check-series: base ## [TOPIC="a b"] [LINUX=6.12]: apply, check and build those mails one by one
	@devtools/series --check -- "$$TOPIC"

deps: ## install the Debian packages that building and testing need
	@devtools/deps base build cross vm test lint docs fuzz man deb

clean: ## remove what was built, but not build/linux or the cache folder
	@[ ! -d build ] || find build -mindepth 1 -maxdepth 1 ! -name linux \
		! -name 'linux-*[0-9]' -exec rm -rf {} +

help: ## this list
	@awk -F ':[a-z -]*## ' '/^## / { print "\n" substr($$0, 4) } \
		NF == 2 && /^[a-z]/ { printf "  %-16s %s\n", $$1, $$2 }' Makefile

base:
	@devtools/deps base

# perf and the selftests are built from the newest base, whichever kernel is chosen.
newest: base
	@devtools/tree sync --newest
