// SPDX-License-Identifier: GPL-2.0
/*
 * With --itrace=d, the raw pages go to aux.smp.NN and the counter sets to
 * aux.ctr.NN, for IBM's own tools. If a file cannot be written, the error is
 * printed and decoding goes on.
 */
#include <errno.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/config.h"
#include "util/debug.h"
#include "util/hashmap.h"
#include "session.h"
#include "util/sample.h"

static size_t hash_name(long name, void *ctx __maybe_unused)
{
	return str_hash((const char *)name);
}

static bool same_name(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

static int read_config(const char *var, const char *value, void *data)
{
	struct s390_cpumsf_logs *logs = data;

	if (value && !strcmp(var, "auxtrace.dumpdir")) {
		free(logs->dir);
		logs->dir = strdup(value);
	}
	return 0;
}

int s390_cpumsf_logs__init(struct s390_cpumsf_logs *logs)
{
	struct hashmap *files = hashmap__new(hash_name, same_name, NULL);
	struct stat st;

	if (IS_ERR(files))
		return PTR_ERR(files);
	logs->files = files;

	perf_config(read_config, logs);
	if (logs->dir && (stat(logs->dir, &st) || !S_ISDIR(st.st_mode))) {
		pr_err("auxtrace.dumpdir: %s is not a directory, using the current one\n",
		       logs->dir);
		zfree(&logs->dir);
	}
	return 0;
}

void s390_cpumsf_logs__exit(struct s390_cpumsf_logs *logs)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!logs->files)
		return;

	hashmap__for_each_entry(logs->files, entry, bucket) {
		FILE *file = entry->pvalue;

		if (file && (ferror(file) | fclose(file)))
			pr_err("s390 auxtrace: could not write all of %s\n",
			       (const char *)entry->pkey);
		free((void *)entry->pkey);
	}
	hashmap__free(logs->files);
	free(logs->dir);
}

static void append(struct s390_cpumsf_logs *logs, const char *kind, u32 number, const void *data,
		   size_t size)
{
	FILE *file;
	char *path;

	if (!logs->files || asprintf(&path, "%s/aux.%s.%02x", logs->dir ?: ".", kind, number) < 0)
		return;

	if (hashmap__find(logs->files, path, &file)) {
		free(path);
	} else {
		file = fopen(path, "w");
		if (!file)
			pr_err("s390 auxtrace: cannot create %s: %m\n", path);
		if (hashmap__add(logs->files, path, file)) {
			pr_err("s390 auxtrace: no memory to write %s\n", path);
			free(path);
			if (file)
				fclose(file);
			return;
		}
	}
	if (file)
		fwrite(data, 1, size, file);
}

void s390_cpumsf_logs__pages(struct s390_cpumsf_logs *logs, u32 idx, const void *data, size_t size)
{
	append(logs, "smp", idx, data, size);
}

void s390_cpumsf_logs__counters(struct s390_cpumsf_logs *logs, const struct perf_sample *sample)
{
	/* The kernel pads raw data so that, with its 32-bit size, it fills whole words. */
	if (sample->raw_size > sizeof(u32))
		append(logs, "ctr", sample->cpu, sample->raw_data, sample->raw_size - sizeof(u32));
}
