/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the IBS model share. For the model as its users see it,
 * read Documentation/admin-guide/perf/amd-ibs-model.rst.
 */
#ifndef _X86_EVENTS_AMD_IBS_MODEL_MODEL_H
#define _X86_EVENTS_AMD_IBS_MODEL_MODEL_H

#include <linux/atomic.h>
#include <linux/cleanup.h>
#include <linux/list.h>
#include <linux/ptrace.h>

#include <asm/amd/ibs.h>
#include <asm/perf_event.h>

#include "msr.h"
#include "zen.h"

struct insn;

enum ibs_unit_id { IBS_FETCH, IBS_OP, IBS_NR_UNITS };

/* Fetch sampling or op sampling. The counters and the replay queue cover all CPUs. */
struct ibs_unit {
	const char		*name;
	u32			ctl_msr;
	u32			ctl2_msr;
	unsigned long		data_msrs;	/* a bit for each IBS_MSR() */
	u64			enable;
	u64			valid;
	u64			settings;	/* bits of ctl_msr that only the driver sets */
	u32			min_period;

	atomic64_t		raised;
	atomic64_t		late;
	atomic64_t		skipped;
	atomic64_t		forbidden;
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

/* units.c; the functions need interrupts off */
extern struct ibs_unit ibs_units[IBS_NR_UNITS];
extern u32 ibs_model_zen;

#define IBS_UNITS_END	(ibs_units + IBS_NR_UNITS)

static inline bool ibs_unit_is_op(const struct ibs_unit *unit)
{
	return unit == &ibs_units[IBS_OP];
}

static inline u64 *ibs_register(u32 msr)
{
	return &this_cpu_ptr(&ibs_model_msrs)->val[IBS_MSR(msr)];
}

u32 ibs_model_zen_caps(void);
bool ibs_unit_enabled(const struct ibs_unit *unit);
u64 ibs_unit_max_count(const struct ibs_unit *unit);
void ibs_unit_set_count(const struct ibs_unit *unit, u64 count);
void ibs_unit_load(const struct ibs_record *record);

/* counter.c */
extern u32 ibs_model_min_delay_ns;

void ibs_counter_init(void);
void ibs_counter_restart(struct ibs_unit *unit);
u64 ibs_counter_first_due(int cpu);
void ibs_counter_sample_overdue(struct pt_regs *regs);

/* nmi.c */
DECLARE_PER_CPU(unsigned int, ibs_model_busy);

/*
 * Held while the model changes this CPU's registers, so that an NMI sent by
 * watch.c takes no sample in the middle of the change.
 */
DEFINE_LOCK_GUARD_0(ibs_model,
		    ({ this_cpu_inc(ibs_model_busy); barrier(); }),
		    ({ barrier(); this_cpu_dec(ibs_model_busy); }))

void ibs_nmi_self(void);
bool ibs_model_tag(const struct ibs_record *record, struct pt_regs *regs);

/* watch.c */
extern bool ibs_model_irqs_off;

void ibs_watch_init(void);
void ibs_watch_this_cpu(void);

/* filters.c */
bool ibs_filters_keep(const struct ibs_record *record);

/* synth.c */
bool ibs_decode(struct insn *insn, u8 *code, struct pt_regs *regs);
void ibs_synth_record(struct ibs_record *record, struct pt_regs *regs);

/* skid.c */
extern u8 ibs_model_skid;

void ibs_skid(struct pt_regs *regs);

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
