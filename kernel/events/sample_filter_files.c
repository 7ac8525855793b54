// SPDX-License-Identifier: GPL-2.0
/*
 * The files of the current task, for a sample filter.
 *
 * An NMI cannot release the mmap lock, so this speculates under RCU. A VMA and
 * a struct file keep their types for a grace period, and can be read at any
 * time. What they point to is followed only once the address space is known not
 * to have changed, and the results count only if it still has not.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mount.h>

#include "sample_filter.h"

struct snapshot {
	struct mm_struct *mm;
	unsigned int seq;
};

static __always_inline bool has_changed(const struct snapshot *snap)
{
	return mmap_lock_speculate_retry(snap->mm, snap->seq);
}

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
	const struct dentry *dentry = READ_ONCE(file->f_path.dentry);
	const struct vfsmount *mnt = READ_ONCE(file->f_path.mnt);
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

static bool read_exe(const struct snapshot *snap, struct perf_filter_data *d)
{
	const struct file *file = rcu_dereference(snap->mm->exe_file);

	/* In the middle of an exec the file is set, but its code is not mapped yet. */
	d->start_code = READ_ONCE(snap->mm->start_code);
	return file && d->start_code && read_file(snap, file, &d->exe) && !has_changed(snap);
}

/* With @named, read its ip_name as well. */
static __always_inline bool read_mapping(const struct snapshot *snap, u64 addr,
					 struct perf_filter_mapping *to,
					 struct perf_filter_data *named)
{
	const struct vm_area_struct *vma = addr <= ULONG_MAX ? vma_lookup(snap->mm, addr) : NULL;
	const struct file *file;

	if (!vma)
		return false;

	file = READ_ONCE(vma->vm_file);
	if (file) {
		to->offset = ((u64)vma_start_pgoff(vma) << PAGE_SHIFT) + addr - vma->vm_start;
		if (!read_file(snap, file, &to->file) || (named && !read_name(snap, file, named)))
			return false;
	} else {
		memset(to, 0, sizeof(*to));
		if (named)
			memset(named->ip_name, 0, sizeof(named->ip_name));
	}
	return !has_changed(snap);
}

void perf_filter_fill_files(struct perf_filter_data *d, unsigned int groups)
{
	struct perf_filter_data *named = groups & LOADS_IP_NAME ? d : NULL;
	struct snapshot snap = { .mm = current->mm };
	bool readable = is_user_task(current) && snap.mm &&
			mmap_lock_speculate_try_begin(snap.mm, &snap.seq);
	u32 mode = groups & LOADS_MISC ? d->misc & PERF_RECORD_MISC_CPUMODE_MASK : 0;

	if ((groups & LOADS_EXE) && !(readable && read_exe(&snap, d))) {
		memset(&d->exe, 0, sizeof(d->exe));
		d->start_code = 0;
		d->missing |= PERF_FILTER_NO_EXE;
	}

	if ((groups & LOADS_IP_MAP) &&
	    !(readable && mode == PERF_RECORD_MISC_USER &&
	      read_mapping(&snap, d->ip, &d->ip_map, named))) {
		memset(&d->ip_map, 0, sizeof(d->ip_map));
		if (named)
			memset(d->ip_name, 0, sizeof(d->ip_name));
		d->missing |= PERF_FILTER_NO_IP_MAP;
	}

	/* A guest's addresses are not those of this address space. */
	if ((groups & LOADS_ADDR_MAP) &&
	    !(readable && (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_KERNEL) &&
	      read_mapping(&snap, d->addr, &d->addr_map, NULL))) {
		memset(&d->addr_map, 0, sizeof(d->addr_map));
		d->missing |= PERF_FILTER_NO_ADDR_MAP;
	}
}
