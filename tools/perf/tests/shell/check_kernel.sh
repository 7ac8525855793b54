#!/bin/sh
# perf check agrees with the kernel
# SPDX-License-Identifier: GPL-2.0

set -e

ibs=/sys/bus/event_source/devices/ibs_op
report=$(perf check)

# says ROW STATUS: fail unless the report gives that row that status
says() {
	echo "$report" | grep -q "^ *$1: \[ $2 *\]" && return
	printf '%s\n%s should be %s\n' "$report" "$1" "$2"
	exit 1
}

status_of() {
	[ -e "$1" ] && echo on || echo OFF
}

says perf_event_paranoid "$(cat /proc/sys/kernel/perf_event_paranoid)"
says "AMD IBS" "$(status_of $ibs)"
says swfilt "$(status_of $ibs/format/swfilt)"
says "ldop, stop" "$(status_of $ibs/caps/swfilt_ldst)"
