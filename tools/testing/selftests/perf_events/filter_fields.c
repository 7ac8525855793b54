// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample filter loads is what the sample records.
 *
 * One page fault is repeated. It is recorded first, and must then be kept by a
 * filter that asks for the recorded value, and dropped by one that asks for another.
 */
#define _GNU_SOURCE
#include <link.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

#include "../kselftest_harness.h"
#include "filter_helpers.h"

#define ALL_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | \
			 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION | \
			 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | \
			 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

/* The program counter's bit, and another that is the same at each of the faults. */
#ifdef __x86_64__
#define REG_PC		8
#define REG_OTHER	10	/* CS */
#elif defined(__aarch64__)
#define REG_PC		32
#define REG_OTHER	30	/* LR */
#elif defined(__s390x__)
#define REG_PC		33
#define REG_OTHER	14
#define IN_PAGE		0	/* it reports only the page of a fault */
#endif

#ifndef IN_PAGE
#define IN_PAGE		5
#endif

FIXTURE(field) {
	struct event event;
	struct sample sample;
	volatile char *page;
};

#define field_fixture FIXTURE_DATA(field)

/* Write to a page that is there but read-only, so that it has a physical address. */
__attribute__((noinline))
static bool keeps_fault(field_fixture *self)
{
	bool kept;

	madvise((void *)self->page, getpagesize(), MADV_DONTNEED);
	(void)self->page[0];
	event_enable(&self->event);
	self->page[IN_PAGE] = 1;
	event_disable(&self->event);

	/* The task may have faulted elsewhere too. */
	do
		kept = event_next(&self->event, &self->sample);
	while (kept && self->sample.addr != (unsigned long)&self->page[IN_PAGE]);
	return kept;
}

FIXTURE_SETUP(field)
{
	struct perf_event_attr attr = user_fault_attr(ALL_FIELDS);

	if (!have_filters())
		SKIP(return, NO_FILTERS);
#ifdef REG_PC
	attr.sample_regs_intr = 1ULL << REG_PC | 1ULL << REG_OTHER;
#else
	attr.sample_regs_intr = 1;
#endif
	attr.sample_regs_user = attr.sample_regs_intr;
	self->page = fresh_pages(1);
	ASSERT_GE(stay_on_this_cpu(), 0);
	ASSERT_EQ(event_open(&self->event, attr, -1, 16), 0);
	ASSERT_TRUE(keeps_fault(self));
	ASSERT_TRUE(self->sample.well_formed);
}

FIXTURE_TEARDOWN(field)
{
	event_close(&self->event);
}

/* This leaves the fault's sample in self->sample. */
static void expect_bytes(struct __test_metadata *_metadata, field_fixture *self, __u32 offset,
			 const void *value, size_t size)
{
	char wanted[256];

	memcpy(wanted, value, size);
	wanted[size - 1] ^= 1;
	ASSERT_EQ(keep_if_equal(self->event.fd, offset, wanted, size), 0);
	EXPECT_FALSE(keeps_fault(self))
		TH_LOG("offset %#x", offset);

	wanted[size - 1] ^= 1;
	ASSERT_EQ(keep_if_equal(self->event.fd, offset, wanted, size), 0);
	ASSERT_TRUE(keeps_fault(self))
		TH_LOG("offset %#x", offset);
}

#define EXPECT_AT(offset, type, ...) \
	expect_bytes(_metadata, self, offset, &(type) { __VA_ARGS__ }, sizeof(type))
#define EXPECT_FIELD(member, value) \
	EXPECT_AT(AT(member), typeof(((struct perf_filter_data *)0)->member), value)

