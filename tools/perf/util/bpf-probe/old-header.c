// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that were written for perf before v6.6 include <bpf.h>, which it installed. This
 * one has the same names, but its maps are in the BTF form that libbpf now needs.
 *
 * It is a part of the binary, so it is there wherever perf is run from. clang reads it from
 * memory, through an overlay on its view of the file system, so no file is left to remove.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "old-header.h"

/* It exists only for clang, whose messages show it. */
#define FOLDER "/perf-built-in"

static const char header_text[] =
	"#pragma once\n"
	"\n"
	"#if __has_include(<uapi/linux/bpf.h>)\n"
	"#include <uapi/linux/bpf.h>\n"
	"#else\n"
	"#include <linux/bpf.h>\n"
	"#include <stdbool.h>\n"
	"#include <stddef.h>\n"
	"/* Programs got these from the kernel's own headers. */\n"
	"typedef __u8 u8; typedef __u16 u16; typedef __u32 u32; typedef __u64 u64;\n"
	"typedef __s8 s8; typedef __s16 s16; typedef __s32 s32; typedef __s64 s64;\n"
	"typedef int pid_t;\n"
	"#endif\n"
	"\n"
	"#define PERF_HELPER(type, id, ...) ((type (*)(__VA_ARGS__))BPF_FUNC_##id)\n"
	"#define PERF_DECLARE_HELPER(name, ...) \\\n"
	"	static typeof(PERF_HELPER(__VA_ARGS__)) const name __attribute__((unused)) = \\\n"
	"		PERF_HELPER(__VA_ARGS__)\n"
	"\n"
	"PERF_DECLARE_HELPER(probe_read, long, probe_read, void *, __u32, const void *);\n"
	"PERF_DECLARE_HELPER(probe_read_str, long, probe_read_str, void *, __u32, const void *);\n"
	"PERF_DECLARE_HELPER(perf_event_output, long, perf_event_output,\n"
	"		    void *, void *, __u64, const void *, __u64);\n"
	"\n"
	"/* libbpf's <bpf/bpf_helpers.h> has these too, and may be included first. */\n"
	"#ifndef __BPF_HELPERS__\n"
	"#define SEC(name) __attribute__((used, section(name)))\n"
	"PERF_DECLARE_HELPER(bpf_map_lookup_elem, void *, map_lookup_elem, void *, const void *);\n"
	"PERF_DECLARE_HELPER(bpf_map_update_elem, long, map_update_elem,\n"
	"		    void *, const void *, const void *, __u64);\n"
	"PERF_DECLARE_HELPER(bpf_tail_call, long, tail_call, void *, void *, __u32);\n"
	"#endif\n"
	"\n"
	"/* Each of these stands for the name of a function, after its return type. */\n"
	"#define probe(func, args) SEC(#func \"=\" #func \" \" #args) func\n"
	"#define syscall_enter(call) SEC(\"syscalls:sys_enter_\" #call) syscall_enter_##call\n"
	"#define syscall_exit(call) SEC(\"syscalls:sys_exit_\" #call) syscall_exit_##call\n"
	"\n"
	"#define license(text) SEC(\"license\") char _license[] = #text;\n"
	"\n"
	"#define bpf_map(name, kind, key_type, value_type, slots) \\\n"
	"	struct { \\\n"
	"		int (*type)[BPF_MAP_TYPE_##kind], (*max_entries)[slots]; \\\n"
	"		typeof(key_type) *key; \\\n"
	"		typeof(value_type) *value; \\\n"
	"	} name SEC(\".maps\")\n"
	"#define pid_map(name, value_type) bpf_map(name, HASH, pid_t, value_type, 64)\n"
	"\n"
	"/* A map of this type cannot be loaded. Let it compile, so that perf can say what to do. */\n"
	"struct bpf_map {\n"
	"	__u32 type, key_size, value_size, max_entries, map_flags, inner_map_idx, numa_node;\n"
	"};\n";

int old_header__open(struct old_header *header)
{
	/* clang inherits these. */
	header->text_fd = memfd_create("bpf.h", 0);
	header->overlay_fd = memfd_create("overlay", 0);
	header->is_open = true;

	if (header->text_fd < 0 || header->overlay_fd < 0 ||
	    dprintf(header->text_fd, "%s", header_text) < 0 ||
	    dprintf(header->overlay_fd,
		    "{ version: 0, use-external-names: false, roots: [\n"
		    "  { type: file, name: '" FOLDER "/bpf.h',\n"
		    "    external-contents: '/proc/self/fd/%d' }\n"
		    "] }\n", header->text_fd) < 0)
		return -errno;

	snprintf(header->options, sizeof(header->options),
		 "-idirafter " FOLDER " -ivfsoverlay /proc/self/fd/%d", header->overlay_fd);
	return 0;
}

void old_header__close(struct old_header *header)
{
	if (!header->is_open)
		return;
	if (header->text_fd >= 0)
		close(header->text_fd);
	if (header->overlay_fd >= 0)
		close(header->overlay_fd);
}
