// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "../plan/plan.h"
#include "pinned-table.h"

static int first_equal(const struct filter_plan * const *plans, int index)
{
	int first = 0;

	while (first < index && !filter_plan__equal(plans[first], plans[index]))
		first++;
	return first;
}

static int over_limit(long needed, int limit, const char *what, struct filter_error *err)
{
	if (needed <= limit)
		return 0;

	filter_error__set(err, NULL, "too much for the pinned filter: %ld %s, and the limit is %d",
			  needed, what, limit);
	return filter_error__hint(err, "the limit is for all events together; root has none");
}

static int check_limits(const struct filter_plan * const *plans, int nr, struct filter_error *err)
{
	long steps = 0, ranges = 0, globs = 0;
	int ret = over_limit(nr, FILTER_TABLE_FILTERS, "filtered events", err);

	for (int i = 0; i < nr && !ret; i++) {
		if (first_equal(plans, i) < i)
			continue;

		steps += plans[i]->nr_steps;
		for (int j = 0; j < plans[i]->nr_steps; j++) {
			if (plans[i]->steps[j].glob)
				globs++;
			else
				ranges += plans[i]->steps[j].ranges.nr;
		}
	}
	if (ret || over_limit(steps, FILTER_TABLE_STEPS, "steps", err) ||
	    over_limit(ranges, FILTER_TABLE_RANGES, "values and ranges", err) ||
	    over_limit(globs, FILTER_TABLE_GLOBS, "globs", err))
		return -EINVAL;
	return 0;
}

static uint16_t target(int step, int base)
{
	if (step >= 0)
		return base + step;
	return step == FILTER_KEEP ? FILTER_TABLE_KEEP : FILTER_TABLE_DROP;
}

static void add_step(struct filter_table *table, const struct filter_step *step, int base)
{
	struct filter_table_sizes *nr = &table->code.nr;

	table->code.steps[nr->steps++] = (struct filter_table_step) {
		.mask = step->operand.mask,
		.offset = step->operand.offset,
		.source = step->operand.source,
		.size = step->glob ? 1 : step->operand.size,
		.first = step->glob ? nr->globs : nr->ranges,
		.nr_ranges = step->glob ? 0 : step->ranges.nr,
		.if_true = target(step->if_true, base),
		.if_false = target(step->if_false, base),
	};

	if (step->glob) {
		filter_glob__compile(&table->globs.at[nr->globs++], step->glob);
		return;
	}
	for (int i = 0; i < step->ranges.nr; i++, nr->ranges++) {
		table->lows.at[nr->ranges] = step->ranges.at[i].low;
		table->highs.at[nr->ranges] = step->ranges.at[i].high;
	}
}

int filter_table__build(struct filter_table *table, const struct filter_plan * const *plans, int nr,
			struct filter_error *err)
{
	struct filter_table_code *code = &table->code;
	int ret = check_limits(plans, nr, err);

	if (ret)
		return ret;

	memset(table, 0, sizeof(*table));
	code->nr.filters = nr;
	for (int i = 0; i < nr; i++) {
		int first = first_equal(plans, i), base = code->nr.steps;

		code->starts[i] = first < i ? code->starts[first] : target(plans[i]->start, base);
		code->bss[i] = plans[i]->bss;
		for (int j = 0; first == i && j < plans[i]->nr_steps; j++)
			add_step(table, &plans[i]->steps[j], base);
	}
	return 0;
}
