/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The register bits that Zen 5 and Zen 6 added to IBS. The model has its own
 * definitions, as it also runs under the driver of Linux 6.12, which lacks
 * them.
 */
#ifndef _X86_EVENTS_AMD_IBS_MODEL_ZEN_H
#define _X86_EVENTS_AMD_IBS_MODEL_ZEN_H

#include <linux/bits.h>

/* IBS_OP_CTL, from Zen 5: keep loads slower than (OP_LDLAT + 1) * LATENCY_STEP */
#define OP_LDLAT		GENMASK_ULL(62, 59)
#define OP_LDLAT_ON		BIT_ULL(63)
#define LATENCY_STEP		128

/* The second control registers, from Zen 6 */
#define MSR_OP_CTL2		0xc001103e
#define MSR_FETCH_CTL2		0xc001103f
#define CTL2_DISABLE		BIT_ULL(0)
#define OP_CTL2_NO_USER		BIT_ULL(1)
#define OP_CTL2_NO_KERNEL	BIT_ULL(2)
#define OP_CTL2_STREAMING	BIT_ULL(3)
#define FETCH_CTL2_LATENCY	GENMASK_ULL(4, 1)
#define FETCH_CTL2_NO_KERNEL	BIT_ULL(5)
#define FETCH_CTL2_NO_USER	BIT_ULL(6)

/* IBS_OP_DATA2, from Zen 6 */
#define DATA2_STREAMING		BIT_ULL(8)
#define DATA2_REMOTE_SOCKET	BIT_ULL(9)

#endif /* _X86_EVENTS_AMD_IBS_MODEL_ZEN_H */
