/* SPDX-License-Identifier: GPL-2.0 */
/* Linux 6.12 has this header under another name, and without a guard. */
#ifndef _BACKPORT_ASM_AMD_IBS_H
#define _BACKPORT_ASM_AMD_IBS_H

#include <asm/amd-ibs.h>

#endif /* _BACKPORT_ASM_AMD_IBS_H */
