// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling of code that runs with interrupts off, where a counter's hrtimer
 * cannot fire. While a CPU has a unit enabled, another CPU polls it, and sends
 * it an NMI if a period has ended and the hrtimer has not run.
 */
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/timekeeping.h>

#include <asm/apic.h>
#include <asm/irq_vectors.h>

#include "model.h"

#define WATCH_INTERVAL_NS	NSEC_PER_MSEC

/* The time that the timer's own interrupt may take to reach the model. */
#define GRACE_NS		(50 * NSEC_PER_USEC)

struct ibs_watch {
	struct irq_work	start;
	struct hrtimer	timer;
	int		cpu;	/* the one that is watched */
	bool		running;
};

static DEFINE_PER_CPU(struct ibs_watch, ibs_watches);
bool ibs_model_irqs_off = true;

static bool wanted(void)
{
	return READ_ONCE(ibs_model_irqs_off) && !ibs_replay_active();
}

static enum hrtimer_restart look(struct hrtimer *timer)
{
	struct ibs_watch *watch = container_of(timer, struct ibs_watch, timer);
	u64 due = ibs_counter_first_due(watch->cpu);

	/* If the watching CPU goes offline, this timer can migrate to the watched CPU. */
	if (due == U64_MAX || !wanted() || watch->cpu == smp_processor_id() ||
	    cpu_is_offline(watch->cpu)) {
		WRITE_ONCE(watch->running, false);
		return HRTIMER_NORESTART;
	}

	if (ktime_get_mono_fast_ns() > due + GRACE_NS)
		__apic_send_IPI(watch->cpu, NMI_VECTOR);

	hrtimer_forward_now(timer, ns_to_ktime(WATCH_INTERVAL_NS));
	return HRTIMER_RESTART;
}

static void start_watch(struct irq_work *work)
{
	struct ibs_watch *watch = container_of(work, struct ibs_watch, start);

	hrtimer_start(&watch->timer, ns_to_ktime(WATCH_INTERVAL_NS), HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Have another CPU watch this one. This is called for each period, so a watch
 * that stops just as a new period begins is restarted by the next.
 */
void ibs_watch_this_cpu(void)
{
	struct ibs_watch *watch = this_cpu_ptr(&ibs_watches);
	unsigned int other;

	if (READ_ONCE(watch->running) || !wanted() || in_nmi())
		return;

	other = cpumask_any_but(cpu_online_mask, watch->cpu);
	if (other < nr_cpu_ids) {
		WRITE_ONCE(watch->running, true);
		irq_work_queue_on(&watch->start, other);
	}
}

void __init ibs_watch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ibs_watch *watch = per_cpu_ptr(&ibs_watches, cpu);

		init_irq_work(&watch->start, start_watch);
		hrtimer_setup(&watch->timer, look, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		watch->cpu = cpu;
	}
}
