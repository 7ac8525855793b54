/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A software model of the CPU-measurement sampling facility, for testing.
 * See Documentation/arch/s390/cpumsf-model.rst.
 */
#ifndef _S390_CPUMSF_MODEL_H
#define _S390_CPUMSF_MODEL_H

#include <linux/atomic.h>
#include <asm/cpu_mf.h>
#include <asm/irq.h>

/* The files of debugfs. */
struct cpumsf_model {
	bool replay;
	bool extended_clock;
	bool hold_alerts;
	u16 diag_size;
	atomic_t stored;
	atomic_t overflowed;
};

extern struct cpumsf_model cpumsf_model;

/* controls.c: what the driver calls in place of the processor. */
int cpumsf_model_qsi(struct hws_qsi_info_block *info);
int cpumsf_model_lsctl(const struct hws_lsctl_request_block *request);
int cpumsf_model_connect(ext_int_handler_t handler);

/* These two act on this CPU, with interrupts off. The first fails if it is not sampling. */
bool cpumsf_model_sample(const struct hws_basic_entry *entry);
void cpumsf_model_raise_alert(void *unused);

/* blocks.c: store @entry where @controls point, and move them on. True if an alert is due. */
bool cpumsf_model_store(struct hws_lsctl_request_block *controls,
			const struct hws_basic_entry *entry);

#endif /* _S390_CPUMSF_MODEL_H */
