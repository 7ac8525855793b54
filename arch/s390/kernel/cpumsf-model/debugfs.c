// SPDX-License-Identifier: GPL-2.0
/*
 * The files of /sys/kernel/debug/cpumsf_model.
 */
#include <linux/debugfs.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "model.h"

/* A block must have room for one basic and one diagnostic entry. */
#define MAX_DIAG_SIZE	(PAGE_SIZE - sizeof(struct hws_trailer_entry) - \
			 sizeof(struct hws_basic_entry))

/* As a z14 has them. */
struct cpumsf_model cpumsf_model = { .extended_clock = true, .diag_size = 159 };

static ssize_t play_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	struct hws_basic_entry entry;
	size_t done;

	if (count % sizeof(entry))
		return -EINVAL;

	for (done = 0; done < count; done += sizeof(entry)) {
		if (copy_from_user(&entry, buf + done, sizeof(entry)))
			return done ?: -EFAULT;

		scoped_guard(irqsave) {
			if (!cpumsf_model_sample(&entry))
				return done ?: -ENXIO;
		}
	}
	return done;
}

static const struct file_operations play_fops = {
	.open	= nonseekable_open,
	.write	= play_write,
};

static int hold_alerts_get(void *unused, u64 *val)
{
	*val = READ_ONCE(cpumsf_model.hold_alerts);
	return 0;
}

static int hold_alerts_set(void *unused, u64 val)
{
	WRITE_ONCE(cpumsf_model.hold_alerts, val);
	on_each_cpu(cpumsf_model_raise_alert, NULL, 1);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(hold_alerts_fops, hold_alerts_get, hold_alerts_set, "%llu\n");

static int diag_size_get(void *unused, u64 *val)
{
	*val = READ_ONCE(cpumsf_model.diag_size);
	return 0;
}

static int diag_size_set(void *unused, u64 val)
{
	if (val < sizeof(struct hws_diag_entry) || val > MAX_DIAG_SIZE)
		return -EINVAL;

	WRITE_ONCE(cpumsf_model.diag_size, val);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(diag_size_fops, diag_size_get, diag_size_set, "%llu\n");

static int __init cpumsf_model_debugfs_init(void)
{
	struct dentry *top = debugfs_create_dir("cpumsf_model", NULL);

	debugfs_create_bool("replay", 0644, top, &cpumsf_model.replay);
	debugfs_create_file("play", 0200, top, NULL, &play_fops);
	debugfs_create_bool("extended_clock", 0644, top, &cpumsf_model.extended_clock);
	debugfs_create_file_unsafe("diag_size", 0644, top, NULL, &diag_size_fops);
	debugfs_create_file_unsafe("hold_alerts", 0644, top, NULL, &hold_alerts_fops);
	debugfs_create_atomic_t("stored", 0444, top, &cpumsf_model.stored);
	debugfs_create_atomic_t("overflowed", 0444, top, &cpumsf_model.overflowed);
	return 0;
}
device_initcall(cpumsf_model_debugfs_init);
