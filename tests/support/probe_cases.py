# SPDX-License-Identifier: GPL-2.0
"""Programs for the probe-* workloads, and the calls that each must keep."""

from .probes import Case


def s16(value):
    """Some versions of libtraceevent print a field of one or two bytes without its sign."""
    return f"({value}|{value % 0x10000})"


MINUS_ONE = "(-1|255)"
ADDRESS = "0x[0-9a-f]+"
STACKED = f"a9=-9 a10=-10 a11={s16(-11)}"
TWELVE = " ".join(f"a{n}={n}" for n in range(1, 9)) + f" {STACKED} a12=0xd4"
ARGUMENT_REGISTERS = {"x86_64": ("%di", "%si"), "arm64": ("%x0", "%x1"), "s390x": ("%r2", "%r3")}


def char_array(two_chars):
    return Case("chain p->name p->name[1]:u16", f"first_char(a) == 'o' && b == {two_chars}",
                [f'name="outer" name_1={two_chars}'])


BITFIELDS = {
    "bitfields": Case("bits f->a f->b f->c", "a == 5 && b == -3 && c == 100000",
                      ["a=5 b=29 c=100000"]),
    "wide_bitfields": Case("bits f->d f->e t->nine",
                           "a == 1 && b == 0xfedcba9876 && c == -0x3000000000000001",
                           ["d=1 e=1094624909430"]),
}

# These hold however the workload was compiled.
VARIABLES = {
    **BITFIELDS,
    "pointers": Case("chain p->in->value", "!err && a == -42", ["value=-42"]),
    "failed_read": Case("chain p \\7 p->in->value", "err == 1 && !a && !b && !c",
                        [f"p={ADDRESS} arg2=0x7 .*", "p=0x0 arg2=0x7 .*"]),
    "members": Case("chain p->high p->grid[1][2] p->mood", "a == -3 && b == 12 && c == -2",
                    [f"high={s16(-3)} grid=12 mood=-2"]),
    "char_array": char_array(0x7475),
    "stack": Case("many a9 a10 a11", "a == -9 && b == -10 && c == -11", [STACKED]),
    "array": Case("many $params", "!err && args[0] == 1 && args[7] == 8 && args[11] == 212 && "
                  "sum_is(args[9], args[10], -21) && args[8] == -9", [TWELVE], "args=array;"),
    "widths": Case("narrow i u c", "a == -5 && b == 65535 && c == -1",
                   [f"i=-5 u=0xffff c={MINUS_ONE}"]),
    "casts": Case("narrow i:s16 i:u8 i:x32", "a == -128 && b == 128 && c == 0x1ff80",
                  [f"i_s16={s16(-128)} i_u8=128 i_x32=0x1ff80"]),
    "wide_casts": Case("narrow i:s64 c:u32", "a == -5 && b == 0xffffffff",
                       [f"i_s64=-5 c_u32={MINUS_ONE}"]),
    "strings": Case("text s:string@user s:ustring s", "first_char(a) == 'w' && a == b && b == c",
                    [f's_string="wanted text" s_ustring="wanted text" s={ADDRESS}']),
    "end_of_mapping": Case("edge last[0]", "!err && a == -2", [f"last={s16(-2)}"]),
    "by_value": Case("by_value pair.first pair.second pair.third", "a == 1 && b == -2 && c == 3",
                     ["first=1 second=(-2|4294967294) third=3"]),
    "retval": Case("negate%return $retval r=$retval:u8", "a == -2 && b == 254",
                   ["arg1=0xfffffffffffffffe r=254"]),
    "globals": Case("tick counter settings.value current->value", "a == 8 && b == -10 && c == b",
                    ["counter=8 value=-10 value_1=-10"]),
    "global_at_return": Case("tick%return counter settings.value", "a == 8 && b == -10",
                             ["counter=8 value=-10"]),
    "subprogram": Case("narrow i u", "sum_is(a, b, 6)", ["i=5 u=0x1"]),
    "no_arguments": Case("tick", "!err", ["", "", ""]),
}

