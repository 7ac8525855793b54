#!/bin/sh
# perf record sample filter language
# SPDX-License-Identifier: GPL-2.0

set -e

folder=$(mktemp -d /tmp/__perf_test.filter.XXXXX)
data="${folder}/perf.data"
trap 'rm -rf "${folder}"' EXIT
trap 'exit 1' TERM INT

fail() {
  echo "$1 [Failed]"
  exit 1
}

# record FILTER [OPTION]...
record() {
  filter=$1
  shift
  perf record --no-bpf-event -B -o "${data}" -e task-clock -c 100000 --filter "${filter}" "$@" \
    -- perf test -w noploop 1 2> "${folder}/log"
}

# The distinct values of a column of perf script
seen() {
  perf script -i "${data}" -F "$1" | awk '{ print $NF }' | sort -u
}

if ! perf record --no-bpf-event -o /dev/null -e task-clock --filter 'weight == 0' true 2> /dev/null
then
  echo "Filter language [Skipped: needs BPF, the kernel's BTF, and privilege]"
  exit 2
fi

record 'comm ~ "perf*" && !(mode == kernel or period < 50us)' || fail "Recording by name and mode"
[ -n "$(seen ip)" ] || fail "Keeping user samples"
! seen ip,dso | grep -q kernel || fail "Dropping kernel samples"

record 'sym == noploop' || fail "Recording by symbol"
[ "$(seen ip,sym)" = noploop ] || fail "Keeping one symbol"

record 'cpu in 0..99999' -D -1 || fail "Recording with a delay"
grep -q PERF_SAMPLE_CPU "${folder}/log" || fail "Turning a field on"
[ -z "$(seen ip)" ] || fail "Leaving the event disabled"

rm -f "${data}"
! record 'mem_op == l1' || fail "Refusing another field's constant"
grep -q 'load, store' "${folder}/log" || fail "Listing the constants"
[ ! -e "${data}" ] || fail "Leaving the output alone"

echo "Filter language [Success]"
