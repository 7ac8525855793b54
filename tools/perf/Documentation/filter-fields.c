// SPDX-License-Identifier: GPL-2.0
/* Writes the list of fields for perf-filter(1) from the tables that perf itself uses. */
#include <stdio.h>
#include <string.h>

#include "../util/sample-filter/pmu/pmus.h"

static void print_field(const struct filter_field *field)
{
	const struct filter_sample_bit *bit;

	bit = filter_sample_bit__find(filter_field__sample_bit(field));
	printf("%s%s", field->name, filter_field__suffix(field));
	for (int i = 0; i < FILTER_MAX_ALIASES && field->aliases[i]; i++)
		printf(", %s", field->aliases[i]);

	printf("::\n\t%s", field->help);
	if (bit && bit->option && !field->pmus[0])
		printf(" (`%s`)", bit->option);
	if (filter_sources[field->source].live_only)
		printf("; only while recording");
	if (field->cpus_text)
		printf("; %s", field->cpus_text);
	if (field->guards[0].size)
		printf("; not in every sample");
	for (const struct filter_constant *c = field->constants; c && c->name; c++)
		printf("%s`%s`", c == field->constants ? ": " : ", ", c->name);
	printf("\n\n");
}

int main(void)
{
	const struct filter_field *field, *last = NULL;

	printf("=== Of any event\n\n");
	filter_fields__for_each(filter_all_fields, field) {
		if (last && memcmp(field->pmus, last->pmus, sizeof(field->pmus)))
			printf("=== Of %s\n\n", FILTER_PMUS_TEXT(field));
		print_field(field);
		last = field;
	}
	return fflush(stdout) ? 1 : 0;
}