# These need a compiler that inlines and tracks variables.
INLINED = {
    "same_location": Case("same_place n", "a == 11", ["n=11", "n=11"]),
    "own_locations": Case("any_place n", "a == 20 || a == -77 || a == 81", ["n=20", "n=-77", ""]),
    "inlined_and_called": Case("both_ways n", "a == 10", ["n=10", "n=10"]),
    "only_called": Case("both_ways n", "a == 10", ["n=10"], "inlines=no;"),
}

I386 = {
    "stack": Case("on_stack n wide", "a == -5 && b == -0x100000002", ["n=-5 wide=-4294967298"]),
    "pointers": Case("on_stack node->next->value", "!err && a == -42", [""]),
    "register_pair": Case("in_pair wide", "a == -0x300000004", [""]),
    "retval": Case("on_stack%return $retval counter", "a == 0xfffffffb && b == -7",
                   ["arg1=0xfffffffb counter=-7"]),
    "raw": Case("on_stack $stack1:s32 +4($stack) @counter:s32",
                "a == -5 && b == 0xfffffffb && c == -7", ["arg1=-5 arg2=0xfffffffb arg3=-7"]),
}


def registers(arch):
    """The cases that depend on the architecture: its registers, and its byte order."""
    first = ARGUMENT_REGISTERS[arch][0]
    two_chars = int.from_bytes(b"ut", "big" if arch == "s390x" else "little")
    return {
        "char_array": char_array(two_chars),
        "registers": Case(f"narrow {first}:s32 $arg2:u16 \\42", "a == -5 && b == 65535 && c == 42",
                          ["arg1=-5 arg2=65535 arg3=0x2a"]),
        "memory": Case(f"chain +8(+8({first})):s32 @counter:u32", "a == -42 && b == 7",
                       ["arg1=-42 arg2=7"]),
    }


KERNEL_SOURCES = ("/fs/open.c", "/fs/read_write.c", "/kernel/events/core.c",
                  "/kernel/sched/build_policy.c", "/mm/mmap.c")


def kprobes(arch):
    """Finding a function in vmlinux is slow in a guest, so each program checks several things."""
    second = ARGUMENT_REGISTERS[arch][1]
    # s390's kernel has the machine's memory at low addresses.
    user_address = 0x100_0000_0000 if arch == "s390x" else 0x1000_0000
    return {
        "write": Case(
            "vfs_write count file->f_inode->i_rdev buf:string@user buf[1]@user "
            f"+2({second}):u8@user \\42 sysctl_perf_event_paranoid",
            "!err && args[1] == 0x100003 && first_char(args[2]) == 'w' && args[3] == 'a' && "
            "args[4] == 'n' && sum_is(args[0], args[5], 53) && args[6] == 2",
            ['count=0xb i_rdev=0x100003 buf_string="wanted text" buf=(97|0x61) arg5=110 arg6=0x2a '
             "sysctl_perf_event_paranoid=2"], "args=array;"),
        "wrong_space": Case(f"vfs_write%return $retval +0(\\{user_address:#x})", "err && !a",
                            ["arg1=0xb .*", "arg1=0xd .*"]),
        "retval": Case("vfs_write%return $retval", "a == 13", ["arg1=0xd"]),
        "negative": Case("do_sys_openat2 dfd", "a == -5", ["dfd=-5"]),
        "stack": Case("do_mmap len pgoff uf->next", "!err && a == 12345 && b == 3 && c",
                      [f"len=0x3039 pgoff=0x3 next={ADDRESS}"]),
        "bitfield": Case("set_user_nice p->sched_reset_on_fork nice", "a == 1",
                         ["sched_reset_on_fork=1 nice=4"]),
        "inlined": Case("file_ppos file->f_inode->i_rdev", "a == 0x100003",
                        ["i_rdev=0x100003"] * 3),
        "no_arguments": Case("set_user_nice", "!err", ["", ""]),
    }
