// SPDX-License-Identifier: GPL-2.0
/*
 * The sampling controls of each CPU, the timer that stands in for its cycles,
 * and the measurement alert.
 */
#include <linux/hrtimer.h>
#include <linux/init.h>
#include <linux/percpu.h>
#include <asm/irq_regs.h>
#include <asm/lowcore.h>
#include <asm/ptrace.h>

#include "model.h"

#define CYCLES_PER_USEC		5200
/* An emulator does little else if it is interrupted more often than this. */
#define MIN_INTERVAL		(100 * CYCLES_PER_USEC)
#define MAX_INTERVAL		(32767 * CYCLES_PER_USEC)
#define LEVEL_PARTITION		1
#define HOST_ASN		0xffff

struct sampler {
	struct hws_lsctl_request_block controls;
	struct hrtimer timer;
	ktime_t left;		/* of the interval, while sampling is not active */
	bool alert_pending;
};

static DEFINE_PER_CPU(struct sampler, samplers);
static ext_int_handler_t alert_handler;

static ktime_t interval_of(const struct sampler *sampler)
{
	return ns_to_ktime(sampler->controls.interval * NSEC_PER_USEC / CYCLES_PER_USEC);
}

int cpumsf_model_qsi(struct hws_qsi_info_block *info)
{
	const struct hws_lsctl_request_block *controls;

	guard(irqsave)();
	controls = this_cpu_ptr(&samplers.controls);
	*info = (struct hws_qsi_info_block){
		.as = 1, .es = controls->es, .cs = controls->cs,
		.ad = 1, .ed = controls->ed, .cd = controls->cd,
		.bsdes = sizeof(struct hws_basic_entry),
		.dsdes = READ_ONCE(cpumsf_model.diag_size),
		.min_sampl_rate = MIN_INTERVAL,
		.max_sampl_rate = MAX_INTERVAL,
		.tear = controls->tear,
		.dear = controls->dear,
		.cpu_speed = CYCLES_PER_USEC,
	};
	return 0;
}

static bool is_valid(const struct hws_lsctl_request_block *request)
{
	if (request->cs > request->es || request->cd > request->ed)
		return false;
	return !request->es || (request->tear && request->dear &&
				request->interval >= MIN_INTERVAL &&
				request->interval <= MAX_INTERVAL);
}

int cpumsf_model_lsctl(const struct hws_lsctl_request_block *request)
{
	struct hws_lsctl_request_block old;
	struct sampler *sampler;

	if (!is_valid(request))
		return -EINVAL;

	guard(irqsave)();
	sampler = this_cpu_ptr(&samplers);
	old = sampler->controls;
	sampler->controls = *request;

	/*
	 * The driver deactivates sampling with the addresses that it loaded long ago,
	 * and then asks for the current ones. So they load only as it is enabled.
	 */
	if (old.es && request->es && !request->cs) {
		sampler->controls.tear = old.tear;
		sampler->controls.dear = old.dear;
	}
	if (!request->es)
		sampler->alert_pending = false;

	if (old.cs && !request->cs) {
		sampler->left = max(hrtimer_get_remaining(&sampler->timer), 0);
		hrtimer_try_to_cancel(&sampler->timer);
	} else if (!old.cs && request->cs) {
		hrtimer_start(&sampler->timer, min(sampler->left, interval_of(sampler)) ?:
			      interval_of(sampler), HRTIMER_MODE_REL_PINNED_HARD);
	}
	return 0;
}

int cpumsf_model_connect(ext_int_handler_t handler)
{
	alert_handler = handler;
	return 0;
}

void cpumsf_model_raise_alert(void *unused)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);

	if (!sampler->alert_pending || READ_ONCE(cpumsf_model.hold_alerts))
		return;

	sampler->alert_pending = false;
	alert_handler((struct ext_code){ .code = EXT_IRQ_MEASURE_ALERT }, CPU_MF_INT_SF_PRA, 0);
}

bool cpumsf_model_sample(const struct hws_basic_entry *entry)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);

	if (!sampler->controls.cs)
		return false;

	sampler->alert_pending |= cpumsf_model_store(&sampler->controls, entry);
	cpumsf_model_raise_alert(NULL);
	return true;
}

static void sample_psw(struct pt_regs *regs)
{
	struct hws_basic_entry entry = {
		.def = 0x0001,
		.U = !psw_bits(regs->psw).wait,
		.T = psw_bits(regs->psw).dat,
		.W = psw_bits(regs->psw).wait,
		.P = psw_bits(regs->psw).pstate,
		.AS = psw_bits(regs->psw).as,
		.CL = LEVEL_PARTITION,
		.prim_asn = HOST_ASN,
		.ia = regs->psw.addr,
		/* What the kernel gives to LPP at each switch of tasks. */
		.hpp = (u64)get_lowcore()->lpp << 32 | get_lowcore()->current_pid,
	};

	cpumsf_model_sample(&entry);
}

/* The alert may load new controls, so the timer is started again before it, not on return. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);

	if (!sampler->controls.cs)
		return HRTIMER_NORESTART;

	hrtimer_forward_now(timer, interval_of(sampler));
	hrtimer_start_expires(timer, HRTIMER_MODE_ABS_PINNED_HARD);
	if (get_irq_regs() && !READ_ONCE(cpumsf_model.replay))
		sample_psw(get_irq_regs());
	return HRTIMER_NORESTART;
}

/* Before the driver, which is an arch_initcall. */
static int __init cpumsf_model_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(per_cpu_ptr(&samplers.timer, cpu), tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	pr_info("cpum_sf: running on a software model, not on the processor\n");
	return 0;
}
core_initcall(cpumsf_model_init);