TEST_F(field, before_the_sample_is_prepared)
{
	const struct sample *s = &self->sample;

	EXPECT_FIELD(missing, 0);
	EXPECT_FIELD(misc, s->misc);
	EXPECT_FIELD(ip, s->ip);
	EXPECT_FIELD(addr, s->addr);
	EXPECT_AT(AT(pid), __u64, s->tid);
	EXPECT_AT(AT(cpu), __u32, s->cpu);
	EXPECT_FIELD(raw_size, s->raw_size);
	EXPECT_FIELD(period, s->period);
	EXPECT_FIELD(weight, s->weight);
	EXPECT_FIELD(data_src, s->data_src);
	EXPECT_FIELD(transaction, s->transaction);
	EXPECT_FIELD(cgroup, s->cgroup);
	EXPECT_FIELD(id, s->id);
	EXPECT_FIELD(stream_id, s->stream_id);
}

TEST_F(field, after_it_is_prepared)
{
	const struct sample *s = &self->sample;

	EXPECT_FIELD(phys_addr, s->phys_addr);
	EXPECT_FIELD(data_page_size, s->data_page_size);
	EXPECT_FIELD(code_page_size, s->code_page_size);
	EXPECT_TRUE(s->well_formed);
}

TEST_F(field, time)
{
	__u64 start = self->sample.time;
	int kept = 0;

	/* The time of the filter is that of the sample, to the last bits that any clock has. */
	ASSERT_EQ(attach(self->event.fd, LOAD(LOW(AT(time))),
			 BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, 7), IF(BPF_JGE, 3), KEEP, DROP), 0);
	for (int i = 0; i < 200; i++) {
		if (!keeps_fault(self))
			continue;
		kept++;
		ASSERT_GE((__u32)self->sample.time % 7, 3);
	}
	EXPECT_GT(kept, 0);
	EXPECT_LT(kept, 200);

	ASSERT_EQ(attach(self->event.fd, LOAD(HIGH(AT(time))),
			 BPF_STMT(BPF_ALU | BPF_SUB | BPF_K, start >> 32),
			 IF(BPF_JGT, 200), DROP, KEEP), 0);
	EXPECT_TRUE(keeps_fault(self));
}

TEST_F(field, registers)
{
#ifdef REG_PC
	const struct sample *s = &self->sample;
	int pc = REG_PC > REG_OTHER;

	EXPECT_EQ(s->regs_intr[pc], s->ip);
	EXPECT_AT(PERF_FILTER_REGS_INTR + 8 * REG_PC, __u64, s->regs_intr[pc]);
	EXPECT_AT(PERF_FILTER_REGS_INTR + 8 * REG_OTHER, __u64, s->regs_intr[!pc]);
	EXPECT_AT(PERF_FILTER_REGS_USER + 8 * REG_PC, __u64, s->regs_user[pc]);
	EXPECT_AT(PERF_FILTER_REGS_USER + 8 * REG_OTHER, __u64, s->regs_user[!pc]);
#else
	SKIP(return, "the registers of this architecture are not known");
#endif
}

TEST_F(field, ids_and_name)
{
	static const char name[16] = "ab";

	ASSERT_EQ(prctl(PR_SET_NAME, "a much longer name"), 0);
	ASSERT_EQ(prctl(PR_SET_NAME, name), 0);
	expect_bytes(_metadata, self, AT(comm), name, sizeof(name));

	ASSERT_EQ(setresgid(12, 0, 0) | setresuid(34, 0, 0), 0);
	EXPECT_FIELD(gid, 12);
	EXPECT_FIELD(uid, 34);
}

TEST_F(field, ancestors)
{
	char folder[] = NEW_CGROUP;

	if (!enter_new_cgroup(folder))
		SKIP(return, NO_CGROUPS);

	EXPECT_TRUE(keeps_fault(self));
	EXPECT_NE(self->sample.cgroup, 1);
	EXPECT_FIELD(cgroup, self->sample.cgroup);
	expect_bytes(_metadata, self, PERF_FILTER_CGROUPS, (__u64[]){ 1, self->sample.cgroup, 0 },
		     3 * sizeof(__u64));
	EXPECT_TRUE(leave_cgroup(folder));
}

static struct perf_filter_file file_of(int fd)
{
	struct stat st = {};

	fstat(fd, &st);
	return (struct perf_filter_file){
		st.st_ino, st.st_size, st.st_ctim.tv_sec, st.st_ctim.tv_nsec,
	};
}

