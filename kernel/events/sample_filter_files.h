/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of the current task, for a sample filter.
 *
 * An NMI cannot release the mmap lock, so this speculates, with interrupts off
 * to hold off RCU. A VMA and a struct file keep their types for a grace period,
 * and can be read at any time. What they point to is followed only once the
 * address space is known not to have changed, and the results count only if it
 * still has not.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_FILTER_FILES_H
#define _KERNEL_EVENTS_SAMPLE_FILTER_FILES_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mount.h>

#include "sample_filter.h"

struct snapshot {
	struct mm_struct *mm;
	unsigned int seq;
};

static __always_inline bool take_snapshot(struct snapshot *snap)
{
	snap->mm = current->mm;
	return is_user_task(current) && mmap_lock_speculate_try_begin(snap->mm, &snap->seq);
}

static __always_inline bool has_changed(const struct snapshot *snap)
{
	return mmap_lock_speculate_retry(snap->mm, snap->seq);
}

/*
 * On overlayfs this is the inode underneath. The one above it changes when the
 * file is copied up and rewritten, although the old data stays mapped.
 */
static __always_inline bool read_file(const struct snapshot *snap, const struct file *file,
				      struct perf_filter_file *to)
{
	const struct inode *inode = READ_ONCE(file->f_inode);

	if (has_changed(snap))
		return false;

	to->ino = inode->i_ino;
	/* i_size_read() may wait for a writer that this has interrupted. */
	to->size = data_race(inode->i_size);
	to->ctime_sec = inode_get_ctime_sec(inode);
	to->ctime_nsec = inode_get_ctime_nsec(inode);
	return true;
}

static bool read_name(const struct snapshot *snap, const struct file *file,
		      struct perf_filter_data *d)
{
	const struct path *path = file_user_path(file);
	const struct dentry *dentry = READ_ONCE(path->dentry);
	const struct vfsmount *mnt = READ_ONCE(path->mnt);
	unsigned int seq;

	/*
	 * The dentries of internal mounts are freed without a grace period. A file
	 * that is mounted by itself has the name of its mount point.
	 */
	if (has_changed(snap) || (READ_ONCE(mnt->mnt_flags) & MNT_INTERNAL) ||
	    mnt->mnt_root == dentry)
		return false;

	/* With PREEMPT_RT, a reader of d_seq itself would wait for the writer's lock. */
	return raw_seqcount_try_begin(&dentry->d_seq.seqcount, seq) &&
	       strscpy_pad(d->ip_name, (const char *)READ_ONCE(dentry->d_name.name)) >= 0 &&
	       !read_seqcount_retry(&dentry->d_seq.seqcount, seq);
}

static __always_inline void fill_exe(struct perf_filter_data *d)
{
	const struct file *file;
	struct snapshot snap;

	if (take_snapshot(&snap)) {
		/* In the middle of an exec the file is set, but its code is not mapped yet. */
		file = rcu_dereference_sched(snap.mm->exe_file);
		d->start_code = READ_ONCE(snap.mm->start_code);
		if (file && d->start_code && read_file(&snap, file, &d->exe) && !has_changed(&snap))
			return;
	}

	memset(&d->exe, 0, sizeof(d->exe));
	d->start_code = 0;
	d->missing |= PERF_FILTER_NO_EXE;
}

/* @searchable if @addr is an address of this task. With @named, its ip_name is filled in. */
static void fill_map(struct perf_filter_mapping *to, u64 addr, bool searchable,
		     struct perf_filter_data *named)
{
	const struct vm_area_struct *vma = NULL;
	const struct file *file = NULL;
	struct snapshot snap;

	if (searchable && addr <= ULONG_MAX && take_snapshot(&snap))
		vma = vma_lookup(snap.mm, addr);
	if (vma)
		file = READ_ONCE(vma->vm_file);
	if (file) {
		to->offset = ((u64)vma_start_pgoff(vma) << PAGE_SHIFT) + addr - vma->vm_start;
		to->missing = 0;
		if (read_file(&snap, file, &to->file) &&
		    (!named || read_name(&snap, file, named)) && !has_changed(&snap))
			return;
	}

	*to = (struct perf_filter_mapping){ .missing = !vma || file || has_changed(&snap) };
	if (named)
		memset(named->ip_name, 0, sizeof(named->ip_name));
}

/* Those that are in @groups, from misc, ip and addr. */
static void fill_maps(struct perf_filter_data *d, unsigned int groups)
{
	u32 mode = d->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (groups & LOADS_IP_MAP)
		fill_map(&d->ip_map, d->ip, mode == PERF_RECORD_MISC_USER,
			 groups & LOADS_IP_NAME ? d : NULL);
	if (groups & LOADS_ADDR_MAP)
		fill_map(&d->addr_map, d->addr,
			 mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_KERNEL, NULL);
}

#endif /* _KERNEL_EVENTS_SAMPLE_FILTER_FILES_H */
