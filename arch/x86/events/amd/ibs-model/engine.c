// SPDX-License-Identifier: GPL-2.0
/*
 * The counters and the interrupt of the IBS model. A counter counts nanoseconds,
 * and an hrtimer stands in for its overflow.
 */
#include <linux/hardirq.h>
#include <linux/hrtimer.h>
#include <linux/math64.h>

#include <asm/irq_regs.h>
#include <asm/msr.h>
#include <asm/tsc.h>

#include "model.h"

/* The four lowest bits of a maximum count are not stored. */
#define COUNT_STEP	16

struct ibs_counter {
	struct hrtimer	timer;
	struct ibs_unit	*unit;
	u64		started;
	u64		delay;
};

DEFINE_PER_CPU(struct ibs_model_msrs, ibs_model_msrs);
static DEFINE_PER_CPU(struct ibs_counter, ibs_counters[IBS_NR_UNITS]);
static int (*driver_handler)(unsigned int type, struct pt_regs *regs);
static unsigned int nmi_type;

/* An emulator needs this long between interrupts to get anything else done. */
u32 ibs_model_min_delay_ns = 100 * NSEC_PER_USEC;

struct ibs_unit ibs_units[IBS_NR_UNITS] = {
	[IBS_FETCH] = {
		.name		= "fetch",
		.ctl_msr	= MSR_AMD64_IBSFETCHCTL,
		.data_msrs	= BIT(IBS_MSR(MSR_AMD64_IBSFETCHLINAD)) |
				  BIT(IBS_MSR(MSR_AMD64_IBSFETCHPHYSAD)) |
				  BIT(IBS_MSR(MSR_AMD64_ICIBSEXTDCTL)),
		.enable		= IBS_FETCH_ENABLE,
		.valid		= IBS_FETCH_VAL,
		.l3_miss_only	= IBS_FETCH_L3MISSONLY,
		.settings	= IBS_FETCH_MAX_CNT | IBS_FETCH_ENABLE | IBS_FETCH_RAND_EN |
				  IBS_FETCH_L3MISSONLY,
		.queue		= LIST_HEAD_INIT(ibs_units[IBS_FETCH].queue),
	},
	[IBS_OP] = {
		.name		= "op",
		.ctl_msr	= MSR_AMD64_IBSOPCTL,
		.data_msrs	= GENMASK(IBS_MSR(MSR_AMD64_IBSDCPHYSAD),
					  IBS_MSR(MSR_AMD64_IBSOPRIP)) |
				  BIT(IBS_MSR(MSR_AMD64_IBSBRTARGET)) |
				  BIT(IBS_MSR(MSR_AMD64_IBSOPDATA4)),
		.enable		= IBS_OP_ENABLE,
		.valid		= IBS_OP_VAL,
		.l3_miss_only	= IBS_OP_L3MISSONLY,
		.settings	= IBS_OP_MAX_CNT | IBS_OP_MAX_CNT_EXT_MASK | IBS_OP_ENABLE |
				  IBS_OP_CNT_CTL | IBS_OP_L3MISSONLY,
		.queue		= LIST_HEAD_INIT(ibs_units[IBS_OP].queue),
	},
};

static u64 *ctl_of(const struct ibs_unit *unit)
{
	return &this_cpu_ptr(&ibs_model_msrs)->val[IBS_MSR(unit->ctl_msr)];
}

/* Outside its handler the driver touches only the two control registers. */
static struct ibs_counter *counter_of(u32 ctl_msr)
{
	return this_cpu_ptr(&ibs_counters[ctl_msr == MSR_AMD64_IBSOPCTL ? IBS_OP : IBS_FETCH]);
}

bool ibs_unit_enabled(const struct ibs_unit *unit)
{
	return *ctl_of(unit) & unit->enable;
}

