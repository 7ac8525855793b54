// SPDX-License-Identifier: GPL-2.0
/*
 * Storing entries in the driver's sample-data blocks. The data-entry address
 * (dear) is where the next entry goes, and the table-entry address (tear) is the
 * slot of the driver's table that names this block.
 */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <asm/timex.h>

#include "model.h"

#define TRAILER_OFFSET	(PAGE_SIZE - sizeof(struct hws_trailer_entry))
#define TABLE_LINK	1UL
#define DIAG_FORMAT	0x8005

static void store_diag(struct hws_diag_entry *diag, size_t size)
{
	/* Its contents are not public. This pattern is no format code, at any offset. */
	memset(diag->data, 0x5a, size - sizeof(*diag));
	*diag = (struct hws_diag_entry){ .def = DIAG_FORMAT };
}

/* The alert request, the overflow count and the last 16 bytes are the driver's to set. */
static void close_block(struct hws_trailer_entry *trailer, u16 diag_size)
{
	union tod_clock now;

	store_tod_clock_ext(&now);
	trailer->header.t = READ_ONCE(cpumsf_model.extended_clock);
	memset(trailer->timestamp, 0, sizeof(trailer->timestamp));
	if (trailer->header.t)
		memcpy(trailer->timestamp, &now, sizeof(now));
	else
		put_unaligned_be64(now.tod, trailer->timestamp);

	trailer->header.bsdes = sizeof(struct hws_basic_entry);
	trailer->header.dsdes = diag_size;
	trailer->header.f = 1;
}

static void go_to_next_block(struct hws_lsctl_request_block *controls)
{
	const unsigned long *slot;

	controls->tear += sizeof(*slot);
	slot = phys_to_virt(controls->tear);
	if (*slot & TABLE_LINK) {
		controls->tear = *slot & ~TABLE_LINK;
		slot = phys_to_virt(controls->tear);
	}
	WARN_ONCE(!*slot || offset_in_page(*slot), "cpumsf model: bad table entry %#lx\n", *slot);
	controls->dear = *slot;
}

bool cpumsf_model_store(struct hws_lsctl_request_block *controls,
			const struct hws_basic_entry *entry)
{
	void *block = phys_to_virt(controls->dear & PAGE_MASK);
	struct hws_trailer_entry *trailer = block + TRAILER_OFFSET;
	u16 diag_size = READ_ONCE(cpumsf_model.diag_size);
	size_t size = sizeof(*entry) + (controls->cd ? diag_size : 0);
	size_t offset = offset_in_page(controls->dear);

	/* The driver has not emptied this block since the last time round. */
	if (trailer->header.f) {
		trailer->header.overflow++;
		atomic_inc(&cpumsf_model.overflowed);
		return false;
	}

	/* There is room, unless diag_size has grown since the last entry. */
	if (offset + size <= TRAILER_OFFSET) {
		memcpy(block + offset, entry, sizeof(*entry));
		if (controls->cd)
			store_diag(block + offset + sizeof(*entry), diag_size);
		atomic_inc(&cpumsf_model.stored);
	}
	if (offset + 2 * size <= TRAILER_OFFSET) {
		controls->dear += size;
		return false;
	}

	close_block(trailer, diag_size);
	go_to_next_block(controls);
	return trailer->header.a;
}
