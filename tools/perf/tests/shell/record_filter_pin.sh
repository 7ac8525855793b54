#!/bin/sh
# perf record sample filter pinned for ordinary users
# SPDX-License-Identifier: GPL-2.0

set -e

skip() {
	echo "[Skip] $1"
	exit 2
}

fail() {
	echo "[Failed] $1"
	exit 1
}

as_user() {
	setpriv --reuid=65534 --regid=65534 --clear-groups ./perf "$@"
}

# Of the shell and its child, the filter keeps only the child, which runs 'sleep'.
record() {
	as_user record -B -o perf.data -e page-faults:u -c 1 --filter 'comm == sleep' \
		-- sh -c 'sleep 0; true'
}

# Run again in a private mount namespace, so that the machine's own pin stays as it is.
if [ "$1" != private ]; then
	[ "$(id -u)" = 0 ] || skip "only root can pin"
	[ -e /sys/kernel/btf/vmlinux ] || skip "the kernel has no BTF"
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "users may not use perf"
	command -v setpriv > /dev/null || skip "setpriv is missing"
	perf check feature -q bpf_skeletons || skip "perf has no BPF skeletons"
	exec unshare --mount sh "$0" private
fi

work=$(mktemp -d /tmp/__perf_test.filter_pin.XXXXX)
trap 'rm -rf "$work"' EXIT
chmod 777 "$work"
install -m 755 "$(command -v perf)" "$work/perf"
cd "$work"
export HOME="$work"
# perf would prefer the kernel's own sample filter to the pin.
export PERF_TEST_NO_SAMPLE_FILTER=1
mount -t bpf bpf /sys/fs/bpf

record 2> log || fail "a user cannot filter without the pin"
grep -q -e '--setup-filter pin' log || fail "the note does not say how to pin the filter"

./perf record --setup-filter pin
as_user record --setup-filter status || fail "a user cannot use the pin"
record 2> log || fail "a user cannot record"
! grep -q "runs in perf" log || fail "the pin is not used"
[ "$(as_user script -F comm | tr -d ' ' | sort -u)" = sleep ] || fail "the wrong samples were kept"

./perf record --setup-filter unpin
[ ! -e /sys/fs/bpf/perf_filter ] || fail "unpin has left files"
echo "[Success]"