static __u64 code_start, code_offset;

/* The first object is the program, and its first executable segment has all its code. */
static int find_code(struct dl_phdr_info *info, size_t size, void *unused)
{
	int i = 0;

	while (info->dlpi_phdr[i].p_type != PT_LOAD || !(info->dlpi_phdr[i].p_flags & PF_X))
		i++;
	code_offset = info->dlpi_phdr[i].p_offset;
	code_start = info->dlpi_phdr[i].p_vaddr + info->dlpi_addr;
	return 1;
}

TEST_F(field, the_file_at_ip)
{
	struct perf_filter_mapping map = { file_of(open("/proc/self/exe", O_RDONLY)) };
	char path[4096] = {}, name[128] = {};

	dl_iterate_phdr(find_code, NULL);
	map.offset = self->sample.ip - code_start + code_offset;
	ASSERT_GT(readlink("/proc/self/exe", path, sizeof(path) - 1), 0);
	strcpy(name, strrchr(path, '/') + 1);

	expect_bytes(_metadata, self, AT(ip_map), &map, sizeof(map));
	expect_bytes(_metadata, self, AT(ip_name), name, sizeof(name));
	expect_bytes(_metadata, self, AT(exe), &map.file, sizeof(map.file));
	EXPECT_FIELD(start_code, code_start);
}

__attribute__((noinline))
static void touch(volatile char *page)
{
	*page = 1;
}

/* Run touch() from a copy of this program at @fd. Returns whether its mapping was missing. */
static bool misses_copy(int fd, bool loads_name)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_IP | PERF_SAMPLE_ADDR);
	int event = open_attr(&attr, 0, -1, -1), exe = open("/proc/self/exe", O_RDONLY);
	size_t size = file_of(exe).size;
	char *page = fresh_pages(1), *copy;
	void (*function)(volatile char *page);

	if (!file_of(fd).size)
		sendfile(fd, exe, NULL, size);
	copy = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	attach(event, LOAD(LOW(AT(addr))), UNLESS((unsigned long)page), KEEP,
	       LOAD(loads_name ? AT(ip_name) : AT(ip_map)), LOAD(LOW(AT(ip_map.missing))),
	       IF(BPF_JEQ, 1), DROP, KEEP);
	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	function = (void *)(copy + ((unsigned long)touch - code_start + code_offset));
	function(page);
	return read_counts(event).dropped;
}

TEST_F(field, a_file_whose_name_is_not_known)
{
	int nameless = memfd_create("copy", 0);
	char name[129] = {};

	dl_iterate_phdr(find_code, NULL);
	EXPECT_FALSE(misses_copy(nameless, false));
	EXPECT_TRUE(misses_copy(nameless, true));

	ASSERT_EQ(unshare(CLONE_NEWNS) | mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), 0);
	ASSERT_EQ(mount("none", "/tmp", "tmpfs", 0, NULL) ?: chdir("/tmp"), 0);
	memset(name, 'a', sizeof(name) - 1);
	EXPECT_TRUE(misses_copy(open(name, O_RDWR | O_CREAT, 0700), true));
	EXPECT_FALSE(misses_copy(open(name + 1, O_RDWR | O_CREAT, 0700), true));

	ASSERT_EQ(mount(name + 1, name, NULL, MS_BIND, NULL), 0);
	EXPECT_TRUE(misses_copy(open(name, O_RDONLY), true));
}

TEST_F(field, the_file_at_addr)
{
	int fd = memfd_create("data", 0), size = getpagesize();
	struct perf_filter_mapping map = {};

	expect_bytes(_metadata, self, AT(addr_map), &map, sizeof(map));

	/* Twice at one address, so that nothing of the first mapping may be remembered. */
	for (int page = 1; page <= 2; page++) {
		ASSERT_EQ(ftruncate(fd, (page + 1) * size), 0);
		ASSERT_NE(mmap((void *)self->page, size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_FIXED, fd, page * size), MAP_FAILED);
		map = (struct perf_filter_mapping){ file_of(fd), page * size + IN_PAGE };
		expect_bytes(_metadata, self, AT(addr_map), &map, sizeof(map));
	}
}

