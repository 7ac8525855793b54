/* SPDX-License-Identifier: GPL-2.0 */
/* State shared by the files that connect the s390 sampling decoder to a perf session. */
#ifndef __PERF_S390_CPUMSF_SESSION_H
#define __PERF_S390_CPUMSF_SESSION_H

#include <linux/types.h>
#include <stdio.h>

#include "util/auxtrace.h"
#include "util/s390-cpumsf/decoder/decoder.h"

struct evsel;
struct hashmap;
struct perf_record_auxtrace;
struct perf_sample;
struct perf_session;

/* The codes of the errors that --itrace=e shows. */
enum {
	S390_CPUMSF_ERR_LOST_BUFFER = 1,
	S390_CPUMSF_ERR_DAMAGE,
};

#define S390_CPUMSF_CHUNK_PAGES	16
#define S390_CPUMSF_PID_SLOTS	256

/* Reads pages, and reads them again when their samples are due. */
struct s390_cpumsf_input {
	int fd;			/* the recording or, for a pipe, the spool */
	u64 nr_slots;		/* pages that the spool has room for */
	u64 *free_slots;
	u64 nr_free_slots;
	u64 released;		/* bytes of the session's mmap dropped by release_map() */
	u8 chunk[S390_CPUMSF_CHUNK_PAGES * CPUMSF_PAGE_SIZE];
};

/* Turns the decoder's items into perf's records. */
struct s390_cpumsf_synth {
	bool samples;
	bool errors;
	u64 skip;
	u64 id;
	u64 period;
	u64 sample_type;
	/* A cache from tid to pid. Incrementing @generation invalidates all slots. */
	u64 generation;
	struct s390_cpumsf_pid {
		u64 generation;
		u32 tid;
		u32 pid;
	} pids[S390_CPUMSF_PID_SLOTS];
};

/* The files that --itrace=d writes. */
struct s390_cpumsf_logs {
	char *dir;
	struct hashmap *files;
};

struct s390_cpumsf {
	struct auxtrace auxtrace;
	struct perf_session *session;
	struct itrace_synth_opts opts;
	struct cpumsf_decoder decoder;
	size_t nr_streams;	/* that the recording may have */
	u64 horizon;		/* all samples before this time are known */
	u64 dump_damaged;
	u64 dump_first_damaged;
	struct s390_cpumsf_synth synth;
	struct s390_cpumsf_logs logs;
	struct s390_cpumsf_input input;
};

void s390_cpumsf_input__init(struct s390_cpumsf *sf);
void s390_cpumsf_input__exit(struct s390_cpumsf *sf);
int s390_cpumsf_input__read(struct s390_cpumsf *sf, const struct perf_record_auxtrace *record);

int s390_cpumsf_synth__init(struct s390_cpumsf *sf, struct evsel *evsel);
int s390_cpumsf_synth__item(struct s390_cpumsf *sf, const struct cpumsf_item *item);
int s390_cpumsf_synth__lost_buffer(struct s390_cpumsf *sf, const struct perf_sample *sample);

int s390_cpumsf_logs__init(struct s390_cpumsf_logs *logs);
void s390_cpumsf_logs__exit(struct s390_cpumsf_logs *logs);
void s390_cpumsf_logs__pages(struct s390_cpumsf_logs *logs, u32 idx, const void *data, size_t size);
void s390_cpumsf_logs__counters(struct s390_cpumsf_logs *logs, const struct perf_sample *sample);

#endif /* __PERF_S390_CPUMSF_SESSION_H */
