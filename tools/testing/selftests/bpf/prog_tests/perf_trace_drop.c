// SPDX-License-Identifier: GPL-2.0
/*
 * Hits that a program on a trace event rejects count in PERF_FORMAT_DROPPED.
 */
#define _GNU_SOURCE
#include <sys/prctl.h>
#include <sys/wait.h>

#include "perf_event_helpers.h"
#include "perf_trace_drop.skel.h"

#define PMUS		"/sys/bus/event_source/devices/"
#define EVENTS		"/sys/kernel/tracing/events/"
#define HITS		20
#define KEPT		(HITS / 4)
#define RETURN_PROBE	1

#if defined(__x86_64__)
#define GETPPID		"__x64_sys_getppid"
#elif defined(__aarch64__)
#define GETPPID		"__arm64_sys_getppid"
#elif defined(__s390x__)
#define GETPPID		"__s390x_sys_getppid"
#else
#define GETPPID		"sys_getppid"
#endif

static struct perf_trace_drop *skel;
static struct filtered_event filtered;
static struct event bystander;

/* One hit of each of the trace events below. */
static noinline void hit(void)
{
	char name[16];

	syscall(__NR_getppid);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, name);
}

static void check_counts(struct event *event, bool listens, const char *what)
{
	ASSERT_EQ(event_drain(event), listens ? KEPT : 0, what);
	ASSERT_EQ(read_counts(event->fd).dropped, listens ? HITS - KEPT : 0, what);
}

static void hit_and_check(bool listens, const char *what)
{
	skel->bss->hits = 0;
	event_enable(&filtered.event);
	for (int i = 0; i < HITS; i++)
		hit();
	event_disable(&filtered.event);

	ASSERT_EQ(skel->bss->hits, HITS, what);
	check_counts(&filtered.event, listens, what);
}

static struct bpf_program *program_for(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return skel->progs.on_tracepoint;
	return skel->progs.on_probe;
}

static void check_event(struct perf_event_attr attr, const char *filter, bool listens)
{
	if (!filtered_open(&filtered, attr, program_for(&attr), 0))
		return;

	if (!filter ||
	    ASSERT_OK(ioctl(filtered.event.fd, PERF_EVENT_IOC_SET_FILTER, filter), filter))
		hit_and_check(listens, filter ?: "no filter");
}

/* The program's verdict also applies to other enabled events on the same tracepoint. */
static void check_bystander(struct perf_event_attr attr)
{
	if (!ASSERT_OK(event_open(&bystander, attr, -1, 4), "bystander"))
		return;

	check_event(attr, NULL, true);
	check_counts(&bystander, false, "disabled bystander");
	event_enable(&bystander);
	check_event(attr, NULL, true);
	check_counts(&bystander, true, "enabled bystander");
	event_close(&bystander);
}

/* Freeing the child's copy of the event must not detach the program. */
static void check_child_exit(struct perf_event_attr attr)
{
	pid_t child;

	/*
	 * If all of our events were inherited, the scheduler could swap the two tasks'
	 * contexts, and the child would exit with the original instead of the copy.
	 */
	if (!ASSERT_OK(event_open(&bystander, attr, -1, 4), "not inherited"))
		return;

	attr.inherit = 1;
	if (!filtered_open(&filtered, attr, program_for(&attr), 0))
		goto out;

	child = fork();
	if (!child)
		_exit(0);
	if (ASSERT_GT(child, 0, "fork") && ASSERT_EQ(waitpid(child, NULL, 0), child, "waitpid"))
		hit_and_check(true, "after a child's exit");
out:
	event_close(&bystander);
}

static void run(const char *name, struct perf_event_attr attr, bool in_user_mode)
{
	if (!test__start_subtest(name))
		return;

	if (attr.type == PERF_TYPE_TRACEPOINT) {
		check_bystander(attr);
		check_child_exit(attr);
	} else {
		check_event(attr, NULL, true);
	}

	check_event(attr, "common_pid != 0", true);
	check_event(attr, "common_pid == 0", false);
	attr.exclude_kernel = 1;
	check_event(attr, NULL, in_user_mode);

	close(filtered.link);
	filtered.link = link_to_event(program_for(&attr), &filtered.event, BPF_F_PERF_EARLY);
	ASSERT_EQ(filtered.link, -EINVAL, "early");
	filtered_close(&filtered);
}

static struct perf_event_attr trace_attr(__u32 type, __u64 config, const char *name, __u64 offset)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_IP);

	attr.type = type;
	attr.config = config;
	attr.config1 = (unsigned long)name;
	attr.config2 = offset;
	return attr;
}

static struct perf_event_attr tracepoint(const char *id_file)
{
	return trace_attr(PERF_TYPE_TRACEPOINT, read_number(id_file), NULL, 0);
}

void serial_test_perf_trace_drop(void)
{
	__u32 kprobe = read_number(PMUS "kprobe/type"), uprobe = read_number(PMUS "uprobe/type");
	ssize_t offset = get_uprobe_offset(hit);

	skel = perf_trace_drop__open_and_load();
	if (!ASSERT_OK_PTR(skel, "open_and_load"))
		return;

	skel->bss->tid = syscall(__NR_gettid);
	run("kprobe", trace_attr(kprobe, 0, GETPPID, 0), false);
	run("kretprobe", trace_attr(kprobe, RETURN_PROBE, GETPPID, 0), false);
	run("uprobe", trace_attr(uprobe, 0, "/proc/self/exe", offset), true);
	run("uretprobe", trace_attr(uprobe, RETURN_PROBE, "/proc/self/exe", offset), true);
	run("tracepoint", tracepoint(EVENTS "task/task_rename/id"), false);
	run("sys_enter", tracepoint(EVENTS "syscalls/sys_enter_getppid/id"), true);
	run("sys_exit", tracepoint(EVENTS "syscalls/sys_exit_getppid/id"), true);
	perf_trace_drop__destroy(skel);
}
