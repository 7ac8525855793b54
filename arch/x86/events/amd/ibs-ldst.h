/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping only the loads or the stores among the ops that IBS tags.
 */
#ifndef _X86_EVENTS_AMD_IBS_LDST_H
#define _X86_EVENTS_AMD_IBS_LDST_H

#include <linux/bitfield.h>
#include <linux/perf_event.h>

#include "ibs-layout.h"

/*
 * The ldop and stop terms, in perf_event_attr::config2. They are in the same
 * order as IbsLdOp and IbsStOp, so that ibs_ldst_match() needs only one AND.
 */
#define IBS_LDOP	BIT_ULL(1)
#define IBS_STOP	BIT_ULL(2)
#define IBS_LDST	(IBS_LDOP | IBS_STOP)

extern const struct attribute_group ibs_ldst_format_group;
extern const struct attribute_group ibs_ldst_caps_group;

/*
 * ldop and stop need swfilt and the op PMU. With swfilt, unknown bits of
 * config2 are refused too: they may ask for a filter that this driver lacks,
 * and ignoring them would return unfiltered samples.
 */
static inline bool ibs_ldst_valid(u64 config2, bool is_op)
{
	if (!(config2 & IBS_SWFILT))
		return !(config2 & IBS_LDST);

	return !(config2 & ~(IBS_SWFILT | (is_op ? IBS_LDST : 0)));
}

static __always_inline bool ibs_ldst_match(const struct perf_event *event, u64 op_data3)
{
	return op_data3 & FIELD_GET(IBS_LDST, event->attr.config2);
}

/*
 * The driver reports an op that both loads and stores as a load. Such an op
 * also passes IBS_STOP, so add the store bit. Call this after
 * perf_ibs_parse_ld_st_data(), which compares mem_op for equality.
 */
static __always_inline void ibs_ldst_report_both(const struct perf_event *event,
						 struct perf_sample_data *data,
						 const u64 *op_data3)
{
	if ((event->attr.config2 & IBS_SWFILT) && (data->sample_flags & PERF_SAMPLE_DATA_SRC) &&
	    (*op_data3 & IBS_OP_DATA3_LDST) == IBS_OP_DATA3_LDST)
		data->data_src.mem_op |= PERF_MEM_OP_STORE;
}

#endif /* _X86_EVENTS_AMD_IBS_LDST_H */
