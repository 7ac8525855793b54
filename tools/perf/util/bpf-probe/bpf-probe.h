/* SPDX-License-Identifier: GPL-2.0 */
/*
 * BPF programs as events: "-e prog.c" and "-e prog.o". This is all that the
 * rest of perf sees; Documentation/perf-bpf-probe.txt is the manual.
 */
#ifndef __PERF_BPF_PROBE_H
#define __PERF_BPF_PROBE_H

#include <errno.h>
#include <stdbool.h>
#include <linux/compiler.h>

struct evlist;
struct option;

/* Entries for a table of options. */
#define OPT_CLANG_PATH OPT_CLANG("clang-path", bpf_probe__clang_path, "path", \
				 "the clang that compiles -e FILE.c")
#define OPT_CLANG_OPT OPT_CLANG("clang-opt", bpf_probe__clang_opt, "options", \
				"further options for the clang that compiles -e FILE.c")

#if defined(HAVE_LIBBPF_SUPPORT) && defined(HAVE_LIBDW_SUPPORT) && defined(HAVE_LIBTRACEEVENT)

extern const char *bpf_probe__clang_path;
extern const char *bpf_probe__clang_opt;

#define OPT_CLANG(name, variable, arg, text) OPT_STRING(0, name, &(variable), arg, text)

/* Call before parse_options(), so that -e sees the options it needs even if they follow it. */
void bpf_probe__peek_options(int argc, const char **argv, const struct option *options);

/* Whether the event list @str seems to name a BPF file. If so, give it to the next function. */
bool bpf_probe__named_in(const char *str);
/* Load the files, add their probes and parse the whole list. Prints its own errors. */
int bpf_probe__parse_events(struct evlist *evlist, const char *str, const char *pmu_filter,
			    bool cputype_filter);

/* Once the events are open: put those that map:M.event=E terms name into their maps. */
int bpf_probe__fill_event_maps(struct evlist *evlist);

/* Remove the probes and unload the programs. */
void bpf_probe__exit(void);
/* Call first in main(). Does not return if perf has executed itself to end; see cleanup.c. */
void bpf_probe__init(int argc, const char **argv);

#else

#define OPT_CLANG(name, variable, arg, text) {						\
	.type = OPTION_STRING, .long_name = (name), .argh = (arg), .help = (text),	\
	.flags = PARSE_OPT_NOBUILD,							\
	.build_opt = "perf was built without libbpf, libdw or libtraceevent",		\
}

static inline void bpf_probe__peek_options(int argc __maybe_unused,
					   const char **argv __maybe_unused,
					   const struct option *options __maybe_unused)
{
}

static inline bool bpf_probe__named_in(const char *str __maybe_unused)
{
	return false;
}

static inline int bpf_probe__parse_events(struct evlist *evlist __maybe_unused,
					  const char *str __maybe_unused,
					  const char *pmu_filter __maybe_unused,
					  bool cputype_filter __maybe_unused)
{
	return -EOPNOTSUPP;
}

static inline int bpf_probe__fill_event_maps(struct evlist *evlist __maybe_unused)
{
	return 0;
}

static inline void bpf_probe__exit(void)
{
}

static inline void bpf_probe__init(int argc __maybe_unused, const char **argv __maybe_unused)
{
}

#endif
#endif /* __PERF_BPF_PROBE_H */
