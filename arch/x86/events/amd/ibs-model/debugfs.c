// SPDX-License-Identifier: GPL-2.0
/*
 * The files of /sys/kernel/debug/ibs_model.
 */
#include <linux/debugfs.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "model.h"

/*
 * The capability bits that can change at run time. The driver derives its masks
 * and sysfs files from the others once, at boot.
 */
#define SETTABLE_CAPS	(IBS_CAPS_BRNTRGT | IBS_CAPS_RIPINVALIDCHK | IBS_CAPS_OPBRNFUSE | \
			 IBS_CAPS_FETCHCTLEXTD | IBS_CAPS_OPDATA4 | IBS_CAPS_ZEN4)

typedef int (*record_sink_t)(const struct ibs_record *record);

/* An open "play" or "queue": a line can arrive in more than one write. */
struct record_file {
	struct mutex	lock;	/* for writers that share the file */
	record_sink_t	sink;
	size_t		len;
	char		line[512];
};

static int end_line(struct record_file *rf)
{
	struct ibs_record record;
	int err;

	rf->line[rf->len] = '\0';
	rf->len = 0;

	err = ibs_replay_parse(rf->line, &record);
	if (err || !record.unit)
		return err;

	return rf->sink(&record);
}

static int add_char(struct record_file *rf, char c)
{
	if (c == '\n')
		return end_line(rf);

	if (rf->len == sizeof(rf->line) - 1) {
		rf->len = 0;
		return -E2BIG;
	}

	rf->line[rf->len++] = c;
	return 0;
}

static ssize_t record_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	struct record_file *rf = file->private_data;
	size_t i;
	int err;
	char c;

	guard(mutex)(&rf->lock);

	for (i = 0; i < count; i++) {
		err = get_user(c, buf + i) ?: add_char(rf, c);
		if (err)
			return err;
	}
	return count;
}

/* The last line needs no newline. */
static int record_flush(struct file *file, fl_owner_t id)
{
	struct record_file *rf = file->private_data;

	guard(mutex)(&rf->lock);
	return end_line(rf);
}

static int record_open(struct inode *inode, struct file *file)
{
	struct record_file *rf = kzalloc(sizeof(*rf), GFP_KERNEL);

	if (!rf)
		return -ENOMEM;

	mutex_init(&rf->lock);
	rf->sink = (record_sink_t)inode->i_private;
	file->private_data = rf;
	return nonseekable_open(inode, file);
}

static int record_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static const struct file_operations record_fops = {
	.open		= record_open,
	.write		= record_write,
	.flush		= record_flush,
	.release	= record_release,
};

static ssize_t mode_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	const char *mode = ibs_replay_active() ? "replay\n" : "free\n";

	return simple_read_from_buffer(buf, count, pos, mode, strlen(mode));
}

static ssize_t mode_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	char mode[16] = "";

	if (count >= sizeof(mode))
		return -EINVAL;

	if (copy_from_user(mode, buf, count))
		return -EFAULT;

	if (!sysfs_streq(mode, "replay") && !sysfs_streq(mode, "free"))
		return -EINVAL;

	ibs_replay_reset(sysfs_streq(mode, "replay"));
	return count;
}

static const struct file_operations mode_fops = {
	.read	= mode_read,
	.write	= mode_write,
	.llseek	= default_llseek,
};

static int caps_get(void *caps, u64 *val)
{
	*val = *(u32 *)caps;
	return 0;
}

static int caps_set(void *caps, u64 val)
{
	if ((val ^ ibs_model_zen_caps()) & ~(u64)SETTABLE_CAPS)
		return -EINVAL;

	WRITE_ONCE(*(u32 *)caps, val);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(caps_fops, caps_get, caps_set, "%#llx\n");

static int count_get(void *count, u64 *val)
{
	*val = atomic64_read(count);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(count_fops, count_get, NULL, "%llu\n");

/* The files are never removed, so they do not need debugfs's protection against removal. */
void __init ibs_model_debugfs_init(u32 *caps)
{
	struct dentry *top = debugfs_create_dir("ibs_model", NULL);

	debugfs_create_file_unsafe("mode", 0644, top, NULL, &mode_fops);
	debugfs_create_file_unsafe("caps", 0644, top, caps, &caps_fops);
	debugfs_create_file_unsafe("play", 0200, top, ibs_replay_play, &record_fops);
	debugfs_create_file_unsafe("queue", 0200, top, ibs_replay_queue, &record_fops);
	debugfs_create_u32("min_delay_ns", 0644, top, &ibs_model_min_delay_ns);
	debugfs_create_u32("zen", 0444, top, &ibs_model_zen);
	debugfs_create_u8("skid", 0644, top, &ibs_model_skid);
	debugfs_create_bool("irqs_off", 0644, top, &ibs_model_irqs_off);

	for (struct ibs_unit *unit = ibs_units; unit < IBS_UNITS_END; unit++) {
		struct dentry *dir = debugfs_create_dir(unit->name, top);

		debugfs_create_file_unsafe("raised", 0444, dir, &unit->raised, &count_fops);
		debugfs_create_file_unsafe("late", 0444, dir, &unit->late, &count_fops);
		debugfs_create_file_unsafe("skipped", 0444, dir, &unit->skipped, &count_fops);
		debugfs_create_file_unsafe("pending", 0444, dir, &unit->pending, &count_fops);
		debugfs_create_file_unsafe("cycles", 0444, dir, &unit->cycles, &count_fops);
		debugfs_create_file_unsafe("forbidden", 0444, dir, &unit->forbidden, &count_fops);
		debugfs_create_u32("min_period", 0644, dir, &unit->min_period);
	}
}
