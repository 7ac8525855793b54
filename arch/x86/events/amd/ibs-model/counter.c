// SPDX-License-Identifier: GPL-2.0
/*
 * The counters of the IBS model. A counter counts nanoseconds, and an hrtimer
 * stands in for its overflow.
 */
#include <linux/hardirq.h>
#include <linux/hrtimer.h>
#include <linux/math64.h>
#include <linux/timekeeping.h>

#include <asm/irq_regs.h>

#include "model.h"

#define NEVER	U64_MAX

struct ibs_counter {
	struct hrtimer	timer;
	struct ibs_unit	*unit;
	u64		started;
	u64		due;	/* when the period ends, or NEVER; other CPUs read it */
};

static DEFINE_PER_CPU(struct ibs_counter, ibs_counters[IBS_NR_UNITS]);

/* An emulator needs this long between interrupts to get anything else done. */
u32 ibs_model_min_delay_ns = 100 * NSEC_PER_USEC;

static struct ibs_counter *counter_of(const struct ibs_unit *unit)
{
	return this_cpu_ptr(&ibs_counters[unit - ibs_units]);
}

/* @msr is a control register: outside its NMI handler the driver touches no others. */
static struct ibs_unit *unit_of(u32 msr)
{
	return &ibs_units[msr == MSR_AMD64_IBSOPCTL || msr == MSR_OP_CTL2 ? IBS_OP : IBS_FETCH];
}

/*
 * In replay mode with an empty queue the counter does not advance. The event's
 * count then grows only by whole periods, one for each replayed record.
 */
static bool is_idle(const struct ibs_unit *unit)
{
	return ibs_replay_active() && !atomic64_read(&unit->pending);
}

static bool has_overflowed(const struct ibs_unit *unit)
{
	return ibs_unit_enabled(unit) && ktime_get_mono_fast_ns() >= counter_of(unit)->due;
}

u64 ibs_counter_first_due(int cpu)
{
	u64 fetch = READ_ONCE(per_cpu(ibs_counters[IBS_FETCH], cpu).due);
	u64 op = READ_ONCE(per_cpu(ibs_counters[IBS_OP], cpu).due);

	return min(fetch, op);
}

/* Work out when the new period ends. This does not touch the hrtimer, so it is NMI-safe. */
static void begin_period(struct ibs_unit *unit)
{
	struct ibs_counter *counter = counter_of(unit);
	u64 count = ibs_unit_max_count(unit), delay;

	if (!ibs_unit_enabled(unit)) {
		WRITE_ONCE(counter->due, NEVER);
		return;
	}

	if (count < READ_ONCE(unit->min_period)) {
		atomic64_inc(&unit->forbidden);
		WARN_ONCE(1, "ibs_model: the %s unit is enabled with the forbidden period %#llx\n",
			  unit->name, count);
	}

	delay = READ_ONCE(ibs_model_min_delay_ns) ?: 1;
	delay = is_idle(unit) ? NSEC_PER_MSEC : max(count, delay);
	counter->started = ktime_get_mono_fast_ns();
	WRITE_ONCE(counter->due, counter->started + delay);
}

static void set_timer(struct ibs_counter *counter)
{
	if (counter->due == NEVER) {
		hrtimer_try_to_cancel(&counter->timer);
		return;
	}

	hrtimer_start(&counter->timer, ns_to_ktime(counter->due), HRTIMER_MODE_ABS_PINNED_HARD);
	ibs_watch_this_cpu();
}

/* The driver has written a control register. */
void ibs_counter_restart(struct ibs_unit *unit)
{
	begin_period(unit);
	set_timer(counter_of(unit));
}

/* Put the elapsed part of the period into the current count field of the control register. */
static void store_count(const struct ibs_unit *unit)
{
	struct ibs_counter *counter = counter_of(unit);
	u64 max = ibs_unit_max_count(unit), count = 0;

	if (!ibs_unit_enabled(unit))
		return;

	/* A full count would be an overflow, which only the interrupt reports. */
	if (max && !is_idle(unit)) {
		count = min(ktime_get_mono_fast_ns(), counter->due) - counter->started;
		count = mul_u64_u64_div_u64(count, max, counter->due - counter->started);
		count = min(count, round_down(max - 1, 16));
	}
	ibs_unit_set_count(unit, count);
}

