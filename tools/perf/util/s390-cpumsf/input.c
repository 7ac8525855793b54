// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the pages of PERF_RECORD_AUXTRACE, from a file or a pipe, without
 * keeping them in memory. Each page is read again when its samples are due. A
 * pipe cannot be read twice, so its pages wait in the spool, a temporary file
 * of page-sized slots that are reused.
 */
#include <errno.h>
#include <fcntl.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perf.h"
#include "util/color.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/s390-cpumsf/decoder/dump.h"
#include "session.h"
#include "util/session.h"

#define RELEASE_STEP	(4 << 20)

/* The state of reading one PERF_RECORD_AUXTRACE. */
struct reading {
	const struct perf_record_auxtrace *record;
	struct cpumsf_stream *stream;
	bool wanted;
	u64 file_offset;	/* of the data */
	u64 size;		/* of the data, less what lies past the end of a truncated file */
	char *text;		/* for -D */
	struct cpumsf_colors colors;
};

static bool is_pipe(const struct s390_cpumsf *sf)
{
	return perf_data__is_pipe(sf->session->data);
}

static int open_spool(void)
{
	int fd = open(getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	return fd >= 0 ? fd : memfd_create("perf-s390-spool", MFD_CLOEXEC);
}

static int spool_page(struct s390_cpumsf_input *in, const u8 *page, u64 *where)
{
	ssize_t written;

	if (in->fd < 0)
		in->fd = open_spool();
	if (in->fd < 0)
		return -errno;

	if (in->nr_free_slots) {
		*where = in->free_slots[--in->nr_free_slots];
	} else {
		/* Whenever the number of slots is a power of two, double the list. */
		if (!(in->nr_slots & (in->nr_slots - 1))) {
			u64 *slots = realloc(in->free_slots, (2 * in->nr_slots + 1) * sizeof(u64));

			if (!slots)
				return -ENOMEM;
			in->free_slots = slots;
		}
		*where = in->nr_slots++ * CPUMSF_PAGE_SIZE;
	}

	written = pwrite(in->fd, page, CPUMSF_PAGE_SIZE, *where);
	if (written == CPUMSF_PAGE_SIZE)
		return 0;
	return written < 0 ? -errno : -ENOSPC;
}

static int fetch_pages(void *context, uint64_t where, size_t nr_pages, uint8_t *bytes)
{
	struct s390_cpumsf *sf = context;
	struct s390_cpumsf_input *in = &sf->input;
	ssize_t ret = preadn(in->fd, bytes, nr_pages * CPUMSF_PAGE_SIZE, where);

	if (ret <= 0)
		return ret ? -errno : -ESTALE;

	/* Free the slots last to first, so that they are reused in ascending order. */
	while (is_pipe(sf) && nr_pages--)
		in->free_slots[in->nr_free_slots++] = where + nr_pages * CPUMSF_PAGE_SIZE;
	return 0;
}

void s390_cpumsf_input__init(struct s390_cpumsf *sf)
{
	struct ordered_events *oe = &sf->session->ordered_events;

	sf->input.fd = is_pipe(sf) ? -1 : perf_data__fd(sf->session->data);
	sf->decoder.fetch = fetch_pages;
	sf->decoder.context = sf;

	/* See release_map(). */
	if (!oe->nr_events)
		ordered_events__set_copy_on_queue(oe, true);
}

void s390_cpumsf_input__exit(struct s390_cpumsf *sf)
{
	if (is_pipe(sf) && sf->input.fd >= 0)
		close(sf->input.fd);
	free(sf->input.free_slots);
}

/*
 * The session maps the whole file, and reading a record faults in the pages
 * around it, so the resident size would grow with the file. Drop the pages
 * before the current record. Queued records must be copies for this, or they
 * would still point there.
 */
static void release_map(struct s390_cpumsf *sf, u64 record_offset)
{
	struct perf_session *session = sf->session;
	u64 done = round_down(record_offset - session->one_mmap_offset, (u64)RELEASE_STEP);

	if (!session->one_mmap || !session->ordered_events.copy_on_queue ||
	    done <= sf->input.released)
		return;

	madvise(session->one_mmap_addr + sf->input.released, done - sf->input.released,
		MADV_DONTNEED);
	sf->input.released = done;
}

/* Fill the chunk with @size bytes from @pos on. Returns how many there were, or -errno. */
static ssize_t read_chunk(struct s390_cpumsf *sf, const struct reading *rd, u64 pos, size_t size)
{
	struct s390_cpumsf_input *in = &sf->input;
	size_t done = 0;

	while (done < size) {
		ssize_t ret;

		/* A read that hits the end of a pipe loses its partial data: read single pages. */
		if (is_pipe(sf))
			ret = perf_data__read(sf->session->data, in->chunk + done,
					      min_t(size_t, size - done, CPUMSF_PAGE_SIZE));
		else
			ret = pread(in->fd, in->chunk + done, size - done,
				    rd->file_offset + pos + done);
		if (ret < 0)
			return -errno;
		if (!ret)
			break;
		done += ret;
	}
	return done;
}

static char *dump_page(struct s390_cpumsf *sf, const struct reading *rd, char *text,
		       const u8 *bytes, size_t size, u64 pos)
{
	struct cpumsf_page page;
	enum cpumsf_damage damage;

	damage = cpumsf_page__parse(&page, bytes, size, sf->decoder.machine_type);
	if (damage && !sf->dump_damaged++)
		sf->dump_first_damaged = rd->file_offset + pos;
	return cpumsf_dump_page(text, &page, damage, pos, &rd->colors);
}

static int queue_page(struct s390_cpumsf *sf, const struct reading *rd, const u8 *bytes,
		      size_t size, u64 pos)
{
	u64 where = rd->file_offset + pos;

	if (is_pipe(sf) && rd->wanted) {
		int err = spool_page(&sf->input, bytes, &where);

		if (err) {
			pr_err("s390 auxtrace: cannot write a temporary file in %s (set TMPDIR)\n",
			       getenv("TMPDIR") ?: "/tmp");
			return err;
		}
	}
	return cpumsf_decoder__add_page(&sf->decoder, rd->stream, bytes, size, where,
					rd->record->offset + pos + size);
}

/* Spare stdio a copy of it all. What the descriptor does not take, stdio retries or reports. */
static void print_text(const char *text, size_t size)
{
	ssize_t done = fflush(stdout) ? 0 : write(fileno(stdout), text, size);

	done = max_t(ssize_t, done, 0);
	fwrite(text + done, 1, size - done, stdout);
}

static int use_chunk(struct s390_cpumsf *sf, const struct reading *rd, u64 pos, size_t size)
{
	char *text = rd->text;
	int err = 0;

	for (size_t at = 0; at < size && !err; at += CPUMSF_PAGE_SIZE) {
		size_t len = min_t(size_t, size - at, CPUMSF_PAGE_SIZE);

		if (text)
			text = dump_page(sf, rd, text, sf->input.chunk + at, len, pos + at);
		else if (rd->stream)
			err = queue_page(sf, rd, sf->input.chunk + at, len, pos + at);
	}

	if (text)
		print_text(rd->text, text - rd->text);
	else if (rd->wanted)
		s390_cpumsf_logs__pages(&sf->logs, rd->record->idx, sf->input.chunk, size);
	return err;
}

static int read_pages(struct s390_cpumsf *sf, const struct reading *rd)
{
	for (u64 pos = 0; pos < rd->record->size && !session_done();
	     pos += sizeof(sf->input.chunk)) {
		size_t size = min_t(u64, rd->record->size - pos, sizeof(sf->input.chunk));
		ssize_t got = read_chunk(sf, rd, pos, min_t(u64, size, rd->size - pos));
		bool cut = got < (ssize_t)size;
		int err;

		if (got < 0)
			return got;

		/* A page in which the input ends counts as missing, not as damaged. */
		err = use_chunk(sf, rd, pos, cut ? round_down(got, CPUMSF_PAGE_SIZE) : got);
		if (cut)
			perf_header__set_truncated(&sf->session->header);
		if (cut || err)
			return err;
	}
	return 0;
}

static int start_dump(struct reading *rd)
{
	rd->text = malloc(S390_CPUMSF_CHUNK_PAGES * CPUMSF_DUMP_SIZE);
	if (!rd->text)
		return -ENOMEM;

	/* The first color_fprintf() also sets perf_use_color_default. */
	fputs(".\n", stdout);
	color_fprintf(stdout, PERF_COLOR_BLUE, ". ... s390 AUX data: size %llu bytes\n",
		      (unsigned long long)rd->record->size);
	rd->colors.on = perf_use_color_default ? PERF_COLOR_BLUE : "";
	rd->colors.off = perf_use_color_default ? PERF_COLOR_RESET : "";
	return 0;
}

static int start_decoding(struct s390_cpumsf *sf, struct reading *rd)
{
	const struct perf_env *env = &sf->session->header.env;
	int cpu = rd->record->cpu;

	/* perf indexes its topology with a sample's CPU without checking it. */
	if (cpu < 0 || (env->cpu && cpu >= env->nr_cpus_avail))
		cpu = -1;

	rd->stream = cpumsf_decoder__stream(&sf->decoder, cpu, rd->record->tid, /*create=*/true);
	if (!rd->stream)
		return -ENOMEM;
	rd->stream->muted = !rd->wanted;
	return 0;
}

static bool cpu_is_wanted(const struct s390_cpumsf *sf, u32 cpu)
{
	const unsigned long *cpus = sf->opts.cpu_bitmap;

	return !cpus || cpu == (u32)-1 || (cpu < MAX_NR_CPUS && test_bit(cpu, cpus));
}

int s390_cpumsf_input__read(struct s390_cpumsf *sf, const struct perf_record_auxtrace *record)
{
	const struct perf_header *header = &sf->session->header;
	struct reading rd = {
		.record = record,
		.wanted = cpu_is_wanted(sf, record->cpu),
		.size = record->size,
	};
	int err = 0;

	if (!is_pipe(sf)) {
		u64 end = header->data_offset + header->data_size;
		off_t offset = lseek(sf->input.fd, 0, SEEK_CUR);

		if (offset < 0)
			return -errno;
		rd.file_offset = offset;
		rd.size = end > rd.file_offset ? min(rd.size, end - rd.file_offset) : 0;
		release_map(sf, rd.file_offset - record->header.size);
	}

	if (dump_trace && rd.wanted)
		err = start_dump(&rd);
	else if (!dump_trace && record->size)
		err = start_decoding(sf, &rd);

	if (!err)
		err = read_pages(sf, &rd);
	free(rd.text);
	return err;
}
