// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_read_raw_record() and bpf_perf_read_raw_record(), on AMD IBS or its model.
 */
#define _GNU_SOURCE
#include "perf_event_helpers.h"
#include "perf_raw_record.skel.h"
#include "perf_raw_record_fail.skel.h"
#include "perf_raw_record_license.skel.h"

#define GET_SIZE	BPF_F_GET_RAW_RECORD_SIZE
#define NULL_BUF	(-1)	/* in place of a size */
#define UNTOUCHED	0xa5
#define MODEL_CAPS	0xbff

static struct perf_raw_record *skel;
static struct filtered_event filtered;
static struct sample sample;
static int player;

/* What the model plays next. */
static struct ibs_op next_op;
static struct ibs_fetch next_fetch;
static enum ibs_landing next_landing;

static bool open_event(struct perf_event_attr attr, __u32 flags)
{
	next_op = user_load();
	next_fetch = user_fetch();
	next_landing = IN_USER;
	return filtered_open(&filtered, attr, skel->progs.read_once, flags);
}

static void cause_sample(void)
{
	__u32 type = filtered.event.attr.type;

	if (type == PERF_TYPE_SOFTWARE)
		fault_in_user(1);
	else if (player < 0)
		ibs_workload();
	else if (type == ibs_op_attr(0, 0).type)
		play_op(player, next_op, next_landing);
	else
		play_fetch(player, next_fetch, next_landing);
}

/* Have the program make this call on one sample, which is then in @sample. */
static long call(int size, __u32 offset, __u64 flags)
{
	struct perf_raw_record__bss *bss = skel->bss;

	memset(bss->buf, UNTOUCHED, sizeof(bss->buf));
	bss->null_buf = size == NULL_BUF;
	bss->size = size == NULL_BUF ? 0 : size;
	bss->offset = offset;
	bss->flags = flags;
	bss->armed = true;

	event_enable(&filtered.event);
	for (int tries = player < 0 ? 100000 : 1; tries && READ_ONCE(bss->armed); tries--)
		cause_sample();
	event_disable(&filtered.event);

	return ASSERT_TRUE(event_next(&filtered.event, &sample), "sample") ? bss->result : LONG_MIN;
}

static void check_copy(int size, __u32 offset, long want)
{
	if (!ASSERT_EQ(call(size, offset, 0), want, "copied"))
		return;

	if (want)
		ASSERT_OK(memcmp(skel->bss->buf, sample.raw + offset, want), "same as the sample");
	ASSERT_EQ(skel->bss->buf[want], UNTOUCHED, "byte after the copy");
}

static void check_no_copy(int size, __u64 flags, long want, const char *what)
{
	ASSERT_EQ(call(size, 0, flags), want, what);
	ASSERT_EQ(skel->bss->buf[0], UNTOUCHED, what);
}

static void check_with_record(struct perf_event_attr attr, __u32 link_flags)
{
	long size;

	if (!open_event(attr, link_flags))
		return;

	size = call(NULL_BUF, 0, GET_SIZE);
	if (!ASSERT_EQ(size, sample.raw_size, "size") || !ASSERT_GE(size, 28, "size"))
		return;

	check_no_copy(6, GET_SIZE, size, "size comes before a bad buffer size");
	check_no_copy(NULL_BUF, 2, -EINVAL, "unknown flag and no buffer");
	check_no_copy(NULL_BUF, 0, -EINVAL, "no buffer");
	check_copy(0, 0, 0);
	check_copy(4, 0, 4);

	/* Buffers shorter than the record, as long, and longer */
	for (int room = size - 4; room <= size + 4; room += 4) {
		check_no_copy(room, 2, -EINVAL, "unknown flag");
		check_no_copy(room, 1ULL << 32 | GET_SIZE, -EINVAL, "unknown high flag");
		check_no_copy(room, GET_SIZE, size, "size, with a buffer");
		for (int odd = 1; odd < 4; odd++)
			check_no_copy(room + odd, 0, -EINVAL, "not a multiple of 4");
		check_copy(room, 0, room < size ? room : size);
	}

	if (skel->bss->use_kfunc) {
		check_copy(8, 12, 8);
		check_copy(8, 5, 8);
		check_copy(16, size - 6, 6);
		check_copy(8, size, 0);
		check_copy(8, UINT_MAX, 0);
	}
}

