/* SPDX-License-Identifier: GPL-2.0 */
/* The file that an address is in, and the place in it: see struct filter_place. */
#ifndef __PERF_FILTER_PIN_FILES_H
#define __PERF_FILTER_PIN_FILES_H

struct pin_name {
	char s[FILTER_NAME_SIZE];
} __attribute__((aligned(8)));

/* A lookup is made once for a sample: with interrupts off, a second bpf_find_vma() fails. */
struct pin_place {
	uint64_t file;
	uint64_t offset;
	bool looked_up;
	bool unknown;
};

struct pin_lookup {
	uint64_t address;
	uint64_t start;		/* of the mapping that was found */
	struct pin_place *place;
	struct pin_name *name;	/* NULL for a data address */
};

static __always_inline uint64_t file_id(const struct file *file)
{
	const struct inode *inode = file->f_inode;

	return filter_file_id(inode->i_ino, inode->i_size);
}

static long visit_mapping(struct task_struct *task, struct vm_area_struct *vma,
			  struct pin_lookup *lookup)
{
	struct pin_place *place = lookup->place;
	const struct file *file = vma->vm_file;
	const void *name;
	uint64_t len;

	lookup->start = vma->vm_start;
	place->offset = lookup->address - vma->vm_start +
			((uint64_t)vma->vm_pgoff << machine.page_shift);
	if (file)
		place->file = file_id(file);
	if (!lookup->name)
		return 0;

	if (file) {
		name = file->f_path.dentry->d_name.name;
	} else if (vma->vm_private_data) {
		place->file = FILTER_FILE_SPECIAL;
		name = bpf_core_cast(vma->vm_private_data, struct vm_special_mapping)->name;
	} else {
		return 0;
	}

	/* A name that cannot be read, or that fills the room, decides nothing. */
	len = bpf_probe_read_kernel_str(lookup->name, sizeof(*lookup->name), name);
	place->unknown = len >= sizeof(*lookup->name);
	return 0;
}

static __always_inline void find_mapping(struct pin_lookup *lookup, uint64_t address)
{
	long err = bpf_find_vma(bpf_get_current_task_btf(), address, visit_mapping, lookup, 0);

	if (err && err != -ENOENT)
		lookup->place->unknown = true;
}

/* Fill in @place, and for code @name; both are zeroed. @bss is for data. */
__noinline int pin_locate(struct pin_place *place, struct pin_name *name, uint64_t address,
			  const struct filter_table_reach *bss)
{
	struct pin_lookup lookup = { .address = address, .place = place, .name = name };

	if (!place)
		return 0;

	place->looked_up = true;
	find_mapping(&lookup, address);

	/* Anonymous memory may be the bss of the file that is mapped just below it. */
	if (!bss || place->file || !lookup.start)
		return 0;
	address -= lookup.start;
	if (address >= bss->start && (address < bss->end || bss->end == UINT32_MAX))
		find_mapping(&lookup, lookup.start - 1);
	return 0;
}

/* For a task's executable, the mm has all that is needed. */
static __always_inline void locate_in_exe(struct pin_place *place, uint64_t address)
{
	const struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	const struct file *file = mm ? mm->exe_file : NULL;

	*place = (struct pin_place) { .offset = address };
	/* In the middle of an exec the file is set, but the program is not there yet. */
	if (!file || !mm->start_code)
		return;

	place->file = file_id(file);
	place->offset -= mm->start_code;
}

#endif /* __PERF_FILTER_PIN_FILES_H */