/* Whether a fault in kernel mode has 0 at @offset, and just these @flags at @missing. */
static bool lacks_in_kernel(__u32 offset, __u32 missing, __u32 flags)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_IP | PERF_SAMPLE_RAW);
	int fd;

	attr.exclude_user = 1;
	attr.disabled = 0;
	fd = open_attr(&attr, 0, -1, -1);
	attach(fd, LOAD(offset), UNLESS(0), KEEP, LOAD(missing), UNLESS(flags), KEEP, DROP);
	fault_in_kernel(1000);
	return read_counts(fd).dropped >= 1000;
}

TEST_F(field, what_is_missing_reads_as_zero)
{
	EXPECT_TRUE(lacks_in_kernel(LOW(AT(ip_map.file.ino)), LOW(AT(ip_map.missing)), 1));
	EXPECT_TRUE(lacks_in_kernel(AT(ip_name), LOW(AT(ip_map.missing)), 1));
	EXPECT_TRUE(lacks_in_kernel(PERF_FILTER_RAW, AT(missing), PERF_FILTER_NO_RAW));
	EXPECT_FALSE(lacks_in_kernel(LOW(AT(ip)), AT(missing), 0));
}

TEST_F(field, the_idle_task_lacks_all_that_a_program_has)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_TID | PERF_SAMPLE_ADDR |
						      PERF_SAMPLE_REGS_USER);
	const __u32 flags = PERF_FILTER_NO_COMM | PERF_FILTER_NO_EXE | PERF_FILTER_NO_REGS_USER;
	int fd;

	attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr.sample_regs_user = 1;
	attr.disabled = 0;
	fd = open_attr(&attr, -1, sched_getcpu(), -1);
	ASSERT_EQ(attach(fd, LOAD(AT(comm)), UNLESS(0), KEEP,
			 LOAD(LOW(AT(exe.ino))), UNLESS(0), KEEP,
			 LOAD(LOW(PERF_FILTER_REGS_USER)), UNLESS(0), KEEP,
			 LOAD(LOW(AT(addr_map.missing))), UNLESS(1), KEEP,
			 LOAD(AT(missing)), UNLESS(flags), KEEP, DROP), 0);
	for (int i = 0; i < 1000 && !read_counts(fd).dropped; i++)
		usleep(10000);
	EXPECT_GT(read_counts(fd).dropped, 0);
}

/* Before it has loaded from a mapping, and after. */
TEST_F(field, any_value_but_zero_keeps_the_sample)
{
	for (__u32 value = -2; value != 2; value++) {
		ASSERT_EQ(attach(self->event.fd, BPF_STMT(BPF_RET | BPF_K, value),
				 LOAD(AT(ip_map)), DROP), 0);
		EXPECT_EQ(keeps_fault(self), value != 0);
		ASSERT_EQ(attach(self->event.fd, LOAD(AT(ip_map)),
				 BPF_STMT(BPF_RET | BPF_K, value)), 0);
		EXPECT_EQ(keeps_fault(self), value != 0);
		ASSERT_EQ(attach(self->event.fd, BPF_STMT(BPF_RET | BPF_K, value)), 0);
		EXPECT_EQ(keeps_fault(self), value != 0);
	}
}

TEST_F(field, the_size_of_the_data)
{
	ASSERT_EQ(attach(self->event.fd, BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
			 IF(BPF_JEQ, sizeof(struct perf_filter_data)), KEEP, DROP), 0);
	EXPECT_TRUE(keeps_fault(self));
	ASSERT_EQ(attach(self->event.fd, BPF_STMT(BPF_LDX | BPF_W | BPF_LEN, 0),
			 BPF_STMT(BPF_MISC | BPF_TXA, 0),
			 IF(BPF_JEQ, sizeof(struct perf_filter_data)), KEEP, DROP), 0);
	EXPECT_TRUE(keeps_fault(self));
}

TEST_HARNESS_MAIN
