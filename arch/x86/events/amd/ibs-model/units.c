// SPDX-License-Identifier: GPL-2.0
/*
 * The two units of the IBS model, their registers, and the generation of Zen
 * that they belong to.
 */
#include <linux/init.h>
#include <linux/kstrtox.h>
#include <linux/printk.h>

#include "model.h"

/* The four lowest bits of a maximum count are not stored. */
#define COUNT_STEP	16

/* CPUID Fn8000_001B_EAX */
static const u32 zen_caps[] = {
	[3] = 0x003ff,
	[4] = 0x00bff,	/* l3missonly, more data sources */
	[5] = 0x81bff,	/* ldlat, the page size */
	[6] = 0x9fbff,	/* CTL2, fetchlat, the privilege filter, strmst and rmtsocket */
};

DEFINE_PER_CPU(struct ibs_model_msrs, ibs_model_msrs);
u32 ibs_model_zen = 4;

struct ibs_unit ibs_units[IBS_NR_UNITS] = {
	[IBS_FETCH] = {
		.name		= "fetch",
		.ctl_msr	= MSR_AMD64_IBSFETCHCTL,
		.ctl2_msr	= MSR_FETCH_CTL2,
		.data_msrs	= BIT(IBS_MSR(MSR_AMD64_IBSFETCHLINAD)) |
				  BIT(IBS_MSR(MSR_AMD64_IBSFETCHPHYSAD)) |
				  BIT(IBS_MSR(MSR_AMD64_ICIBSEXTDCTL)),
		.enable		= IBS_FETCH_ENABLE,
		.valid		= IBS_FETCH_VAL,
		.settings	= IBS_FETCH_MAX_CNT | IBS_FETCH_ENABLE | IBS_FETCH_RAND_EN |
				  IBS_FETCH_L3MISSONLY,
		.min_period	= 0x10,
		.queue		= LIST_HEAD_INIT(ibs_units[IBS_FETCH].queue),
	},
	[IBS_OP] = {
		.name		= "op",
		.ctl_msr	= MSR_AMD64_IBSOPCTL,
		.ctl2_msr	= MSR_OP_CTL2,
		.data_msrs	= GENMASK(IBS_MSR(MSR_AMD64_IBSDCPHYSAD),
					  IBS_MSR(MSR_AMD64_IBSOPRIP)) |
				  BIT(IBS_MSR(MSR_AMD64_IBSBRTARGET)) |
				  BIT(IBS_MSR(MSR_AMD64_IBSOPDATA4)),
		.enable		= IBS_OP_ENABLE,
		.valid		= IBS_OP_VAL,
		.settings	= IBS_OP_MAX_CNT | IBS_OP_MAX_CNT_EXT_MASK | IBS_OP_ENABLE |
				  IBS_OP_CNT_CTL | IBS_OP_L3MISSONLY,
		.min_period	= 0x90,
		.queue		= LIST_HEAD_INIT(ibs_units[IBS_OP].queue),
	},
};

static int __init choose_zen(char *text)
{
	u32 zen;

	if (!text || kstrtou32(text, 10, &zen) || zen >= ARRAY_SIZE(zen_caps) || !zen_caps[zen])
		pr_err("perf: ibs_model.zen=%s is not 3, 4, 5 or 6\n", text);
	else
		ibs_model_zen = zen;
	return 0;
}
early_param("ibs_model.zen", choose_zen);

u32 ibs_model_zen_caps(void)
{
	return zen_caps[ibs_model_zen];
}

bool ibs_unit_enabled(const struct ibs_unit *unit)
{
	return (*ibs_register(unit->ctl_msr) & unit->enable) &&
	       !(*ibs_register(unit->ctl2_msr) & CTL2_DISABLE);
}

u64 ibs_unit_max_count(const struct ibs_unit *unit)
{
	u64 ctl = *ibs_register(unit->ctl_msr);

	if (ibs_unit_is_op(unit))
		return (ctl & IBS_OP_MAX_CNT) * COUNT_STEP + (ctl & IBS_OP_MAX_CNT_EXT_MASK);

	return (ctl & IBS_FETCH_MAX_CNT) * COUNT_STEP;
}

void ibs_unit_set_count(const struct ibs_unit *unit, u64 count)
{
	u64 *ctl = ibs_register(unit->ctl_msr);
	union ibs_fetch_ctl fetch = { .val = *ctl };
	union ibs_op_ctl op = { .val = *ctl };

	fetch.fetch_cnt = count / COUNT_STEP;
	op.opcurcnt = count;
	*ctl = ibs_unit_is_op(unit) ? op.val : fetch.val;
}

/* Load @record into this CPU's registers and mark it valid. The driver's settings stay. */
void ibs_unit_load(const struct ibs_record *record)
{
	struct ibs_model_msrs *msrs = this_cpu_ptr(&ibs_model_msrs);
	const struct ibs_unit *unit = record->unit;
	unsigned int i = IBS_MSR(unit->ctl_msr);

	msrs->val[i] = (record->msrs[i] & ~unit->settings) | (msrs->val[i] & unit->settings) |
		       unit->valid;
	if (!ibs_unit_is_op(unit))
		ibs_unit_set_count(unit, ibs_unit_max_count(unit));

	for_each_set_bit(i, &unit->data_msrs, IBS_NR_MSRS)
		msrs->val[i] = record->msrs[i];

	memset(msrs->was_read, 0, sizeof(msrs->was_read));
}

/*
 * On hardware, a driver that supports CTL2 disables both units there when a CPU
 * comes online. That code does not run with the model, so start in the same
 * state.
 */
static void __init bring_cpus_up(u32 caps)
{
#ifdef IBS_CAPS_DIS
	int cpu;

	if (!(caps & IBS_CAPS_DIS))
		return;

	for_each_possible_cpu(cpu) {
		for (struct ibs_unit *unit = ibs_units; unit < IBS_UNITS_END; unit++)
			per_cpu(ibs_model_msrs, cpu).val[IBS_MSR(unit->ctl2_msr)] = CTL2_DISABLE;
	}
#endif
}

/* @caps is the driver's copy of the capabilities, which the model fills in. */
void __init ibs_model_init(u32 *caps)
{
	*caps = ibs_model_zen_caps();
	if (ibs_model_zen >= 5)
		ibs_units[IBS_OP].settings |= OP_LDLAT | OP_LDLAT_ON;

	bring_cpus_up(*caps);
	ibs_counter_init();
	ibs_watch_init();
	ibs_model_debugfs_init(caps);
	ibs_model_core_pmu_init();
	pr_info("perf: AMD IBS is a software model of Zen %u; its samples are made up\n",
		ibs_model_zen);
}
