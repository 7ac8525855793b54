// SPDX-License-Identifier: GPL-2.0
/*
 * The interrupt of the IBS model: an NMI that a CPU sends to itself through its
 * APIC, so that perf and BPF run on the stack and under the rules that they
 * have on hardware.
 */
#include <linux/hardirq.h>

#include <asm/apic.h>
#include <asm/irq_vectors.h>
#include <asm/msr.h>
#include <asm/nmi.h>
#include <asm/tsc.h>

#include "model.h"

/* A sample that waits for its NMI. */
struct ibs_request {
	struct ibs_unit	*unit;
	struct pt_regs	*regs;
};

DEFINE_PER_CPU(unsigned int, ibs_model_busy);
static DEFINE_PER_CPU(struct ibs_request *, ibs_request);
static DEFINE_PER_CPU(unsigned int, ibs_nmis);
static nmi_handler_t driver_handler;

static void call_driver(struct ibs_unit *unit, struct pt_regs *regs)
{
	struct ibs_model_msrs *msrs = this_cpu_ptr(&ibs_model_msrs);
	u64 before, start, end;
	int handled;

	msrs->in_handler = true;
	/* The first two reads measure the cost of a read, which is subtracted below. */
	before = rdtsc_ordered();
	start = rdtsc_ordered();
	handled = driver_handler(NMI_LOCAL, regs);
	end = rdtsc_ordered();
	msrs->in_handler = false;

	WARN_ONCE(!handled, "ibs_model: the driver did not claim its NMI\n");
	atomic64_add((end - start) - (start - before), &unit->cycles);

	/* A driver that is stopping the event switches the unit off and discards the sample. */
	if (*ibs_register(unit->ctl_msr) & (unit->enable | unit->valid))
		atomic64_inc(&unit->raised);
	else
		atomic64_inc(&unit->late);
}

/*
 * An NMI that this CPU sent to itself can merge with one from watch.c, so the
 * model cannot tell which NMIs are its own. It claims them all; the other
 * handlers are still called.
 */
static int ibs_model_nmi(unsigned int type, struct pt_regs *regs)
{
	struct ibs_request *request = this_cpu_xchg(ibs_request, NULL);

	if (request)
		call_driver(request->unit, request->regs);
	else if (!this_cpu_read(ibs_model_busy) && !(regs->flags & X86_EFLAGS_IF))
		ibs_counter_sample_overdue(regs);

	this_cpu_inc(ibs_nmis);
	return NMI_HANDLED;
}

/* Returns when the NMI has been handled. */
void ibs_nmi_self(void)
{
	unsigned int seen = this_cpu_read(ibs_nmis);

	__apic_send_IPI(smp_processor_id(), NMI_VECTOR);
	while (this_cpu_read(ibs_nmis) == seen)
		cpu_relax();
}

static void interrupt(struct ibs_unit *unit, struct pt_regs *regs)
{
	struct ibs_request request = { .unit = unit, .regs = regs };

	if (in_nmi()) {
		call_driver(unit, regs);
		return;
	}

	barrier();
	this_cpu_write(ibs_request, &request);
	ibs_nmi_self();
	barrier();
}

/**
 * ibs_model_tag - let an enabled counter of this CPU overflow on a fetch or an op
 * @record: the values for the IBS registers
 * @regs: the interrupted state to pass to the driver
 *
 * Context: in the model's NMI, or with interrupts off under guard(ibs_model).
 *
 * Return: false if the driver read none of @record's data registers, as when
 * the event's period spans several counter overflows and has not ended yet.
 */
bool ibs_model_tag(const struct ibs_record *record, struct pt_regs *regs)
{
	struct ibs_model_msrs *msrs = this_cpu_ptr(&ibs_model_msrs);
	struct ibs_unit *unit = record->unit;
	unsigned int i;

	if (!ibs_filters_keep(record)) {
		atomic64_inc(&unit->skipped);
		return true;
	}

	ibs_unit_load(record);
	interrupt(unit, regs);

	for_each_set_bit(i, &unit->data_msrs, IBS_NR_MSRS) {
		if (msrs->was_read[i])
			return true;
	}
	return false;
}

int __init ibs_model_connect(unsigned int type, int (*handler)(unsigned int, struct pt_regs *))
{
	driver_handler = handler;
	return register_nmi_handler(type, ibs_model_nmi, 0, "ibs_model");
}