static void check_no_record(struct perf_event_attr attr, __u32 link_flags)
{
	if (!open_event(attr, link_flags))
		return;

	/* Every buffer size, up to more than the longest record */
	for (int room = 0; room <= sizeof(skel->bss->buf); room += 4)
		check_no_copy(room, 0, -ENOENT, "copy");

	check_no_copy(NULL_BUF, GET_SIZE, -ENOENT, "size");
	check_no_copy(NULL_BUF, 0, -ENOENT, "no record comes before no buffer");
	check_no_copy(6, 0, -ENOENT, "no record comes before a bad size");
	check_no_copy(8, 2, -EINVAL, "a bad flag comes before no record");
}

static void op_record(__u32 link_flags)
{
	check_with_record(ibs_op_attr(0, PERF_SAMPLE_RAW), link_flags);
}

static void fetch_record(__u32 link_flags)
{
	check_with_record(ibs_fetch_attr(0, PERF_SAMPLE_RAW), link_flags);
}

static void software_event(__u32 link_flags)
{
	check_no_record(page_fault_attr(PERF_SAMPLE_IP), link_flags);
	check_no_record(page_fault_attr(PERF_SAMPLE_RAW), link_flags);
}

/*
 * The second sample has no raw record, but its perf_sample_data reuses the
 * first one's stack slot, and so holds a stale raw pointer.
 */
static void after_a_record(__u32 link_flags)
{
	if (open_event(ibs_op_attr(0, PERF_SAMPLE_RAW), link_flags))
		ASSERT_EQ(call(8, 0, 0), 8, "first event");
	check_no_record(ibs_op_attr(0, PERF_SAMPLE_IP), link_flags);
}

static void scrubbed(__u32 link_flags)
{
	struct perf_event_attr attr = user_only(ibs_op_attr(SWFILT, PERF_SAMPLE_RAW));
	struct ibs_op seen;

	if (!open_event(attr, link_flags))
		return;

	next_op = (struct ibs_op){
		.rip = USER_TEXT, .lin = KERNEL_DATA, .phys = PHYS_ADDR, .target = KERNEL_TEXT,
	};
	next_landing = IN_KERNEL;
	ASSERT_EQ(call(4 + sizeof(seen), 0, 0), 4 + sizeof(seen), "copied");
	ibs_registers(&seen, sizeof(seen), skel->bss->buf, sizeof(skel->bss->buf));
	ASSERT_EQ(seen.rip, USER_TEXT, "rip");
	ASSERT_EQ(seen.lin | seen.phys | seen.target, 0, "stale registers");
	ASSERT_EQ(skel->bss->seen_ip, USER_TEXT, "ip in the context");
	ASSERT_FALSE(is_kernel_address(skel->bss->seen_sp), "kernel stack in the context");

	skel->bss->armed = true;
	event_enable(&filtered.event);
	next_op.data3 = OP_LOAD | OP_LIN_VALID;
	play_op(player, next_op, IN_USER);
	play_op(player, (struct ibs_op){ .rip = KERNEL_TEXT }, IN_USER);
	ASSERT_TRUE(skel->bss->armed, "the program does not see dropped samples");
	ASSERT_EQ(read_counts(filtered.event.fd).dropped, 2, "dropped");

	/* The permission is the opener's, not that of whoever attaches the program. */
	filtered_close(&filtered);
	if (!default_paranoia() ||
	    !ASSERT_OK(event_open_unprivileged(&filtered.event, attr), "open as a user"))
		return;

	filtered.link = link_to_event(skel->progs.read_once, &filtered.event, link_flags);
	next_op = user_load();
	ASSERT_EQ(call(4 + sizeof(seen), 0, 0), 4 + sizeof(seen), "copied");
	ibs_registers(&seen, sizeof(seen), skel->bss->buf, sizeof(skel->bss->buf));
	ASSERT_EQ(seen.lin, USER_DATA, "linear address");
	ASSERT_EQ(seen.phys, 0, "physical address");
}

