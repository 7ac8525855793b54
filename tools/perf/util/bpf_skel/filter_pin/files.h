/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the file that an address is in, and the offset in it: see struct filter_area. */
#ifndef __PERF_FILTER_PIN_FILES_H
#define __PERF_FILTER_PIN_FILES_H

struct pin_name {
	char s[FILTER_NAME_SIZE];
} __attribute__((aligned(8)));

/* A lookup is made once for a sample: with interrupts off, a second bpf_find_vma() fails. */
struct pin_location {
	uint64_t file;
	uint64_t stamp;
	uint64_t offset;
	bool looked_up;
	bool unknown;
	bool unnamed;	/* its name is unreadable, too long or not that of the mapping */
};

struct pin_lookup {
	uint64_t address;
	uint64_t start;		/* of the mapping that was found */
	struct pin_location *loc;
	struct pin_name *name;	/* NULL for a data address */
};

static __always_inline void identify_file(struct pin_location *loc, const struct file *file)
{
	const struct inode *inode = file->f_inode;

	loc->file = filter_file_id(inode->i_ino, inode->i_size);
	/* Before Linux 6.11 the stamp stays 0, so no file is known. */
	if (bpf_core_field_exists(inode->i_ctime_sec))
		loc->stamp = filter_file_stamp(loc->file, inode->i_ctime_sec, inode->i_ctime_nsec);
}

static long visit_mapping(struct task_struct *task, struct vm_area_struct *vma,
			  struct pin_lookup *lookup)
{
	struct pin_location *loc = lookup->loc;
	const struct file *file = vma->vm_file;
	const void *name;
	uint64_t len;

	lookup->start = vma->vm_start;
	loc->offset = lookup->address - vma->vm_start +
			((uint64_t)vma->vm_pgoff << machine.page_shift);
	if (file)
		identify_file(loc, file);
	if (!lookup->name)
		return 0;

	if (file) {
		name = file->f_path.dentry->d_name.name;
		/* A file that is mounted on its own has another name there. */
		loc->unnamed = file->f_path.dentry == file->f_path.mnt->mnt_root;
	} else if (vma->vm_private_data) {
		loc->file = FILTER_FILE_SPECIAL;
		name = bpf_core_cast(vma->vm_private_data, struct vm_special_mapping)->name;
	} else {
		return 0;
	}

	len = bpf_probe_read_kernel_str(lookup->name, sizeof(*lookup->name), name);
	loc->unnamed |= len >= sizeof(*lookup->name);
	return 0;
}

static __always_inline void find_mapping(struct pin_lookup *lookup, uint64_t address)
{
	long err = bpf_find_vma(bpf_get_current_task_btf(), address, visit_mapping, lookup, 0);

	if (err && err != -ENOENT)
		lookup->loc->unknown = true;
}

/* Fill in @loc, and for code @name; both are zeroed. @bss is for data. */
__noinline int pin_locate(struct pin_location *loc, struct pin_name *name, uint64_t address,
			  const struct filter_bss_reach *bss)
{
	struct pin_lookup lookup = { .address = address, .loc = loc, .name = name };

	if (!loc)
		return 0;

	loc->looked_up = true;
	find_mapping(&lookup, address);

	address = bss ? filter_bss__below(address, lookup.start, loc->file, *bss) : 0;
	if (address)
		find_mapping(&lookup, address);
	return 0;
}

/* For a task's executable, the mm has all that is needed. */
static __always_inline struct pin_location locate_in_exe(uint64_t address)
{
	const struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	const struct file *file = mm ? mm->exe_file : NULL;
	struct pin_location loc = { .offset = address };

	/* In the middle of an exec the file is set, but the program is not there yet. */
	if (file && mm->start_code) {
		identify_file(&loc, file);
		loc.offset -= mm->start_code;
	}
	return loc;
}

#endif /* __PERF_FILTER_PIN_FILES_H */
