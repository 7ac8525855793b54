// SPDX-License-Identifier: GPL-2.0
/* Detects a truncated recording, and makes its header describe only what is left. */
#include "truncated.h"

#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/bitmap.h>
#include <linux/bitops.h>
#include <linux/sizes.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/header.h"
#include "util/session.h"
#include "util/tool.h"
#include "util/trace-event.h"

/* For a recording that has lost the size of its ring buffers. It is only address space. */
#define MAX_UNPACKED_SIZE	SZ_256M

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

/* The records cannot be found or read without these, which have had only one form so far. */
static void assume_feature(struct perf_session *session, int feat)
{
	if (feat == HEADER_COMPRESSED) {
		session->header.env.comp_type = PERF_COMP_ZSTD;
		session->header.env.comp_mmap_len = SZ_512K;
	} else if (feat == HEADER_DIR_FORMAT) {
		session->data->dir.version = PERF_DIR_VERSION;
	}
}

void perf_session__fit_to_file(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	int fd = perf_data__fd(session->data);
	bool lost, unfinished;
	int feat, index = 0;
	struct stat st;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return;

	/* perf record gives the size last of all. With no data, the features would be here. */
	unfinished = !header->data_size && !section_fits(header, fd, 0, st.st_size);
	lost = unfinished || !fits(header->data_offset, header->data_size, st.st_size);
	if (lost)
		header->data_size = st.st_size - min_t(u64, header->data_offset, st.st_size);

	/*
	 * A feature's index in the table depends on those before it: drop all
	 * from the first lost.
	 */
	for_each_set_bit(feat, header->adds_features, HEADER_FEAT_BITS) {
		lost = lost || !section_fits(header, fd, index++, st.st_size);
		if (!lost)
			continue;
		__clear_bit(feat, header->adds_features);
		assume_feature(session, feat);
	}

	if (lost)
		perf_header__set_truncated(header);
}

int perf_session__check_truncated(struct perf_session *session)
{
	const struct perf_header *header = &session->header;

	if (!header->truncated || perf_header__has_feat(header, HEADER_TRACING_DATA) ||
	    !have_tracepoints(&evlist__core(session->evlist)->entries))
		return 0;

	/* This machine's formats may be those of other tracepoints with the same numbers. */
	pr_err("The formats of its tracepoints were in the missing part.\n");
	return -EINVAL;
}

/* @event, whose header is in our byte order, has only its first @size bytes. */
static void unpack_whole_blocks(struct perf_session *session, union perf_event *event, size_t size,
				u64 pos)
{
	struct perf_tool reader;

	/* Some tools only copy such records. */
	perf_tool__init(&reader, /*ordered_events=*/false);
	if (session->tool->compressed != reader.compressed)
		return;

	if (event->header.type == PERF_RECORD_COMPRESSED2 && size > sizeof(event->pack2)) {
		u64 packed = event->pack2.data_size;

		if (session->header.needs_swap)
			packed = bswap_64(packed);
		event->pack2.data_size = min_t(u64, packed, size - sizeof(event->pack2));
	} else if (event->header.type != PERF_RECORD_COMPRESSED) {
		return;
	}
	event->header.size = size;
	reader.compressed(session->tool, session, event, pos, session->data->path);
}

int perf_session__record_is_cut(struct perf_session *session, int fd, u64 pos, u64 end)
{
	struct perf_event_header record = { .size = UINT16_MAX };
	u64 left = end - pos;
	union perf_event *event;

	if (left > UINT16_MAX)
		return 0;
	if (left >= sizeof(record) && preadn(fd, &record, sizeof(record), pos) < 0)
		return -errno;
	if (session->header.needs_swap)
		perf_event_header__bswap(&record);
	if (record.size <= left)
		return 0;

	/* The header does not give the sizes of the other files of a directory. */
	if (!session->header.truncated && fd == perf_data__fd(session->data)) {
		pr_err("%#" PRIx64 ": damaged record, which runs past the end of the data\n", pos);
		return -EINVAL;
	}

	perf_header__set_truncated(&session->header);
	event = left > sizeof(record) ? malloc(PERF_SAMPLE_MAX_SIZE) : NULL;
	if (event && preadn(fd, event, left, pos) > 0) {
		event->header = record;
		unpack_whole_blocks(session, event, left, pos);
	}
	free(event);
	return 1;
}

/* perf_data__read() does not say how much it had read when the pipe ended. */
static ssize_t read_some(struct perf_data_file *file, void *buf, size_t size)
{
	ssize_t got;

	if (file->use_stdio) {
		got = fread(buf, 1, size, file->fptr);
		return !got && ferror(file->fptr) ? -1 : got;
	}
	do {
		got = read(file->fd, buf, size);
	} while (got < 0 && errno == EINTR);
	return got;
}

ssize_t perf_session__read_record(struct perf_session *session, union perf_event *event,
				  size_t have, size_t size)
{
	size_t end = have + size;

	while (have < end) {
		ssize_t got = read_some(&session->data->file, (void *)event + have, end - have);

		if (got < 0)
			return got;
		if (!got)
			break;
		have += got;
	}
	if (have == end)
		return size;

	if (have)
		perf_header__set_truncated(&session->header);
	if (have > sizeof(event->header))
		unpack_whole_blocks(session, event, have, /*pos=*/0);
	return 0;
}

static bool guesses_unpacked_size(const struct perf_header *header)
{
	return header->truncated && header->env.comp_mmap_len;
}

size_t perf_header__unpacked_size(const struct perf_header *header)
{
	size_t size = header->env.comp_mmap_len;

	return guesses_unpacked_size(header) ? max_t(size_t, size, MAX_UNPACKED_SIZE) : size;
}

struct decomp *perf_header__fit_decomp(const struct perf_header *header, struct decomp *decomp)
{
	size_t size = sizeof(*decomp) + decomp->size;
	struct decomp *copy;

	if (!guesses_unpacked_size(header))
		return decomp;

	/* Cut short in place, each would count towards vm.max_map_count. Copies are merged. */
	copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
	if (copy == MAP_FAILED)
		return decomp;
	memcpy(copy, decomp, size);
	copy->mmap_len = size;
	munmap(decomp, decomp->mmap_len);
	return copy;
}
