#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# demo.sh clock: a filter on any kernel. demo.sh ibs: the main job.
# Run as root, in a folder with ./workload, and ./perf unless it is on PATH.
set -eu

NOBODY=65534
PATH=$PWD:$PATH
HOME=$(mktemp -d)
export HOME
trap 'rm -rf "$HOME"' EXIT
chown $NOBODY "$HOME"
cp workload "$HOME"
cd "$HOME"

as_user() {
	setpriv --reuid $NOBODY --regid $NOBODY --clear-groups "$@"
}

# record (as_user | command) ARGUMENT...
record() {
	who=$1
	shift
	[ "$who" = as_user ] && printf '\n$ perf record' || printf '\n# perf record'
	for word; do
		case $word in
		*' '*) printf " '%s'" "$word" ;;
		*) printf ' %s' "$word" ;;
		esac
	done
	echo
	rm -f perf.data
	"$who" perf record -o perf.data -N "$@"
	"$who" perf report -i perf.data --stdio -n --sort sym --percent-limit 5 >report.txt
	grep -v '^#* *$\|^# (\|^# To\|^# Event count' report.txt | sed 's/ *$//'
}

if [ "$1" = clock ]; then
	echo "The workload spends its time in only_loads(), only_stores() and no_memory()."
	printf '\n== Root keeps the samples of one function. The filter runs in BPF.\n'
	record command -e cpu-clock:u --filter 'sym == only_loads' ./workload
	echo
	exit
fi

echo "kernel.perf_event_paranoid is $(cat /proc/sys/kernel/perf_event_paranoid)."

printf '\n== An ordinary user keeps the slow loads of one function, with nothing set up.\n'
record as_user -e ibs_op//u --filter 'sym == only_loads && ibs.dc_miss && weight > 200' ./workload

printf '\n== The same user keeps all loads. The driver runs this filter.\n'
record as_user -e ibs_op//u --filter 'mem_op == load' ./workload

printf "\n== The same in the driver's own terms.\n"
record as_user -d -e ibs_op/swfilt=1,ldop=1/u ./workload