/* @line is "op" or "fetch", the capability word, and all the registers of the raw record. */
static void replay_line(const char *line, __u32 link_flags)
{
	bool op = !strncmp(line, "op ", 3);
	struct perf_event_attr attr = (op ? ibs_op_attr : ibs_fetch_attr)(0, PERF_SAMPLE_RAW);
	char *at = strchr(line, ' ');
	__u32 caps = strtoul(at, &at, 16);
	__u64 regs[8] = {};
	int nr = 0;

	while (*at == ' ' && nr < ARRAY_SIZE(regs))
		regs[nr++] = strtoull(at, &at, 16);

	/* The maximum count and the options go into config as they are in the register. */
	attr.config = regs[0] & (op ? 0x7f9ffffULL : 0x0a0000000000ffffULL);
	attr.sample_period = 0;
	if (!ASSERT_OK(write_number(IBS_MODEL "caps", caps), "caps") ||
	    !open_event(attr, link_flags))
		return;

	memcpy(&next_op, regs, sizeof(next_op));
	memcpy(&next_fetch, regs, sizeof(next_fetch));
	ASSERT_EQ(call(sizeof(skel->bss->buf), 0, 0), 4 + 8 * nr, line);
	ASSERT_OK(memcmp(skel->bss->buf, &caps, 4), line);
	ASSERT_OK(memcmp(skel->bss->buf + 4, regs, 8 * nr), line);
}

/* IBS_RECORDS can name a file with more lines. */
static void replayed_registers(__u32 link_flags)
{
	static const char * const lines[] = {
		/* Of real hardware, from perf-amd-ibs(1); it shows no branch target. */
		"op bff 2c30006186a ffffffff8204aea7 10002550001 13 31960092 ff110008a5398920 8a5398920 0",
		/* Likewise, from Kim Phillips's patch that made perf report -D decode IBS. */
		"op bff 9e009e8968 56016b2ea73d b0002 2 c60002 7f133c319ce0 270485ce0 0",
		"fetch bff 2170007ffffffff 56016b2ead40 115cedfd40 0",
		/* Made up, for a branch and for records of other lengths. */
		"op bff 123001e0400 401234 2800170003 13 2013c00170081 7ffc1238 89ab238 401300",
		"op 3df 60100 ffffffff81002345 90002 0 60002 ffff888001234560 1234560",
		"fetch bff 2a9f002102000200 7f0012345678 23456678 1c",
		"fetch 1ff 3000500400040 ffffffff81003456 777000",
	};
	const char *path = getenv("IBS_RECORDS");
	FILE *file = path ? fopen(path, "r") : NULL;
	char line[256];

	for (int i = 0; i < ARRAY_SIZE(lines); i++)
		replay_line(lines[i], link_flags);

	if (path && ASSERT_OK_PTR(file, path)) {
		while (fgets(line, sizeof(line), file))
			replay_line(line, link_flags);
		fclose(file);
	}
	write_number(IBS_MODEL "caps", MODEL_CAPS);
}

/* Run a test with the helper and with the kfunc, each attached late and early. */
static void run(const char *what, void (*test)(__u32 link_flags), bool have, const char *reason)
{
	char name[64];

	for (int kfunc = 0; kfunc < 2; kfunc++) {
		snprintf(name, sizeof(name), "%s_%s", kfunc ? "kfunc" : "helper", what);
		if (!start_subtest_if(name, have, reason))
			continue;

		skel->bss->use_kfunc = kfunc;
		test(0);
		test(BPF_F_PERF_EARLY);
		filtered_close(&filtered);
	}
}

void serial_test_perf_raw_record(void)
{
	skel = perf_raw_record__open_and_load();
	if (!ASSERT_OK_PTR(skel, "open_and_load"))
		return;

	player = ibs_replay_begin();
	if (have_ibs_model())
		ASSERT_GE(player, 0, "replay mode");

	run("software_event", software_event, true, NULL);
	run("op_record", op_record, have_ibs(), NO_IBS);
	run("fetch_record", fetch_record, have_ibs(), NO_IBS);
	run("after_a_record", after_a_record, have_ibs(), NO_IBS);
	run("scrubbed", scrubbed, player >= 0, NO_MODEL);
	run("replayed_registers", replayed_registers, player >= 0, NO_MODEL);
	ibs_replay_end(player);
	perf_raw_record__destroy(skel);
}

void test_perf_raw_record_verifier(void)
{
	RUN_TESTS(perf_raw_record_fail);
	RUN_TESTS(perf_raw_record_license);
}
