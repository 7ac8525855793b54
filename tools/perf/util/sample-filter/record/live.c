// SPDX-License-Identifier: GPL-2.0
/* Which --filter options apply to which events, and the phases that live.h lists. */
#include <stdlib.h>
#include <unistd.h>
#include <linux/zalloc.h>

#include "util/bpf-gen/regs.h"
#include "judge.h"
#include "live-private.h"
#include "s390-pages.h"
#include "util/sample-filter/lang/near-misses.h"
#include "util/sample-filter/names/scope.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/common/probe.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/off_cpu.h"
#include "util/record.h"
#include "util/s390-cpumsf/event.h"
#include "util/util.h"

static bool always_for_all, allows_objdump;

void sample_filters__apply_to_all_events(void)
{
	always_for_all = true;
}

void sample_filters__allow_objdump(void)
{
	allows_objdump = true;
}

static int add_parts(struct live_filter *live, const struct filter *filter)
{
	const struct filter_node *part, **parts;

	/* Each part has at least one test, so this is enough. */
	parts = realloc(live->parts, (live->nr_parts + filter->nr_tests) * sizeof(*parts));
	if (!parts)
		return -ENOMEM;
	live->parts = parts;

	filter_node__for_each_child(&filter->root, part)
		live->parts[live->nr_parts++] = part;
	return 0;
}

static int evsel__add_option(struct evsel *evsel, struct live_option *option)
{
	struct live_filter *live = evsel->live_filter ?: zalloc(sizeof(*live));
	struct live_option **options;

	if (!live)
		return -ENOMEM;
	evsel->live_filter = live;

	options = realloc(live->options, (live->nr_options + 1) * sizeof(*options));
	if (!options)
		return -ENOMEM;
	live->options = options;
	live->options[live->nr_options++] = option;
	return add_parts(live, &option->filter);
}

static bool may_have_args(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	}
	return evlist__empty(evlist);
}

int evlist__add_sample_filter(struct evlist *evlist, struct evsel *evsel, const char *text)
{
	struct live_options **options = evlist__sample_filters(evlist);
	struct live_option **option;

	if (!*options)
		*options = zalloc(sizeof(**options));
	if (!*options)
		return -ENOMEM;

	/* After '-e a,b' one option comes here once for each event. */
	option = &(*options)->first;
	while (*option && (*option)->argument != text)
		option = &(*option)->next;

	if (!*option) {
		*option = zalloc(sizeof(**option));
		if (!*option)
			return -ENOMEM;
		(*option)->argument = text;
		(*option)->for_all = !evsel || always_for_all;
		(*option)->filter.bare_args = may_have_args(evlist);
		sample_filter__parse_option(&(*option)->filter, text);
	}
	return (*option)->for_all ? 0 : evsel__add_option(evsel, *option);
}

static int refuse(const char *message, const char *hint)
{
	struct filter_error err;

	filter_error__set(&err, NULL, "%s", message);
	filter_error__hint(&err, "%s", hint);
	return sample_filter__report(&err);
}

int evlist__refuse_sample_filters(struct evlist *evlist)
{
	if (!*evlist__sample_filters(evlist))
		return 0;
	return refuse("sample filters need sampling, and this command only counts",
		      LIVE_USE_RECORD);
}

/* Do its samples come from the kernel's overflow handler, or from what perf itself decodes? */
static bool evsel__can_be_filtered(struct evsel *evsel)
{
	if (evsel__is_bpf_output(evsel))
		return evsel__name_is(evsel, OFFCPU_EVENT);
	if (evsel__records_cpumsf_pages(evsel))
		return true;
	return !evsel__is_aux_event(evsel) && !evsel__is_dummy_event(evsel) &&
	       !evsel__is_non_perf_event_open_pmu(evsel);
}

/* Commands add tracepoints for their own needs, so one has only the filters that follow it. */
static bool evsel__takes_filter_for_all(struct evsel *evsel)
{
	return evsel__can_be_filtered(evsel) && !evsel__is_tracepoint(evsel);
}

bool evlist__may_filter_all(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		enum filter_blind_spot blind = evsel__blind_spot(evsel);

		if (!evsel__takes_filter_for_all(evsel) || blind == FILTER_SEES_WRONG_TASK ||
		    blind == FILTER_SEES_NOTHING)
			return false;
	}
	return live_kernel__may_load();
}

bool evlist__filters_need_maps(struct evlist *evlist)
{
	const struct live_options *options = *evlist__sample_filters(evlist);
	const struct live_option *option;
	const struct filter_test *test;

	for (option = options ? options->first : NULL; option; option = option->next) {
		filter__for_each_test(&option->filter, test) {
			if (filter_type__is_location(test->field->type))
				return true;
		}
	}
	return false;
}