u64 ibs_unit_max_count(const struct ibs_unit *unit)
{
	u64 ctl = *ctl_of(unit);

	if (ibs_unit_is_op(unit))
		return (ctl & IBS_OP_MAX_CNT) * COUNT_STEP + (ctl & IBS_OP_MAX_CNT_EXT_MASK);

	return (ctl & IBS_FETCH_MAX_CNT) * COUNT_STEP;
}

/* With nothing to replay the count stands still, and each period is a whole one. */
static bool is_idle(const struct ibs_unit *unit)
{
	return ibs_replay_active() && !atomic64_read(&unit->pending);
}

static u64 with_count(const struct ibs_unit *unit, u64 ctl, u64 count)
{
	union ibs_fetch_ctl fetch = { .val = ctl };
	union ibs_op_ctl op = { .val = ctl };

	fetch.fetch_cnt = count / COUNT_STEP;
	op.opcurcnt = count;
	return ibs_unit_is_op(unit) ? op.val : fetch.val;
}

/* The driver is about to read a control register, to learn how far the count got. */
void ibs_model_update_count(u32 msr)
{
	struct ibs_counter *counter = counter_of(msr);
	struct ibs_unit *unit = counter->unit;
	u64 max = ibs_unit_max_count(unit), count = 0;

	if (!ibs_unit_enabled(unit))
		return;

	if (max && !is_idle(unit)) {
		count = mul_u64_u64_div_u64(min(ktime_get_ns() - counter->started, counter->delay),
					    max, counter->delay);
		count = min(count, max - COUNT_STEP);
	}
	*ctl_of(unit) = with_count(unit, *ctl_of(unit), count);
}

/* The driver has written a control register. */
void ibs_model_restart_count(u32 msr)
{
	struct ibs_counter *counter = counter_of(msr);
	struct ibs_unit *unit = counter->unit;

	if (!ibs_unit_enabled(unit)) {
		hrtimer_try_to_cancel(&counter->timer);
		return;
	}

	if (is_idle(unit))
		counter->delay = NSEC_PER_MSEC;
	else
		counter->delay = max3(ibs_unit_max_count(unit), (u64)COUNT_STEP,
				      (u64)READ_ONCE(ibs_model_min_delay_ns));

	counter->started = ktime_get_ns();
	hrtimer_start(&counter->timer, ns_to_ktime(counter->delay), HRTIMER_MODE_REL_PINNED_HARD);
}

/* The driver writes a control register, outside its handler. */
void ibs_model_write_control(u32 msr, u64 val)
{
	const struct ibs_unit *unit = counter_of(msr)->unit;

	/* An NMI just before this write would have given the old sample to a new event. */
	WARN_ON_ONCE((val & unit->enable) && (*ctl_of(unit) & unit->valid));

	*ctl_of(unit) = val;
	ibs_model_restart_count(msr);
}

static bool missed_l3(const struct ibs_record *record)
{
	union ibs_fetch_ctl fetch = { .val = record->msrs[IBS_MSR(MSR_AMD64_IBSFETCHCTL)] };
	union ibs_op_data2 data2 = { .val = record->msrs[IBS_MSR(MSR_AMD64_IBSOPDATA2)] };
	union ibs_op_data3 data3 = { .val = record->msrs[IBS_MSR(MSR_AMD64_IBSOPDATA3)] };

	if (!ibs_unit_is_op(record->unit))
		return fetch.fetch_l3_miss;

	return (data3.ld_op || data3.st_op) && data3.dc_miss && data3.l2_miss &&
	       (data2.data_src_hi || data2.data_src_lo > IBS_DATA_SRC_EXT_LOC_CACHE);
}

