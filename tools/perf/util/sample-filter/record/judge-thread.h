/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf stage for tests on names. A sample's names depend on records in other ring
 * buffers, and reading a file's symbols takes longer than a buffer may wait. So the readers
 * only spool what they find, a thread judges it in the order of time, and the main thread
 * writes what is left, round by round and in the order in which it was read.
 *
 * A round is judged once every buffer has been read again after it: only then have all the
 * records arrived that are older than its samples.
 */
#ifndef __PERF_SAMPLE_FILTER_JUDGE_THREAD_H
#define __PERF_SAMPLE_FILTER_JUDGE_THREAD_H

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>

struct evlist;
struct judge_thread;
struct live_names;
struct mmap;

/*
 * Those that can fail return a negative errno. A long spool goes to a file in @folder.
 * No JIT is waited for once it has @max_backlog bytes.
 */
int judge_thread__start(struct judge_thread **judge, struct evlist *evlist,
			struct live_names *names, const char *folder, u64 max_backlog);
void judge_thread__stop(struct judge_thread *judge);

/* For any reader. Returns how many chunks have been added so far. */
u64 judge_thread__position(struct judge_thread *judge);
int judge_thread__add(struct judge_thread *judge, struct mmap *map, void *data, size_t size);

/*
 * The rest is for the main thread. Every buffer has been read since the position was @end.
 * With @now, judge those chunks without waiting for any JIT.
 */
int judge_thread__end_round(struct judge_thread *judge, u64 end, bool now);
/*
 * Move the chunks of the next judged round to @chunks, and return 1; or 0 if there is none.
 * It waits for those that are to be judged @now.
 */
int judge_thread__next_round(struct judge_thread *judge, struct list_head *chunks);
bool judge_thread__has_round(struct judge_thread *judge);

#endif /* __PERF_SAMPLE_FILTER_JUDGE_THREAD_H */
