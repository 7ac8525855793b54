#!/bin/sh
# BPF programs get a probe's arguments
# SPDX-License-Identifier: GPL-2.0

set -e

skip() {
	echo "[Skip] $1"
	exit 2
}

fail() {
	echo "[Fail] $1"
	cat log
	exit 1
}

[ "$(id -u)" = 0 ] || skip "needs root"
command -v cc >/dev/null || skip "needs cc"
command -v clang >/dev/null || skip "needs clang"
for feature in bpf dwarf libtraceevent; do
	perf check feature -q $feature || skip "perf was built without $feature"
done
case $(uname -m) in
x86_64 | aarch64 | s390x) flags= ;;
arm*) flags=-marm ;;
*) skip "no prologue for this architecture" ;;
esac

dir=$(mktemp -d /tmp/__perf_test.bpf_probe.XXXXXX)
trap 'rm -rf "$dir"' EXIT
trap 'exit 1' INT TERM
cd "$dir"

cat >target.c <<'END'
struct item { long pad; int value; int level : 5; };
int calls;

__attribute__((noinline)) void probed(struct item *item, int n)
{
	asm volatile("nop" : : "r"(item), "r"(n) : "memory");
}

int main(void)
{
	for (int n = -8; n < 0; n++) {
		calls++;
		probed(&(struct item){ 0, 100 * n, n }, n);
	}
	return 0;
}
END
cc -O2 -g ${flags:+"$flags"} target.c -o target

program() {
	cat >prog.c <<END
#define SEC(name) __attribute__((section(name), used))
SEC("exec=target;args=array;perf_test=probed $1")
int f(void *ctx, int err, const long *args)
{
	return !err && args[0] == -5 && args[1] == -500 && args[2] == 4 && args[3] == -5;
}
char _license[] SEC("license") = "GPL";
END
}

program 'n item->value calls item->level'
if ! perf record -N -o perf.data -e prog.c ./target 2>log; then
	! grep -Eq 'cannot add a uprobe: (No such file|Operation not supported)' log ||
		skip "needs tracefs and CONFIG_UPROBE_EVENTS"
	fail "perf record"
fi
perf script -i perf.data >log
[ "$(wc -l <log)" -eq 1 ] || fail "one call of the eight should be kept"
grep -q 'perf_bpf_probe:perf_test:.* n=-5 value=-500 calls=4 ' log || fail "wrong values"

program 'n nothing'
! perf record -N -o perf.data -e prog.c touch ran 2>log || fail "an unknown variable was accepted"
grep -q "no variable 'nothing'" log || fail "the error does not name the variable"
[ ! -e ran ] || fail "the workload ran after an error"

perf probe -l >log 2>&1 || fail "perf probe -l"
! grep -q perf_bpf_probe:perf_test log || fail "a probe was left behind"
