#!/bin/sh
# perf record counts kept and dropped samples
# SPDX-License-Identifier: GPL-2.0

set -e

dir=$(mktemp -d /tmp/__perf_test.sample_counts.XXXXX)
trap 'rm -rf "$dir"' EXIT

fail() {
	echo "$*"
	cat "$dir/log"
	exit 1
}

skip() {
	echo "$*"
	exit 2
}

# said WORD: the number before that word in perf record's summary
said() {
	sed -n "s/^\[ perf record: .* \([0-9][0-9]*\) $1.*/\1/p" "$dir/log"
}

# stored TYPE: the event's count of that record type in the file
stored() {
	perf report --stats -i "$dir/data" |
		awk -v type="$1" '/^page-faults/ { mine = 1 } mine && $1 == type { print $3 }'
}

record() {
	perf record -N -o "$dir/data" -e page-faults:u -c 1 -d "$@" perf test -w noploop 1 \
		2>"$dir/log"
}

if ! record -B; then
	grep -q 'Access to performance monitoring' "$dir/log" && skip "No privilege to use perf"
	fail "cannot record"
fi
[ "$(said kept)" -gt 0 ] || fail "no samples were kept"
[ "$(said kept)" = "$(stored SAMPLE)" ] || fail "the file has another number of samples"

perf check feature -q bpf || skip "perf was built without libbpf: the drop count is left untested"
record --filter 'addr & 4096' || fail "cannot record with a filter"
[ "$(said dropped)" -gt 0 ] || fail "no samples were dropped"
[ "$(said kept)" = "$(stored SAMPLE)" ] || fail "the file has another number of samples"
[ "$(said dropped)" = "$(stored DROPPED_SAMPLES)" ] || fail "the file has another number of drops"
