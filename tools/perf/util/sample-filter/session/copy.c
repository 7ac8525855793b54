// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <linux/zalloc.h>

#include "copy.h"
#include "file-filter.h"
#include "util/auxtrace.h"
#include "util/compress.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/tool.h"
#include "util/trace-event.h"

/* This much always fits in one compressed record. */
#define CHUNK_SIZE	(32 * 1024)

struct filtered_copy {
	struct perf_data *output;
	struct perf_session *session;
	struct perf_tool *tool;
	bool decodes_trace, unpacks;
	u64 *written;
	/* The tool's own callbacks, which this file wraps */
	event_oe write_round;
	event_op2 write_record;
	void *formats;			/* of tracepoints, from a pipe */
	size_t formats_size;

	/* Records that wait to be compressed */
	size_t chunk_len;
	char chunk[CHUNK_SIZE];
	u64 record[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];	/* the chunk, compressed */
};

void filtered_copy__delete(struct filtered_copy *copy)
{
	if (copy)
		free(copy->formats);
	free(copy);
}

/* The records go out sorted, so a round may end after any of them, unless one is held back. */
static int finish_round(const struct perf_tool *tool, union perf_event *event,
			struct ordered_events *oe)
{
	const struct perf_session *session = container_of(oe, struct perf_session, ordered_events);
	int err = perf_event__process_finished_round(tool, event, oe);

	if (err || file_filter__holds_samples(session))
		return err;
	return session->filtered_copy->write_round(tool, event, oe);
}

