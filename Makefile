# SPDX-License-Identifier: GPL-2.0
# Every entry point. 'make help' prints the comments that start with ##.

.NOTPARALLEL:
MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := perf
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' Makefile)

# What the user typed reaches the scripts as text, in the environment.
export ARCH BENCH CONFIG DESTDIR FILES FUZZ FUZZ_SECONDS LINUX LINUX_MIRROR LINUX_TARBALL
export NO_INSTALL PATCH PREFIX

## Using it
demo: base ## install, build and boot what is needed, and run the main job
	@devtools/demo

perf: base ## [ARCH=arm64|arm|s390x]: the patched perf, at build/perf (the default)
	@devtools/build --arch "$$ARCH" perf

perf-upstream: base ## the unpatched perf, with the same flags, at build/perf-upstream
	@devtools/build --arch "$$ARCH" perf-upstream

kernel: base ## [ARCH=arm64]: the test kernel, for devtools/vm
	@devtools/build --arch "$$ARCH" kernel

install: base ## [PREFIX=/usr/local] [DESTDIR=]: install our perf as perf-sieve
	@devtools/install

deb: base ## the perf-sieve package, in build/
	@devtools/deb

kernel-deb: base ## CONFIG=file: a package of the patched kernel, from your own configuration
	@devtools/kernel-deb

hardware-report: tree ## run the IBS and BPF selftests on this machine, and print a report
	@devtools/hardware-report

## Checking it
test: base ## install and build what is needed, and run every test
	@tests/run --all

lint: tree ## checkpatch, shellcheck, flake8, mypy and sparse
	@devtools/lint

selftests: tree ## build the kselftests and test_progs
	@devtools/selftests

cross-check: tree ## compile the kernel files that we touch for other architectures and options
	@devtools/cross-check

stress: tree ## run the selftests and a random loop under KASAN, lockdep and UBSAN
	@devtools/stress

helper-mutants: tree ## break each check of bpf_read_raw_record() in turn, and see a test fail
	@devtools/helper-mutants

perf-test: base ## run `perf test` here and in the guest, and compare with upstream's perf
	@devtools/perf-test

fuzz: tree ## [FUZZ=name] [FUZZ_SECONDS=600]: run libFuzzer on the cores
	@tests/fuzz/run

bench: tree ## [BENCH=name]: measure beside upstream's perf and other peers
	@bench/run $$BENCH

## Changing it
tree: base ## bring build/linux up to date with patches/ and the overlay
	@devtools/tree sync

refresh: base ## PATCH=name [FILES="a b"]: write edits in build/linux back to that patch
	@devtools/tree refresh "$${PATCH:?name the patch: make refresh PATCH=name}" $$FILES

series: base ## write the series as mails, in build/series/
	@devtools/series

check-series: base ## apply, check and build those mails one by one
	@devtools/series --check

deps: ## install the Debian packages that building and testing need
	@devtools/deps base build cross vm test lint docs fuzz man deb

clean: ## remove what was built, but not build/linux or the cache folder
	@[ ! -d build ] || find build -mindepth 1 -maxdepth 1 ! -name linux -exec rm -rf {} +

help: ## this list
	@awk -F ':[a-z -]*## ' '/^## / { print "\n" substr($$0, 4) } \
		NF == 2 && /^[a-z]/ { printf "  %-16s %s\n", $$1, $$2 }' Makefile

base:
	@devtools/deps base
