// SPDX-License-Identifier: GPL-2.0
/* Detects a truncated recording, and makes its header describe only what is left. */
#include "truncated.h"

#include <byteswap.h>
#include <internal/lib.h>
#include <linux/bitmap.h>
#include <linux/bitops.h>
#include <sys/stat.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/header.h"
#include "util/session.h"

void perf_header__set_truncated(struct perf_header *header)
{
	if (!header->truncated)
		pr_warning("The recording is truncated; using the part that is there.\n");
	header->truncated = true;
}

static bool fits(u64 offset, u64 size, u64 file_size)
{
	return offset <= file_size && size <= file_size - offset;
}

static bool section_fits(const struct perf_header *header, int fd, int index, u64 file_size)
{
	struct perf_file_section section;

	if (preadn(fd, &section, sizeof(section), header->feat_offset + index * sizeof(section)) !=
	    sizeof(section))
		return false;

	if (header->needs_swap)
		return fits(bswap_64(section.offset), bswap_64(section.size), file_size);
	return fits(section.offset, section.size, file_size);
}

void perf_header__fit_to_file(struct perf_header *header, int fd)
{
	bool lost = false;
	int feat, index = 0;
	struct stat st;

	/* A size of 0 is another case: perf record was killed, and has written no features. */
	if (!header->data_size || fstat(fd, &st) || !S_ISREG(st.st_mode))
		return;

	if (!fits(header->data_offset, header->data_size, st.st_size)) {
		lost = true;
		header->data_size = st.st_size - min_t(u64, header->data_offset, st.st_size);
	}

	/*
	 * A feature's index in the table depends on those before it: drop all
	 * from the first lost.
	 */
	for_each_set_bit(feat, header->adds_features, HEADER_FEAT_BITS) {
		lost = lost || !section_fits(header, fd, index++, st.st_size);
		if (lost)
			__clear_bit(feat, header->adds_features);
	}

	if (lost)
		perf_header__set_truncated(header);
}

bool perf_header__record_is_cut(const struct perf_header *header, int fd, u64 pos, u64 end)
{
	struct perf_event_header record;

	if (!header->truncated || end - pos >= PERF_SAMPLE_MAX_SIZE)
		return false;
	if (preadn(fd, &record, sizeof(record), pos) != sizeof(record))
		return true;
	return (header->needs_swap ? bswap_16(record.size) : record.size) > end - pos;
}

ssize_t perf_session__read_record_header(struct perf_session *session,
					 struct perf_event_header *record)
{
	u8 *first = (u8 *)record;
	ssize_t ret;

	/*
	 * perf_data__read() returns 0 at the end of the pipe even after a
	 * partial read. Detect that with a byte that starts no record type, in
	 * either byte order.
	 */
	*first = 0xff;
	ret = perf_data__read(session->data, record, sizeof(*record));
	if (!ret && *first != 0xff)
		perf_header__set_truncated(&session->header);
	return ret;
}
