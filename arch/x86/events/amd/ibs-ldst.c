// SPDX-License-Identifier: GPL-2.0
/*
 * The sysfs format and capability files of ibs_op's load and store filters.
 */
#include <linux/device.h>
#include <linux/perf_event.h>

#include "ibs-ldst.h"

PMU_FORMAT_ATTR(ldop, "config2:1");
PMU_FORMAT_ATTR(stop, "config2:2");

static struct attribute *ldst_format_attrs[] = {
	&format_attr_ldop.attr,
	&format_attr_stop.attr,
	NULL,
};

const struct attribute_group ibs_ldst_format_group = {
	.name = "format",
	.attrs = ldst_format_attrs,
};

static DEVICE_STRING_ATTR_RO(swfilt_ldst, 0444, "1");

static struct attribute *ldst_caps_attrs[] = {
	&dev_attr_swfilt_ldst.attr.attr,
	NULL,
};

const struct attribute_group ibs_ldst_caps_group = {
	.name = "caps",
	.attrs = ldst_caps_attrs,
};
