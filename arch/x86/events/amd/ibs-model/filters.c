// SPDX-License-Identifier: GPL-2.0
/*
 * The filters that IBS has in hardware, as this CPU's control registers set
 * them. A fetch or op that they discard raises no interrupt.
 */
#include <linux/bitfield.h>

#include "model.h"

/* The privilege filter looks at bit 63 of the address, and at nothing else. */
static bool is_excluded(u64 ip, bool no_user, bool no_kernel)
{
	return (s64)ip < 0 ? no_kernel : no_user;
}

static bool missed_l3(union ibs_op_data2 data2, union ibs_op_data3 data3)
{
	return (data3.ld_op || data3.st_op) && data3.dc_miss && data3.l2_miss &&
	       (data2.data_src_hi || data2.data_src_lo > IBS_DATA_SRC_EXT_LOC_CACHE);
}

static bool is_slow_load(union ibs_op_data3 data3, u64 ctl)
{
	return data3.ld_op && data3.dc_miss &&
	       data3.dc_miss_lat > (FIELD_GET(OP_LDLAT, ctl) + 1) * LATENCY_STEP;
}

static bool keeps_op(const u64 *msrs, u64 ctl, u64 ctl2)
{
	union ibs_op_data data = { .val = msrs[IBS_MSR(MSR_AMD64_IBSOPDATA)] };
	union ibs_op_data2 data2 = { .val = msrs[IBS_MSR(MSR_AMD64_IBSOPDATA2)] };
	union ibs_op_data3 data3 = { .val = msrs[IBS_MSR(MSR_AMD64_IBSOPDATA3)] };

	if ((ctl & IBS_OP_L3MISSONLY) && !missed_l3(data2, data3))
		return false;

	if ((ctl & OP_LDLAT_ON) && !is_slow_load(data3, ctl))
		return false;

	if ((ctl2 & OP_CTL2_STREAMING) && !(data2.val & DATA2_STREAMING))
		return false;

	/*
	 * An op without a valid RIP passes the privilege filter. That is the
	 * worst case for the driver, which then has to filter the op itself.
	 */
	return data.op_rip_invalid ||
	       !is_excluded(msrs[IBS_MSR(MSR_AMD64_IBSOPRIP)], ctl2 & OP_CTL2_NO_USER,
			    ctl2 & OP_CTL2_NO_KERNEL);
}

static bool keeps_fetch(const u64 *msrs, u64 ctl, u64 ctl2)
{
	union ibs_fetch_ctl fetch = { .val = msrs[IBS_MSR(MSR_AMD64_IBSFETCHCTL)] };

	if ((ctl & IBS_FETCH_L3MISSONLY) && !fetch.fetch_l3_miss)
		return false;

	if (fetch.fetch_lat < FIELD_GET(FETCH_CTL2_LATENCY, ctl2) * LATENCY_STEP)
		return false;

	return !is_excluded(msrs[IBS_MSR(MSR_AMD64_IBSFETCHLINAD)], ctl2 & FETCH_CTL2_NO_USER,
			    ctl2 & FETCH_CTL2_NO_KERNEL);
}

bool ibs_filters_keep(const struct ibs_record *record)
{
	const struct ibs_unit *unit = record->unit;
	u64 ctl = *ibs_register(unit->ctl_msr), ctl2 = *ibs_register(unit->ctl2_msr);

	if (ibs_unit_is_op(unit))
		return keeps_op(record->msrs, ctl, ctl2);

	return keeps_fetch(record->msrs, ctl, ctl2);
}
