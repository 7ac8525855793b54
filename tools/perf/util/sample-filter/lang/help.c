// SPDX-License-Identifier: GPL-2.0
/* '--filter help'. A field's line starts with two spaces and its name; no other line does. */
#include <string.h>

#include "../../bpf-gen/regs.h"
#include "filter.h"

#define HELP_COLUMN	29
#define LINE_WIDTH	80

static const char syntax[] =
	"A filter keeps the samples for which its expression is true.\n"
	"\n"
	"Tests:   FIELD (not zero), FIELD == VALUE (also != < <= > >= &),\n"
	"         FIELD in {A, B}, FIELD in LOW..HIGH, FIELD ~ \"glob*\",\n"
	"         FIELD ~ {\"a*\", \"b*\"}, cgroup under PATH; also 'not in', !~, 'not under'\n"
	"Logic:   ! not, && and, || or, (...); ',' is an 'and' that binds loosest\n"
	"Numbers: 0x1f, 1_000, 5k, 2M, 1G; 4KiB for addresses and page sizes;\n"
	"         ns, us, ms, s for time and elapsed, and for the period of a clock\n"
	"Probes:  args.NAME, args.req->len, args.buf[0], arg0, retval, retval:s32, str(arg1);\n"
	"         args.NAME, or NAME alone, is also a field of a tracepoint\n"
	"File:    --filter @FILE reads the expression from FILE; # starts a comment\n"
	"Example: --filter 'mem_op == load && weight > 200 && comm ~ \"postgres*\"'\n";

/* Add a word to a list under a field's help, and return the column where it ends. */
static int print_word(FILE *out, int column, const char *word)
{
	if (column + 1 + strlen(word) > LINE_WIDTH)
		column = fprintf(out, "\n%*s", HELP_COLUMN + 1, "") - 1;
	return column + fprintf(out, " %s", word);
}

static int start_list(FILE *out, const char *title)
{
	return fprintf(out, "\n%*s%s:", HELP_COLUMN, "", title) - 1;
}

static void print_registers(FILE *out, const struct pt_regs_table *table)
{
	int column = start_list(out, "NAME");
	const struct pt_reg *reg;

	pt_regs_table__for_each(table, reg) {
		if (reg->perf_reg >= 0)
			column = print_word(out, column, reg->name);
	}
}

static void print_field(FILE *out, const struct filter_field *field, unsigned int e_machine)
{
	const struct filter_sample_bit *bit;
	int column = fprintf(out, "  %s%s", field->name, filter_field__suffix(field));

	bit = filter_sample_bit__find(filter_field__sample_bit(field));
	fprintf(out, "%*s%s", HELP_COLUMN - column, "", field->help);
	if (bit && bit->option && !field->pmus[0])
		fprintf(out, " [%s]", bit->option);
	if (filter_sources[field->source].live_only)
		fputs(" [not in files]", out);
	if (field->cpus_text)
		fprintf(out, " [%s]", field->cpus_text);

	if (field->aliases[0])
		column = start_list(out, "also");
	for (int i = 0; i < FILTER_MAX_ALIASES && field->aliases[i]; i++)
		column = print_word(out, column, field->aliases[i]);

	if (field->constants)
		column = start_list(out, "values");
	for (const struct filter_constant *c = field->constants; c && c->name; c++)
		column = print_word(out, column, c->name);

	if (field->argument == FILTER_ARG_REGISTER && pt_regs_table__find(e_machine))
		print_registers(out, pt_regs_table__find(e_machine));
	fputc('\n', out);
}

void filter__print_help(FILE *out, const struct filter_field * const *fields,
			unsigned int e_machine)
{
	const struct filter_field *field, *last = NULL;

	fputs(syntax, out);
	fputs("\nFields, with the option of perf record that samples them:\n", out);
	filter_fields__for_each(fields, field) {
		if (last && memcmp(field->pmus, last->pmus, sizeof(field->pmus)))
			fprintf(out, "\nFields of %s [-R]:\n", FILTER_PMUS_TEXT(field));
		print_field(out, field, e_machine);
		last = field;
	}
	fputs("\nSee 'man perf-filter'.\n", out);
}
