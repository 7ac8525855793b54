/* SPDX-License-Identifier: GPL-2.0 */
/* AMD IBS. The rest of the filter reaches it through pmus.h. */
#ifndef __PERF_FILTER_IBS_H
#define __PERF_FILTER_IBS_H

#include "../lang/fields.h"

enum ibs_trait {
	/* Capabilities of ibs_op */
	IBS_ZEN4	= 1 << 0,
	IBS_LDLAT	= 1 << 1,
	IBS_PAGE_SIZE	= 1 << 2,
	IBS_STRMST	= 1 << 3,
	IBS_RMTSOCKET	= 1 << 4,
	/* By family and model */
	IBS_ERRATA	= 1 << 5,	/* 1238, 1293 and 1347 */
	IBS_FETCH_PHYS	= 1 << 6,	/* a fetch's status is valid only with a physical address */
};

/* An IBS raw record is a 32-bit word of capabilities, then registers in this order. */
enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, DC_LIN_ADDR, DC_PHYS_ADDR, BR_TARGET };
enum { FETCH_CTL, FETCH_LIN_ADDR, FETCH_PHYS_ADDR, FETCH_EXTD_CTL };

#define IBS_OFFSET(reg)	(4 + 8 * (reg))

extern const struct filter_pmu filter_ibs_op, filter_ibs_fetch;
extern const struct filter_pmu_traits filter_ibs_traits;
extern const struct filter_field filter_ibs_fields[];

#endif /* __PERF_FILTER_IBS_H */
