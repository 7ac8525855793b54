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
  cat "${folder}/log"
  exit 1
}

skip() {
  echo "Filter language [Skipped: $1]"
  exit 2
}

# record FILTER [OPTION]...
record() {
  filter=$1
  shift
  perf record --no-bpf-event -B -o "${data}" -e task-clock -c 100000 --filter "${filter}" "$@" \
    -- perf test -w noploop 1 2> "${folder}/log"
}

# read_samples FIELDS: set 'seen' to the distinct values of the last of these fields
read_samples() {
  perf script -i "${data}" -F "$1" > "${folder}/samples" 2>> "${folder}/log" ||
    fail "Reading the recording"
  seen=$(awk '{ print $NF }' "${folder}/samples" | sort -u)
}

perf check feature -q bpf || skip "perf was built without libbpf"

if ! perf record --no-bpf-event -o /dev/null -e task-clock --filter 'weight == 0' true \
  2> "${folder}/log"
then
  grep -q 'Access to performance monitoring' "${folder}/log" && skip "no privilege to use perf"
  fail "Recording with a filter"
fi

record 'comm ~ "perf*" && !(mode == kernel or period < 50us)' || fail "Recording by name and mode"
read_samples misc
[ "${seen}" = U ] || fail "Keeping user samples, and no others"
read_samples ip,dso
! echo "${seen}" | grep -q kernel || fail "Dropping kernel samples"

record 'sym == noploop' || fail "Recording by symbol"
read_samples ip,sym
[ "${seen}" = noploop ] || fail "Keeping one symbol"

record 'cpu in 0..99999' -D -1 || fail "Recording with a delay"
grep -q PERF_SAMPLE_CPU "${folder}/log" || fail "Turning a field on"
read_samples ip
[ -z "${seen}" ] || fail "Leaving the event disabled"

rm -f "${data}"
! record 'mem_op == l1' || fail "Refusing another field's constant"
grep -q 'load, store' "${folder}/log" || fail "Listing the constants"
[ ! -e "${data}" ] || fail "Leaving the output alone"

echo "Filter language [Success]"