/* A filter needs them for the fields. perf parses them only from a descriptor. */
static int parse_formats(struct filtered_copy *copy __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	int fd = memfd_create("formats", MFD_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (pwrite(fd, copy->formats, copy->formats_size, 0) == (ssize_t)copy->formats_size &&
	    !copy->session->tevent.pevent)
		trace_report(fd, &copy->session->tevent, /*repipe=*/false);
	close(fd);
#endif
	return 0;
}

/* In a pipe the formats of tracepoints follow their record. A file has them in its header. */
static int copy_tracing_data(const struct perf_tool *tool, struct perf_session *session,
			     union perf_event *event)
{
	struct filtered_copy *copy = session->filtered_copy;
	ssize_t size = event->tracing_data.size;

	free(copy->formats);
	copy->formats = malloc(size);
	copy->formats_size = size;
	if (!copy->formats)
		return -ENOMEM;

	if (!perf_data__is_pipe(session->data))
		lseek(perf_data__fd(session->data), event->header.size, SEEK_CUR);
	if (perf_data__read(session->data, copy->formats, size) != size || parse_formats(copy))
		return -EIO;

	if (!perf_data__is_pipe(copy->output))
		perf_header__set_feat(&session->header, HEADER_TRACING_DATA);
	else if (copy->write_record(tool, session, event) ||
		 perf_data__write(copy->output, copy->formats, size) < 0)
		return -EIO;
	return size;
}

int filtered_copy__write_feature(struct filtered_copy *copy, int feature,
				 struct feat_writer *writer)
{
	if (!copy || feature != HEADER_TRACING_DATA || !copy->formats)
		return 0;
	return writer->write(writer, copy->formats, copy->formats_size) ?: 1;
}

void filtered_copy__see_feature(struct filtered_copy *copy, union perf_event *event)
{
	if (copy && event->feat.feat_id == HEADER_COMPRESSED)
		perf_event__process_feature(copy->tool, copy->session, event);
}

static void sort_records(struct filtered_copy *copy)
{
	struct perf_session *session = copy->session;
	struct perf_tool *tool = copy->tool;

	if (session->tool->ordered_events || copy->decodes_trace ||
	    (!perf_data__is_pipe(session->data) && !evlist__sample_id_all(session->evlist)))
		return;
	tool->ordered_events = true;
	copy->write_round = tool->finished_round;
	tool->finished_round = finish_round;
}

/* A thread can leave its samples in one CPU's buffer, and their call chain in another's. */
void filtered_copy__new_events(struct filtered_copy *copy)
{
	struct evsel *evsel;

	if (!copy || !file_filter__given())
		return;

	evlist__for_each_entry(copy->session->evlist, evsel) {
		if (evsel->core.attr.defer_callchain)
			sort_records(copy);
	}
}

/*
 * Compressed records can be copied as they are, unless the streams of several threads would
 * be mixed, or the header has lost what describes them.
 */
static bool must_unpack(const struct perf_session *session)
{
	return session->header.env.comp_type == PERF_COMP_ZSTD &&
	       (session->data->dir.nr || session->header.truncated);
}

static int find_trace_type(struct perf_session *session __maybe_unused, union perf_event *event,
			   u64 offset __maybe_unused, void *type)
{
	if (event->header.type != PERF_RECORD_AUXTRACE_INFO)
		return 0;
	*(u32 *)type = event->auxtrace_info.type;
	return 1;
}

/* perf script shows each call in a trace of branches, and the default samples of others. */
static void decode_as_script_does(struct perf_session *session, struct itrace_synth_opts *itrace)
{
	u32 type = PERF_AUXTRACE_UNKNOWN;

	pr_info("Note: --filter: decoding the hardware trace, as perf script does\n");
	perf_session__peek_events(session, session->header.data_offset, session->header.data_size,
				  find_trace_type, &type);
	itrace->default_no_sample = type == PERF_AUXTRACE_INTEL_PT ||
				    type == PERF_AUXTRACE_INTEL_BTS || type == PERF_AUXTRACE_CS_ETM;
	itrace_do_parse_synth_opts(itrace, /*str=*/NULL, /*unset=*/0);
	if (type == PERF_AUXTRACE_ARM_SPE) {
		itrace->period_type = PERF_ITRACE_PERIOD_INSTRUCTIONS;
		itrace->period = 1;
	}
}

static int start_filter(struct filtered_copy *copy, struct itrace_synth_opts *itrace)
{
	struct perf_session *session = copy->session;
	int err = file_filter__attach(session, FILE_FILTER_BARE_TOOL | FILE_FILTER_COPYING);

	if (err)
		return err;

	/* The only DSOs so far are those with a build ID in the header. Keep them all. */
	perf_session__dsos_hit_all(session);

	if (itrace && !itrace->set && perf_header__has_feat(&session->header, HEADER_AUXTRACE))
		decode_as_script_does(session, itrace);
	copy->decodes_trace = itrace && itrace->set;

	if (file_filter__uses_names(session)) {
		symbol_conf.lazy_load_kernel_maps = false;
		sort_records(copy);
	}
	filtered_copy__new_events(copy);
	return 0;
}

int filtered_copy__start(struct filtered_copy **result, struct perf_session *session,
			 struct perf_tool *tool, struct perf_data *output, u64 *written,
			 struct itrace_synth_opts *itrace, bool unpack)
{
	struct filtered_copy *copy;
	struct perf_tool reader;

	unpack |= file_filter__given() || must_unpack(session);
	if (!unpack && !perf_data__is_pipe(session->data))
		return 0;

	copy = zalloc(sizeof(*copy));
	if (!copy)
		return -ENOMEM;
	*result = copy;
	session->filtered_copy = copy;
	copy->session = session;
	copy->tool = tool;
	copy->output = output;
	copy->written = written;

	/* perf inject copies compressed records unread. Give it a reader's callback for them. */
	perf_tool__init(&reader, /*ordered_events=*/false);
	if (unpack)
		tool->compressed = reader.compressed;
	copy->unpacks = unpack;
	if (session->header.env.comp_type == PERF_COMP_ZSTD)
		perf_header__set_feat(&session->header, HEADER_COMPRESSED);
	copy->write_record = tool->tracing_data;
	tool->tracing_data = copy_tracing_data;

	return file_filter__given() ? start_filter(copy, itrace) : 0;
}

static bool has_read(const struct filtered_copy *copy, u32 type)
{
	return evlist__stats(copy->session->evlist)->nr_events[type];
}

/* A chunk makes one record, which gets its header afterwards. */
static ssize_t no_header(void *record __maybe_unused, size_t room __maybe_unused,
			 size_t data_size __maybe_unused)
{
	return 0;
}

int filtered_copy__flush(struct filtered_copy *copy)
{
	union perf_event *record;
	size_t head;
	ssize_t size;
	bool padded;

	if (!copy || !copy->chunk_len)
		return 0;

	/* Older perfs know only the kind of record that is not padded. */
	padded = has_read(copy, PERF_RECORD_COMPRESSED2);
	record = (union perf_event *)copy->record;
	head = padded ? sizeof(record->pack2) : sizeof(record->pack);
	size = zstd_compress_stream_to_records(&copy->session->zstd_data, (void *)record + head,
					       2 * CHUNK_SIZE - 2 * head, copy->chunk,
					       copy->chunk_len, 2 * CHUNK_SIZE, no_header);
	copy->chunk_len = 0;
	if (size < 0)
		return -ENOMEM;

	record->header = (struct perf_event_header) {
		.type = padded ? PERF_RECORD_COMPRESSED2 : PERF_RECORD_COMPRESSED,
		.size = padded ? PERF_ALIGN(head + size, sizeof(u64)) : head + size,
	};
	if (padded)
		record->pack2.data_size = size;
	memset((void *)record + head + size, 0, record->header.size - head - size);

	if (perf_data__write(copy->output, record, record->header.size) < 0)
		return -errno;
	*copy->written += record->header.size;
	return 0;
}

int filtered_copy__compress(struct filtered_copy *copy, const union perf_event *event)
{
	size_t size = event->header.size, room;
	bool packable;

	if (!copy || !copy->unpacks ||
	    !(has_read(copy, PERF_RECORD_COMPRESSED) || has_read(copy, PERF_RECORD_COMPRESSED2)))
		return 0;

	/* A reader unpacks each record into a buffer of the size that the header names. */
	room = min_t(size_t, CHUNK_SIZE, copy->session->header.env.comp_mmap_len);
	packable = event->header.type < PERF_RECORD_USER_TYPE_START && size <= room;
	if (!packable || copy->chunk_len + size > room) {
		int err = filtered_copy__flush(copy);

		if (err || !packable)
			return err;
	}

	memcpy(copy->chunk + copy->chunk_len, event, size);
	copy->chunk_len += size;
	return 1;
}
