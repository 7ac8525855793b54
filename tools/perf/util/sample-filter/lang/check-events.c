// SPDX-License-Identifier: GPL-2.0
/* Does a filter make sense for the events that it is to be used on? */
#include <elf.h>
#include <errno.h>
#include <string.h>

#include "../../bpf-gen/regs.h"
#include "arg-values.h"

/* The kernel and perf say ax where x86 manuals say rax or eax. */
static const struct pt_reg *find_reg(const struct pt_regs_table *table, unsigned int e_machine,
				     const char *name)
{
	const struct pt_reg *reg = pt_regs_table__by_name(table, name);

	if (!reg && (e_machine == EM_X86_64 || e_machine == EM_386) && strchr("re", *name) &&
	    !strpbrk(name, "0123456789"))
		reg = pt_regs_table__by_name(table, name + 1);
	return reg;
}

static int bind_reg(struct filter_test *test, unsigned int e_machine, struct filter_error *err)
{
	const struct pt_regs_table *table = pt_regs_table__find(e_machine);
	const struct pt_reg *reg;

	if (!table)
		return filter_error__set(err, &test->span,
					 "the registers of this architecture are not known");

	test->reg = find_reg(table, e_machine, test->reg_name);
	if (test->reg && test->reg->perf_reg >= 0)
		return 0;

	filter_error__set(err, &test->span, "unknown register '%.64s'", test->reg_name);
	filter_error__hint(err, "there are");
	pt_regs_table__for_each(table, reg) {
		if (reg->perf_reg >= 0)
			filter_error__hint(err, " %s", reg->name);
	}
	return -EINVAL;
}

static int wrong_pmu(const struct filter_test *test, struct filter_error *err)
{
	filter_error__set(err, &test->span, "none of the events has '%s'", test->field->name);
	return filter_error__hint(err, "it is a field of %s", FILTER_PMUS_TEXT(test->field));
}

static int not_recorded(const struct filter_test *test, struct filter_error *err)
{
	const struct filter_sample_bit *bit;

	bit = filter_sample_bit__find(filter_field__sample_bit(test->field));
	filter_error__set(err, &test->span, "the recording has no '%s' (%s)",
			  FILTER_QUOTE(&test->span), bit->name);
	if (!bit->option)
		return -EINVAL;
	return filter_error__hint(err, "record with 'perf record %s%s%s'", bit->option,
				  test->reg ? "=" : "", test->reg ? test->reg->name : "");
}

static bool is_recorded(const struct filter_test *test, const struct filter_event *event)
{
	return filter_field__sampled(test->field, event) &&
	       (!test->reg || (event->regs_mask >> test->reg->perf_reg & 1));
}

static int check_test(struct filter_test *test, const struct filter_setting *setting,
		      struct filter_error *err)
{
	bool suits = false, recorded = false, clock = false;

	if (test->path)
		return filter_test__check_arg(test, setting, err);
	if (filter_sources[test->field->source].live_only && !setting->live) {
		filter_error__set(err, &test->span, "'%s' works only while recording",
				  test->field->name);
		return filter_error__hint(err, "files do not hold it");
	}
	if (test->reg_name && bind_reg(test, setting->e_machine, err))
		return -EINVAL;

	for (int i = 0; i < setting->nr_events; i++) {
		suits |= filter_field__suits(test->field, &setting->events[i]);
		recorded |= is_recorded(test, &setting->events[i]);
		clock |= setting->events[i].clock;
	}

	if (!suits && test->field->pmus[0])
		return wrong_pmu(test, err);
	if (!recorded && !setting->live && filter_field__sample_bit(test->field))
		return not_recorded(test, err);
	if (!clock && test->needs_clock) {
		filter_error__set(err, &test->values[0].span,
				  "'period' is a time only on cpu-clock and task-clock");
		return filter_error__hint(err, "here it is a count: leave the unit out");
	}
	return 0;
}

int filter__check(struct filter *filter, const struct filter_setting *setting,
		  struct filter_error *err)
{
	struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (check_test(test, setting, err))
			return -EINVAL;
	}
	return 0;
}
