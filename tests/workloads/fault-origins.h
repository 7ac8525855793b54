/* SPDX-License-Identifier: GPL-2.0 */
/* What the fault-origins program uses of the library that it is linked with. */
#ifndef FAULT_ORIGINS_H
#define FAULT_ORIGINS_H

void in_library(volatile char *pages);
void touch_bss_of_library(void);

#endif /* FAULT_ORIGINS_H */
