#!/bin/sh
# Filtering a recording with --filter
# SPDX-License-Identifier: GPL-2.0

set -e

dir=$(mktemp -d /tmp/__perf_test.filter_file.XXXXXX)
trap 'rm -rf "$dir"' EXIT
trap 'exit 1' TERM INT

fail() {
	echo "$1 [Failed]"
	exit 1
}

samples() {
	perf script -F comm,tid,time,addr,ip "$@"
}

dropped() {
	perf report --stdio "$@" | awk '/^# Dropped samples:/ { n = $4 } END { print n + 0 }'
}

if ! perf record -e page-faults:u -c 1 -d -o "$dir/all" -- sh -c 'ls /; sleep 0' \
	>/dev/null 2>"$dir/error"
then
	if grep -q 'Access to performance monitoring' "$dir/error"; then
		echo "No privilege to use perf [Skipped]"
		exit 2
	fi
	cat "$dir/error"
	fail "Recording page faults"
fi

samples -i "$dir/all" | grep '^ *ls ' >"$dir/expected" || fail "Recording"
kept=$(wc -l <"$dir/expected")
all=$(samples -i "$dir/all" | wc -l)

samples -i "$dir/all" --filter 'comm == ls && period > 0' | cmp - "$dir/expected" ||
	fail "perf script"

# A kernel with PERF_FORMAT_DROPPED has already counted the faults that ':u' excluded.
before=$(dropped -i "$dir/all")
[ "$(dropped -i "$dir/all" --filter 'comm == ls')" -eq $((before + all - kept)) ] ||
	fail "perf report"

perf inject -i "$dir/all" -o "$dir/part" --filter 'comm ~ "l?"'
samples -i "$dir/part" | cmp - "$dir/expected" || fail "perf inject"

if perf inject -i "$dir/all" -o "$dir/part" --filter 'weight > 1' 2>"$dir/error"; then
	fail "Refusing a field that was not recorded"
fi
grep -q 'perf record -W' "$dir/error" || fail "Naming the option that records the field"
samples -i "$dir/part" | cmp - "$dir/expected" || fail "Leaving the earlier output alone"

echo "Filtering a recording [Success]"
