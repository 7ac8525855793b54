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

bool filter_table__room(const struct filter_plan * const *plans, int nr, struct filter_limits *left)
{
	left->steps = FILTER_TABLE_STEPS;
	left->ranges = FILTER_TABLE_RANGES;
	left->globs = FILTER_TABLE_GLOBS;
	if (nr > FILTER_TABLE_FILTERS)
		return false;

	for (int i = 0; i < nr; i++) {
		if (first_equal(plans, i) < i)
			continue;

		left->steps -= plans[i]->nr_steps;
		for (int j = 0; j < plans[i]->nr_steps; j++) {
			if (plans[i]->steps[j].glob)
				left->globs--;
			else
				left->ranges -= plans[i]->steps[j].ranges.nr;
		}
	}
	return left->steps >= 0 && left->ranges >= 0 && left->globs >= 0;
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

int filter_table__build(struct filter_table *table, const struct filter_plan * const *plans, int nr)
{
	struct filter_table_code *code = &table->code;
	struct filter_limits left;

	if (!filter_table__room(plans, nr, &left))
		return -E2BIG;

	memset(table, 0, sizeof(*table));
	code->nr.filters = nr;
	for (int i = 0; i < nr; i++) {
		int first = first_equal(plans, i), base = code->nr.steps;

		code->starts[i] = first < i ? code->starts[first] : target(plans[i]->start, base);
		for (int j = 0; first == i && j < plans[i]->nr_steps; j++)
			add_step(table, &plans[i]->steps[j], base);
	}
	return 0;
}
