#!/bin/sh
# AMD IBS keeps user loads or stores
# SPDX-License-Identifier: GPL-2.0

set -e

if [ ! -e /sys/bus/event_source/devices/ibs_op/caps/swfilt_ldst ]; then
	echo "There is no IBS driver with software filters"
	exit 2
fi

dir=$(mktemp -d /tmp/__perf_test.ibs_filters.XXXXX)
trap 'rm -rf "$dir"' EXIT

fail() {
	echo "$*"
	cat "$dir/log"
	exit 1
}

if ! perf stat -e dummy:u true 2>"$dir/log"; then
	grep -q 'Access to performance monitoring' "$dir/log" || fail "cannot open an event"
	echo "No privilege to use perf"
	exit 2
fi

# keeps OP ARGUMENT...: perf record with those arguments must keep only user-mode ops of type OP
keeps() {
	op=$1
	shift
	perf record -BN -o "$dir/data" -c 500000 -d "$@" perf list >/dev/null 2>"$dir/log" ||
		fail "$*: cannot record"
	grep -q ' [1-9][0-9]* kept, [1-9][0-9]* dropped' "$dir/log" ||
		fail "$*: some samples should be kept, and some dropped"

	perf script -i "$dir/data" -F misc,data_src >"$dir/samples"
	[ -s "$dir/samples" ] || fail "$*: perf script shows no samples"
	if grep -v "^ *U .*|OP [A-Z+]*$op" "$dir/samples" >"$dir/log"; then
		fail "$*: these samples should have been dropped:"
	fi
}

keeps LOAD -e ibs_op/ldop=1/u
keeps STORE -e ibs_op//u --filter 'mem_op == store'