/* The driver is about to read a control register, outside its handler. */
void ibs_model_update_count(u32 msr)
{
	const struct ibs_unit *unit = unit_of(msr);

	/*
	 * The period has ended, but the hrtimer cannot run because the driver
	 * has interrupts off. Hardware would have raised its NMI by now, so
	 * raise it here.
	 */
	if (READ_ONCE(ibs_model_irqs_off) && !ibs_replay_active() && !in_nmi() &&
	    has_overflowed(unit))
		ibs_nmi_self();

	guard(ibs_model)();
	store_count(unit);
}

/* The driver writes a control register, outside its handler. */
void ibs_model_write_control(u32 msr, u64 val)
{
	struct ibs_unit *unit = unit_of(msr);

	guard(ibs_model)();

	if (msr == unit->ctl2_msr) {
		/* Disabling a unit here keeps its count for the driver to read. */
		store_count(unit);
	} else if (!(*ibs_register(unit->ctl2_msr) & CTL2_DISABLE)) {
		/*
		 * The driver must not enable a unit that still holds a valid
		 * sample: an NMI just before this write would give that old sample
		 * to the new event.
		 */
		WARN_ON_ONCE((val & unit->enable) && (*ibs_register(msr) & unit->valid));
	}

	*ibs_register(msr) = val;
	ibs_counter_restart(unit);
}

static void tag_interrupted_instruction(struct ibs_unit *unit, struct pt_regs *regs)
{
	struct ibs_record record = { .unit = unit };
	struct pt_regs landing = *regs;

	/* Like the hardware, leave old values in the registers that do not apply. */
	memcpy(record.msrs, this_cpu_ptr(&ibs_model_msrs)->val, sizeof(record.msrs));
	ibs_synth_record(&record, regs);
	ibs_skid(&landing);
	ibs_model_tag(&record, &landing);
}

/*
 * Called from an NMI that hit code with interrupts off, where the hrtimers
 * cannot run. Sample each unit whose period has ended. When its hrtimer does
 * run, it finds that a new period has begun and only rearms itself.
 */
void ibs_counter_sample_overdue(struct pt_regs *regs)
{
	if (ibs_replay_active())
		return;

	for (struct ibs_unit *unit = ibs_units; unit < IBS_UNITS_END; unit++) {
		if (has_overflowed(unit)) {
			tag_interrupted_instruction(unit, regs);
			begin_period(unit);
		}
	}
}

static enum hrtimer_restart counter_timer(struct hrtimer *timer)
{
	struct ibs_counter *counter = container_of(timer, struct ibs_counter, timer);
	struct pt_regs *regs = get_irq_regs();
	struct ibs_unit *unit = counter->unit;

	guard(ibs_model)();

	if (regs && has_overflowed(unit)) {
		if (ibs_replay_active())
			ibs_replay_next(unit, regs);
		else
			tag_interrupted_instruction(unit, regs);
		begin_period(unit);
	} else if (!regs || !ibs_unit_enabled(unit)) {
		begin_period(unit);
	}

	set_timer(counter_of(unit));
	return HRTIMER_NORESTART;
}

void __init ibs_counter_init(void)
{
	int cpu, id;

	for_each_possible_cpu(cpu) {
		for (id = 0; id < IBS_NR_UNITS; id++) {
			struct ibs_counter *counter = per_cpu_ptr(&ibs_counters[id], cpu);

			hrtimer_setup(&counter->timer, counter_timer, CLOCK_MONOTONIC,
				      HRTIMER_MODE_ABS_PINNED_HARD);
			counter->unit = &ibs_units[id];
			counter->due = NEVER;
		}
	}
}
