// SPDX-License-Identifier: GPL-2.0
/*
 * A core PMU with no counters. Like AMD's, it hands precise events to IBS, which
 * is how cycles:p reaches the driver.
 */
#include <linux/perf_event.h>

#include "model.h"

PMU_FORMAT_ATTR(event, "config:0-7,32-35");
PMU_FORMAT_ATTR(umask, "config:8-15");

static struct attribute *format_attrs[] = {
	&format_attr_event.attr,
	&format_attr_umask.attr,
	NULL,
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static const struct attribute_group *attr_groups[] = {
	&format_group,
	NULL,
};

/* No event is ever created on this PMU, so it needs no other method. */
static int core_pmu_event_init(struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != PERF_TYPE_RAW)
		return -ENOENT;

	return event->attr.precise_ip ? forward_event_to_ibs(event) : -ENOENT;
}

static struct pmu core_pmu = {
	.task_ctx_nr	= perf_hw_context,
	.attr_groups	= attr_groups,
	.event_init	= core_pmu_event_init,
};

void __init ibs_model_core_pmu_init(void)
{
	struct x86_pmu_capability real;

	perf_get_x86_pmu_capability(&real);
	if (!real.num_counters_gp && perf_pmu_register(&core_pmu, "cpu", PERF_TYPE_RAW))
		pr_warn("perf: the IBS model has no core PMU\n");
}
