// SPDX-License-Identifier: GPL-2.0
/* A plan as text, for whoever wonders what the kernel has been asked. */
#include <inttypes.h>

#include "plan.h"

#define MAX_RANGES_SHOWN	6

#define SOURCE_NAME(name, ...) \
	[FILTER_SRC_##name] = #name,

static const char * const source_names[FILTER_MAX_SOURCES] = {
	FILTER_SOURCES(SOURCE_NAME, SOURCE_NAME, SOURCE_NAME, SOURCE_NAME)
};

static void print_target(int step, FILE *out)
{
	if (step >= 0)
		fprintf(out, "%d", step);
	else
		fputs(step == FILTER_KEEP ? "keep" : "drop", out);
}

static void print_ranges(const struct filter_ranges *ranges, FILE *out)
{
	for (int i = 0; i < ranges->nr && i < MAX_RANGES_SHOWN; i++) {
		fprintf(out, "%s%#" PRIx64, i ? ", " : " in {", ranges->at[i].low);
		if (ranges->at[i].high != ranges->at[i].low)
			fprintf(out, "..%#" PRIx64, ranges->at[i].high);
	}
	if (ranges->nr > MAX_RANGES_SHOWN)
		fprintf(out, " and %d more", ranges->nr - MAX_RANGES_SHOWN);
	fputc('}', out);
}

void filter_plan__print(const struct filter_plan *plan, FILE *out)
{
	for (int i = 0; i < plan->nr_steps; i++) {
		const struct filter_step *step = &plan->steps[i];
		enum filter_source source = step->operand.source;

		if (source >= FILTER_SRC_FIRST_ARG)
			fprintf(out, "  %4d: ARG%d", i, source - FILTER_SRC_FIRST_ARG);
		else
			fprintf(out, "  %4d: %s", i, source_names[source]);
		if (step->operand.offset)
			fprintf(out, "[%" PRIu32 "]", step->operand.offset);
		if (step->operand.mask != UINT64_MAX)
			fprintf(out, " & %#" PRIx64, step->operand.mask);
		if (step->glob)
			fprintf(out, " ~ \"%s\"", step->glob);
		else
			print_ranges(&step->ranges, out);

		fputs(" ? ", out);
		print_target(step->if_true, out);
		fputs(" : ", out);
		print_target(step->if_false, out);
		fputc('\n', out);
	}
}
