#!/bin/sh
# s390 CPU-measurement sampling data decodes on any host
# SPDX-License-Identifier: GPL-2.0

set -e

dir=$(mktemp -d /tmp/__perf_test.s390_cpumsf.XXXXXX)
trap 'rm -rf "$dir"' EXIT
trap 'exit 1' INT TERM

# be SIZE VALUE...: each value as SIZE big-endian bytes
be() {
	size=$1
	shift
	for value; do
		bits=$((8 * size))
		while [ "$bits" -gt 0 ]; do
			bits=$((bits - 8))
			byte=$((value >> bits & 255))
			printf '%b' "\\0$((byte / 64))$((byte / 8 % 8))$((byte % 8))"
		done
	done
}

zeros() {
	head -c "$1" /dev/zero
}

# header TYPE SIZE
header() {
	be 4 "$1"
	be 2 0 "$2"
}

# entry FLAGS ADDRESS: an entry of thread 42 on the host, so large that two fill a page
entry() {
	be 2 1 "$1" 0x4000 0xffff
	be 8 "$2" 0 42
	be 2 0x8005
	zeros 1982
}

# page SECOND OVERFLOW FLAGS: a user entry, an entry with FLAGS, and a trailer with that time
page() {
	entry 0x28 0x1000
	entry "$3" 0x2000
	be 2 0x8000 0 32 1984
	be 8 "$2" $((0x1000 + $1 * 4096000000)) 0 0 0
	be 4 0x80000000 0
	be 8 0x1000
}

{
	printf 2ELIFREP
	be 8 16
	# rbd000 at 1 Hz, whose records have IP, TID, TIME and CPU
	header 64 80
	be 4 4 64
	be 8 0xbd000 1 0x87 0 $((1 << 53 | 1 << 45)) 0 0 1
	# AUXTRACE_INFO
	header 70 16
	be 4 5 0
	# COMM for thread 42 of process 41
	header 3 48
	be 4 41 42
	printf worker
	zeros 26
	# AUXTRACE for CPU 3: kernel and wait entries, around a page of zeros
	header 71 48
	be 8 12288 0 0
	be 4 0 -1 3 0
	page 10 0 0x20
	zeros 4096
	page 12 7 0x30
} > "$dir/data"

cat > "$dir/expected" <<EOF
worker 41/42 [003] U 9.000000: 1000000000 1000
worker 41/42 [003] K 10.000000: 1000000000 2000
worker 41/42 [003] U 11.000000: 1000000000 1000
EOF

echo "Samples"
perf script -i - -F comm,pid,tid,cpu,misc,time,period,ip < "$dir/data" 2> "$dir/errors" |
	sed 's/^ *//; s/  */ /g' | diff -u "$dir/expected" -

echo "Damage"
grep "skipped 1 damaged page" "$dir/errors"

echo "Lost samples"
perf report --stdio -i - < "$dir/data" | grep "Total Lost Samples: 7$"

echo "Dump"
perf report -D -i - < "$dir/data" |
	grep -F "[0x0027e0] Basic   Def:0001 Inst:0000 TW   AS:0 ASN:0xffff IA:0x0000000000002000"
