// SPDX-License-Identifier: GPL-2.0
/* Writes the list of fields for perf-filter(1) from the table that perf itself uses. */
#include <stdio.h>

#include "../util/sample-filter/lang/fields.h"

static const char * const headings[] = {
	[FILTER_PMU_OTHER] = "Of any event",
	[FILTER_PMU_IBS_OP] = "Of ibs_op",
	[FILTER_PMU_IBS_FETCH] = "Of ibs_fetch",
	[FILTER_PMU_IBS_OP | FILTER_PMU_IBS_FETCH] = "Of ibs_op and ibs_fetch",
};

static void print_field(const struct filter_field *field)
{
	const struct filter_sample_bit *bit = filter_sample_bit__find(field->sample_bit);

	printf("%s%s", field->name, filter_field__suffix(field));
	for (int i = 0; i < FILTER_MAX_ALIASES && field->aliases[i]; i++)
		printf(", %s", field->aliases[i]);

	printf("::\n\t%s", field->help);
	if (bit && bit->option && !field->pmus)
		printf(" (`%s`)", bit->option);
	if (field->live_only)
		printf("; only while recording");
	if (*filter_field__cpus_text(field))
		printf("; %s", filter_field__cpus_text(field));
	if (field->guards[0].size)
		printf("; not in every sample");
	for (const struct filter_constant *c = field->constants; c && c->name; c++)
		printf("%s`%s`", c == field->constants ? ": " : ", ", c->name);
	printf("\n\n");
}

int main(void)
{
	const struct filter_field *field;

	filter_fields__for_each(field) {
		if (field == filter_fields || field->pmus != field[-1].pmus)
			printf("=== %s\n\n", headings[field->pmus]);
		print_field(field);
	}
	return fflush(stdout) ? 1 : 0;
}
