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

# said WORD: the number before that word in perf record's last lines
said() {
	sed -n "s/^\[ perf record: .* \([0-9][0-9]*\) $1.*/\1/p" "$dir/log"
}

# stored TYPE: the event's own count of that type in the file
stored() {
	perf report --stats -i "$dir/data" |
		awk -v type="$1" '/^page-faults/ { mine = 1 } mine && $1 == type { print $3 }'
}

record() {
	perf record -N -o "$dir/data" -e page-faults:u -c 1 -d "$@" perf test -w noploop 1 \
		2>"$dir/log"
}

record -B || exit 2
[ "$(said kept)" -gt 0 ] || fail "no samples were kept"
[ "$(said kept)" = "$(stored SAMPLE)" ] || fail "the file has another number of samples"

if ! record --filter 'addr & 4096'; then
	echo "Not allowed to filter: the drop count is left untested"
	exit 2
fi
[ "$(said dropped)" -gt 0 ] || fail "no samples were dropped"
[ "$(said kept)" = "$(stored SAMPLE)" ] || fail "the file has another number of samples"
[ "$(said dropped)" = "$(stored DROPPED_SAMPLES)" ] || fail "the file has another number of drops"
