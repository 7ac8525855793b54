/* SPDX-License-Identifier: GPL-2.0 */
/* The output of perf inject, which takes the place of an earlier one only once it is whole. */
#ifndef __PERF_DATA_FILE_INJECT_OUTPUT_H
#define __PERF_DATA_FILE_INJECT_OUTPUT_H

#include "earlier.h"

struct perf_data;

struct inject_output {
	struct perf_data *data;
	struct earlier_output earlier;
	bool drafted;		/* it is not written in place */
	const char *draft;	/* its name, once it has one */
};

/* As perf_data__open(), with a message. @input is the path of the input. */
int inject_output__open(struct inject_output *out, struct perf_data *data, const char *input);
/* The records of a file are buffered from here, until the flush. That returns 0 or -errno. */
void inject_output__buffer(struct inject_output *out);
int inject_output__flush(struct inject_output *out);
/*
 * All records and the header have been written. For a directory, data->path then names one to
 * which more can be added. Returns 0 or a negative errno.
 */
int inject_output__seal(struct inject_output *out);
/* Copy the folders in @from that match @glob, with @suffix after their names. 0 or -1. */
int inject_output__add_folders(struct inject_output *out, const char *from, const char *glob,
			       const char *suffix);
/* Put it in place if @status is 0, or else discard it. Returns the command's status. */
int inject_output__close(struct inject_output *out, int status);

#endif /* __PERF_DATA_FILE_INJECT_OUTPUT_H */