static int apply_to_all_events(struct evlist *evlist, struct live_option *option)
{
	struct evsel *evsel;
	int err = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__takes_filter_for_all(evsel))
			err = err ?: evsel__add_option(evsel, option);
		else if (!evsel__is_dummy_event(evsel))
			pr_warning("Warning: --filter: a sample filter does not apply to %s\n",
				   evsel__name(evsel));
	}
	return err;
}

static int check_types(const struct filter *filter, struct filter_error *err)
{
	const struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (test->field->type != FILTER_TYPE_DATA_TYPE || allows_objdump)
			continue;
		filter_error__set(err, &test->span,
				  "'type' disassembles code, which this command cannot wait for");
		return filter_error__hint(err, "use 'perf record'");
	}
	return 0;
}

static int check_option(struct filter *filter, const struct filter_setting *setting)
{
	struct filter_error err;

	if (!setting->nr_events)
		return refuse("none of the events has samples that can be filtered while recording",
			      "a tracepoint's filter goes after its -e; for others, use 'perf report --filter'");
	if (filter__check(filter, setting, &err) || check_types(filter, &err))
		return sample_filter__report(&err);
	sample_filter__warn(filter, setting);
	return 0;
}

/* Only an open event has its final name. */
static int check_event_names(struct filter *filter, const struct filter_setting *setting)
{
	sample_filter__warn_of_events(filter, setting);
	return 0;
}

/* Call @fn with the events that @option applies to. */
static int with_events(struct evlist *evlist, struct live_option *option,
		       int (*fn)(struct filter *filter, const struct filter_setting *setting))
{
	struct filter_event *events = calloc(evlist__nr_entries(evlist) + 1, sizeof(*events));
	struct filter_setting setting = { events, 0, pt_regs_host_machine(), true };
	struct evsel *evsel;
	int ret;

	if (!events)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__has_option(evsel, option) && evsel__can_be_filtered(evsel))
			evsel__describe_for_filter(evsel, &events[setting.nr_events++]);
	}
	ret = fn(&option->filter, &setting);
	free(events);
	return ret;
}

static int check_limits(const struct live_filter *live)
{
	struct filter_error err;
	size_t text_len = 0;
	int nr_tests = 0;

	for (int i = 0; i < live->nr_options; i++) {
		nr_tests += live->options[i]->filter.nr_tests;
		text_len += live->options[i]->filter.text_len;
	}
	if (nr_tests <= FILTER_MAX_TESTS && text_len <= FILTER_MAX_TEXT)
		return 0;

	filter_error__set(&err, NULL, "too much for one event: the limit is %d tests and %d KiB",
			  FILTER_MAX_TESTS, FILTER_MAX_TEXT / 1024);
	return sample_filter__report(&err);
}

/* An ordinary user's event falls back to ':u' when it is opened. */
static bool will_exclude_kernel(const struct evsel *evsel, const struct record_opts *opts)
{
	return evsel->core.attr.exclude_kernel || opts->all_user || !perf_event_paranoid_check(1);
}

static int look_up_names(struct evlist *evlist, struct record_opts *opts, const char **workload)
{
	struct name_scope scope = { .workload = workload, .target = &opts->target };
	struct live_options *options = *evlist__sample_filters(evlist);
	struct live_option *option;
	struct filter_error err;
	struct evsel *evsel;
	bool kernel = false;
	int ret = 0;

	options->names = zalloc(sizeof(*options->names));
	if (!options->names)
		return -ENOMEM;
	live_names__init(options->names);
	scope.resolver = &options->names->resolver;
	scope.threads = evlist__core(evlist)->threads;

	evlist__for_each_filtered(evlist, evsel) {
		evsel->live_filter->names = options->names;
		evsel->live_filter->target = &opts->target;
		evsel->live_filter->counting = options->counting;
		kernel |= !will_exclude_kernel(evsel, opts);
	}
	live_options__for_each(options, option)
		name_resolver__add(scope.resolver, &option->filter);
	if (kernel && scope.resolver->nr_slots)
		scope.kernel = live_tasks__machine(&options->names->tasks, /*with_kernel=*/true);

	evlist__for_each_filtered(evlist, evsel) {
		if (scope.resolver->nr_slots && evsel->probe && evsel->probe->path)
			name_scope__find_named(&scope, evsel->probe->path);
	}
	live_options__for_each(options, option)
		ret = ret ?: name_scope__check(&scope, &option->filter, &err);
	live_options__for_each(options, option) {
		if (!ret && option->filter.root.uses_records && live_backend__choose())
			name_scope__index(&scope, &option->filter);
		if (!ret && (option->filter.arena.failed || name_resolver__failed(scope.resolver)))
			ret = filter_error__no_memory(&err);
	}
	name_scope__exit(&scope);
	return ret ? sample_filter__report(&err) : 0;
}

