// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <sys/stat.h>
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
#include "util/util.h"

/* This much always fits in one compressed record. */
#define CHUNK_SIZE	(48 * 1024)

struct filtered_copy {
	struct perf_data *output;
	const char *path;		/* that the user asked for */
	char draft[PATH_MAX];		/* where the output is until it is whole, or empty */

	struct perf_session *session;
	struct perf_tool *tool;
	bool decodes_trace;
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

static int make_draft(struct filtered_copy *copy)
{
	struct perf_data *output = copy->output;
	char draft[PATH_MAX];
	int fd;

	if (snprintf(draft, sizeof(draft), "%s.XXXXXX", output->path) >= (int)sizeof(draft)) {
		errno = ENAMETOOLONG;
		return -1;
	}
	fd = mkstemp(draft);
	if (fd < 0)
		return -1;
	close(fd);
	if (output->is_dir)
		unlink(draft);

	strcpy(copy->draft, draft);
	copy->path = output->path;
	output->path = copy->draft;
	return 0;
}

static bool may_be_replaced(const char *path)
{
	struct stat st;

	if (!strcmp(path, "-"))
		return false;
	if (lstat(path, &st))
		return true;
	/* perf writes through a link, such as /dev/stdout, unless it leads to earlier data. */
	if (S_ISLNK(st.st_mode) && (stat(path, &st) || !st.st_size))
		return false;
	return S_ISREG(st.st_mode) || S_ISDIR(st.st_mode);
}

int filtered_copy__open(struct filtered_copy **copy, struct perf_data *output)
{
	if (file_filter__given()) {
		*copy = zalloc(sizeof(**copy));
		if (!*copy)
			return -1;
		(*copy)->output = output;
		if (may_be_replaced(output->path) && make_draft(*copy)) {
			zfree(copy);
			return -1;
		}
	}

	if (!perf_data__open(output))
		return 0;
	filtered_copy__close(*copy);
	*copy = NULL;
	return -1;
}

void filtered_copy__close(struct filtered_copy *copy)
{
	int saved_errno = errno;

	if (!copy)
		return;

	if (copy->draft[0] && unlink(copy->draft))
		rm_rf_perf_data(copy->draft);
	free(copy->formats);
	free(copy);
	errno = saved_errno;
}

int filtered_copy__commit(struct filtered_copy *copy)
{
	struct perf_data final = { .mode = PERF_DATA_MODE_WRITE };

	if (!copy || !copy->draft[0])
		return 0;

	/* Opening it moves an earlier file to NAME.old, as every perf command does. */
	final.path = copy->path;
	if (perf_data__open(&final))
		return -1;
	perf_data__close(&final);

	if ((copy->output->is_dir && unlink(copy->path)) || rename(copy->draft, copy->path)) {
		pr_err("Can't move %s to %s: %m\n", copy->draft, copy->path);
		return -1;
	}
	copy->draft[0] = '\0';
	return 0;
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

	if (!copy || !copy->session)
		return;

	evlist__for_each_entry(copy->session->evlist, evsel) {
		if (evsel->core.attr.defer_callchain)
			sort_records(copy);
	}
}

int filtered_copy__start(struct filtered_copy *copy, struct perf_session *session,
			 struct perf_tool *tool, struct itrace_synth_opts *itrace, u64 *written)
{
	struct perf_tool reader;
	int err;

	if (!copy)
		return 0;

	err = file_filter__attach(session, FILE_FILTER_BARE_TOOL | FILE_FILTER_COPYING);
	if (err)
		return err;
	session->filtered_copy = copy;
	copy->session = session;
	copy->tool = tool;
	copy->written = written;

	/* perf inject copies compressed records unread. Give it a reader's callback for them. */
	perf_tool__init(&reader, /*ordered_events=*/false);
	tool->compressed = reader.compressed;
	copy->write_record = tool->tracing_data;
	tool->tracing_data = copy_tracing_data;

	/* The only DSOs so far are those with a build ID in the header. Keep them all. */
	perf_session__dsos_hit_all(session);

	if (itrace && !itrace->set && perf_header__has_feat(&session->header, HEADER_AUXTRACE)) {
		pr_info("Note: --filter: decoding the hardware trace, as with --itrace\n");
		itrace_do_parse_synth_opts(itrace, /*str=*/NULL, /*unset=*/0);
	}
	copy->decodes_trace = itrace && itrace->set;

	if (file_filter__uses_names(session)) {
		symbol_conf.lazy_load_kernel_maps = false;
		sort_records(copy);
	}
	filtered_copy__new_events(copy);
	return 0;
}

/*
 * Called with no @data_size to start a record, and again after its data. Returns the bytes
 * that it has added. Every perf that knows compression reads this type of record.
 */
static ssize_t frame_record(void *record, size_t room, size_t data_size)
{
	struct perf_record_compressed *packed = record;

	if (data_size) {
		packed->header.size += data_size;
		return 0;
	}
	if (room < sizeof(*packed))
		return -1;
	packed->header = (struct perf_event_header) {
		.type = PERF_RECORD_COMPRESSED,
		.size = sizeof(*packed),
	};
	return sizeof(*packed);
}

int filtered_copy__flush(struct filtered_copy *copy)
{
	ssize_t size;

	if (!copy || !copy->chunk_len)
		return 0;

	size = zstd_compress_stream_to_records(&copy->session->zstd_data, copy->record,
					       sizeof(copy->record), copy->chunk, copy->chunk_len,
					       UINT16_MAX - sizeof(struct perf_record_compressed),
					       frame_record);
	copy->chunk_len = 0;
	if (size < 0)
		return -ENOMEM;
	if (perf_data__write(copy->output, copy->record, size) < 0)
		return -errno;
	*copy->written += size;
	return 0;
}

int filtered_copy__compress(struct filtered_copy *copy, const union perf_event *event)
{
	size_t size = event->header.size, room;
	bool packable;

	if (!copy || !copy->session || copy->session->header.env.comp_type != PERF_COMP_ZSTD)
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
