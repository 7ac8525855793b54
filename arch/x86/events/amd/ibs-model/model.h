/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the IBS model share. For the model as its users see it,
 * read Documentation/admin-guide/perf/amd-ibs-model.rst.
 */
#ifndef _X86_EVENTS_AMD_IBS_MODEL_MODEL_H
#define _X86_EVENTS_AMD_IBS_MODEL_MODEL_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <linux/ptrace.h>

#include <asm/amd/ibs.h>
#include <asm/perf_event.h>

#include "msr.h"

/* Zen 4 */
#define IBS_MODEL_CAPS	0xbff

enum ibs_unit_id { IBS_FETCH, IBS_OP, IBS_NR_UNITS };

/* One of the two halves of IBS, on all CPUs together. */
struct ibs_unit {
	const char		*name;
	u32			ctl_msr;
	unsigned long		data_msrs;	/* a bit for each IBS_MSR() */
	u64			enable;
	u64			valid;
	u64			l3_miss_only;
	u64			settings;	/* bits of ctl_msr that only the driver sets */

	atomic64_t		raised;
	atomic64_t		skipped;
	atomic64_t		cycles;
	atomic64_t		pending;
	struct list_head	queue;
};

/* The registers of one tagged fetch or op. */
struct ibs_record {
	struct list_head	node;
	struct ibs_unit		*unit;
	bool			lands_in_kernel;
	u64			msrs[IBS_NR_MSRS];
};

extern struct ibs_unit ibs_units[IBS_NR_UNITS];
extern u32 ibs_model_min_delay_ns;

static inline bool ibs_unit_is_op(const struct ibs_unit *unit)
{
	return unit == &ibs_units[IBS_OP];
}

/* engine.c; call with interrupts off */
bool ibs_unit_enabled(const struct ibs_unit *unit);
u64 ibs_unit_max_count(const struct ibs_unit *unit);
void ibs_model_restart_count(u32 msr);
bool ibs_model_tag(const struct ibs_record *record, struct pt_regs *regs);

/* synth.c */
void ibs_synth_record(struct ibs_record *record, struct pt_regs *regs);

/* replay.c */
bool ibs_replay_active(void);
void ibs_replay_reset(bool active);
int ibs_replay_parse(char *line, struct ibs_record *record);
int ibs_replay_queue(const struct ibs_record *record);
int ibs_replay_play(const struct ibs_record *record);
void ibs_replay_next(struct ibs_unit *unit, struct pt_regs *regs);

/* debugfs.c */
void ibs_model_debugfs_init(u32 *caps);

/* core-pmu.c */
void ibs_model_core_pmu_init(void);

#endif /* _X86_EVENTS_AMD_IBS_MODEL_MODEL_H */