static int check_all(struct evlist *evlist, struct record_opts *opts, const char **workload)
{
	struct live_options *options = *evlist__sample_filters(evlist);
	struct live_option *option;
	struct evsel *evsel;
	int err = 0;

	live_options__for_each(options, option) {
		if (!err && option->for_all)
			err = apply_to_all_events(evlist, option);
	}
	err = err ?: evlist__find_probe_args(evlist, options);
	live_options__for_each(options, option)
		err = err ?: with_events(evlist, option, check_option);
	if (err)
		return err;

	evlist__for_each_filtered(evlist, evsel) {
		if (!evsel__can_be_filtered(evsel))
			evsel__exit_sample_filter(evsel);
		else if (check_limits(evsel->live_filter) || evsel__check_s390_filter(evsel, opts))
			return -EINVAL;
	}

	err = look_up_names(evlist, opts, workload);
	if (err)
		return err;
	evlist__for_each_filtered(evlist, evsel) {
		err = evsel__precheck_filter(evsel, will_exclude_kernel(evsel, opts));
		if (err)
			return err;
	}
	return options->counting ? 0 : evlist__track_for_filters(evlist, opts);
}

int evlist__check_sample_filters(struct evlist *evlist, struct record_opts *opts,
				 const char **workload)
{
	struct live_options *options = *evlist__sample_filters(evlist);

	if (!options)
		return 0;
	if (!options->checked) {
		options->checked = true;
		options->err = check_all(evlist, opts, workload);
	}
	return options->err;
}

/* perf record does that again, once it is ready. */
static int begin(struct evlist *evlist)
{
	int err = evlist__begin_for_filters(evlist);
	const struct live_option *option;

	if (err || verbose < 0)
		return err;
	live_options__for_each(*evlist__sample_filters(evlist), option)
		filter__warn_of_times(&option->filter, evlist__filters_began(evlist), stderr);
	return 0;
}

int evlist__start_sample_filters(struct evlist *evlist, struct evsel **err_evsel)
{
	const struct live_options *options = *evlist__sample_filters(evlist);
	struct live_option *option;
	struct evsel *evsel;
	int err;

	tracepoint_trials__close();
	if (!options)
		return 0;

	*err_evsel = evlist__first(evlist);
	err = options->checked ? options->err : evlist__refuse_sample_filters(evlist);
	live_options__for_each(options, option)
		err = err ?: with_events(evlist, option, check_event_names);

	evlist__for_each_filtered(evlist, evsel) {
		/* The members of a ':S' group are only read. */
		if (!evsel->core.attr.sample_period)
			evsel__exit_sample_filter(evsel);
	}
	err = err ?: evlist__start_stages(evlist);
	if (!err && evlist__filters_test_times(evlist))
		err = begin(evlist);

	live_kernel__forget();
	errno = -err;
	return err;
}

u64 evsel__filter_dropped_count(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;

	return live && live->backend && live->backend->dropped ? live->backend->dropped(evsel) : 0;
}

u64 evsel__dropped_by_perf(const struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;

	return live ? __atomic_load_n(&live->dropped_by_perf, __ATOMIC_RELAXED) : 0;
}

void evlist__warn_of_cut_strings(struct evlist *evlist)
{
	const struct live_options *options = *evlist__sample_filters(evlist);
	const struct live_option *option;

	for (option = options ? options->first : NULL; option; option = option->next)
		filter__warn_of_cuts(&option->filter, stderr);
}

void evlist__filters_saw_comm(struct evlist *evlist, const char *name)
{
	const struct live_options *options = *evlist__sample_filters(evlist);

	if (options && options->names)
		seen_comms__add(&options->names->comms, name);
}

void evsel__exit_sample_filter(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;

	if (!live)
		return;

	for (int i = 0; i < live->nr_links; i++)
		close(live->links[i]);
	if (live->backend && live->backend->destroy)
		live->backend->destroy(evsel);
	filter_plan__release(&live->plan);
	free(live->judge.parts);
	free(live->ftrace);
	free(live->links);
	free(live->parts);
	free(live->options);
	zfree(&evsel->live_filter);
}

void evlist__exit_sample_filters(struct evlist *evlist)
{
	struct live_options *options = *evlist__sample_filters(evlist);

	if (options && options->names) {
		live_names__exit(options->names);
		free(options->names);
	}
	while (options && options->first) {
		struct live_option *option = options->first;

		options->first = option->next;
		filter__release(&option->filter);
		free(option);
	}
	zfree(evlist__sample_filters(evlist));
}