static void load_registers(struct ibs_model_msrs *msrs, const struct ibs_record *record)
{
	const struct ibs_unit *unit = record->unit;
	u64 ctl = record->msrs[IBS_MSR(unit->ctl_msr)];
	unsigned int i;

	ctl = (ctl & ~unit->settings) | (*ctl_of(unit) & unit->settings) | unit->valid;
	if (!ibs_unit_is_op(unit))
		ctl = with_count(unit, ctl, ibs_unit_max_count(unit));
	*ctl_of(unit) = ctl;

	for_each_set_bit(i, &unit->data_msrs, IBS_NR_MSRS)
		msrs->val[i] = record->msrs[i];

	memset(msrs->was_read, 0, sizeof(msrs->was_read));
}

/* As an NMI, so that perf and BPF take the paths that they take on hardware. */
static void call_driver(struct ibs_model_msrs *msrs, struct ibs_unit *unit, struct pt_regs *regs)
{
	u64 before, start, end;

	msrs->in_handler = true;
	nmi_enter();
	before = rdtsc_ordered();
	start = rdtsc_ordered();
	driver_handler(nmi_type, regs);
	end = rdtsc_ordered();
	nmi_exit();
	msrs->in_handler = false;

	atomic64_add((end - start) - (start - before), &unit->cycles);
	atomic64_inc(&unit->raised);
}

/**
 * ibs_model_tag - let an enabled counter of this CPU overflow on a fetch or an op
 * @record: the registers to show
 * @regs: where the interrupt lands
 *
 * Return: false if the driver had no use for @record, because its period is
 * longer than the counter and is not over yet.
 */
bool ibs_model_tag(const struct ibs_record *record, struct pt_regs *regs)
{
	struct ibs_model_msrs *msrs = this_cpu_ptr(&ibs_model_msrs);
	struct ibs_unit *unit = record->unit;
	unsigned int i;

	if ((*ctl_of(unit) & unit->l3_miss_only) && !missed_l3(record)) {
		atomic64_inc(&unit->skipped);
		return true;
	}

	load_registers(msrs, record);
	call_driver(msrs, unit, regs);

	for_each_set_bit(i, &unit->data_msrs, IBS_NR_MSRS) {
		if (msrs->was_read[i])
			return true;
	}
	return false;
}

static void tag_interrupted_instruction(struct ibs_unit *unit, struct pt_regs *regs)
{
	struct ibs_record record = { .unit = unit };

	/* Like the hardware, leave old values in the registers that do not apply. */
	memcpy(record.msrs, this_cpu_ptr(&ibs_model_msrs)->val, sizeof(record.msrs));
	ibs_synth_record(&record, regs);
	ibs_model_tag(&record, regs);
}

static enum hrtimer_restart counter_overflow(struct hrtimer *timer)
{
	struct ibs_unit *unit = container_of(timer, struct ibs_counter, timer)->unit;
	struct pt_regs *regs = get_irq_regs();

	if (regs && ibs_unit_enabled(unit)) {
		if (ibs_replay_active())
			ibs_replay_next(unit, regs);
		else
			tag_interrupted_instruction(unit, regs);
	}

	ibs_model_restart_count(unit->ctl_msr);
	return HRTIMER_NORESTART;
}

int __init ibs_model_connect(unsigned int type, int (*handler)(unsigned int, struct pt_regs *))
{
	nmi_type = type;
	driver_handler = handler;
	return 0;
}

/* @caps is the driver's copy of the capabilities, which the model fills in. */
void __init ibs_model_init(u32 *caps)
{
	int cpu, id;

	for_each_possible_cpu(cpu) {
		for (id = 0; id < IBS_NR_UNITS; id++) {
			struct ibs_counter *counter = per_cpu_ptr(&ibs_counters[id], cpu);

			hrtimer_setup(&counter->timer, counter_overflow, CLOCK_MONOTONIC,
				      HRTIMER_MODE_REL_PINNED_HARD);
			counter->unit = &ibs_units[id];
		}
	}

	*caps = IBS_MODEL_CAPS;
	ibs_model_debugfs_init(caps);
	ibs_model_core_pmu_init();
	pr_info("perf: AMD IBS is a software model; its samples are made up\n");
}
