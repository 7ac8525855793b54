// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "kselftest_harness.h"
#include "bpf-probe/prologue/fetch-arg.h"
#include "simulators/probed-task.h"

static bool one_symbol(void *priv, const char *name, struct prologue_expr *addr)
{
	prologue_expr__const(addr, 0xc0001000);
	return !strcmp(name, "jiffies");
}

/* The error, "-" if the kernel cannot compute it, or the fetch argument. */
static const char *rewrite(const struct fetch_site *site, const char *arg, struct prologue_expr *e)
{
	static char text[FETCH_ARG_SIZE];
	struct fetch_type type = {};
	char *copy = strdupa(arg), *source = strsep(&copy, ":");
	const char *error = copy ? fetch_type__parse(&type, copy) : NULL;

	error = error ?: fetch_arg__parse(e, source, &type, false, site);
	return error ?: fetch_arg__format(text, e, type.style, site) ? text : "-";
}

TEST(table)
{
	enum { KPROBE, UPROBE, RETURN };
	static const struct {
		unsigned int machine, kind;
		const char *arg, *result;
	} rows[] = {
		{ EM_X86_64, KPROBE, "%di", "%di:x64" },
		{ EM_X86_64, KPROBE, "$arg4:s32", "%cx:s32" },
		{ EM_X86_64, KPROBE, "-8(+u0x10(%si)):u16", "-8(+u16(%si)):u16" },
		{ EM_X86_64, KPROBE, "$stack2", "+16(%sp):x64" },
		{ EM_X86_64, KPROBE, "@jiffies+4:u32", "+0(\\0xc0001004):u32" },
		{ EM_X86_64, KPROBE, "+4(%di):string", "+4(%di):string" },
		{ EM_X86_64, KPROBE, "%di:ustring", "+0(%di):ustring" },
		{ EM_X86_64, KPROBE, "+0(%di):b3@2/16", "+0(%di):b3@2/16" },
		{ EM_X86_64, KPROBE, "\\-5", "\\-5:x64" },
		{ EM_X86_64, UPROBE, "+8(@+0x4000):char", "+8(@+16384):char" },
		{ EM_386, UPROBE, "+4($stack)", "+4(%sp):x32" },
		{ EM_386, UPROBE, "+0(+4($stack))", "-" },
		{ EM_AARCH64, RETURN, "$retval", "%x0:x64" },
		{ EM_AARCH64, KPROBE, "%x30:symbol", "%lr:symbol" },
		{ EM_ARM, KPROBE, "+0(+4(%r12))", "+0(+4(%ip)):x32" },
		{ EM_ARM, KPROBE, "\\0x100000000", "-" },
		{ EM_S390, RETURN, "$retval:s16", "%r2:s16" },
		{ EM_S390, KPROBE, "%pswa", "-" },

		{ EM_X86_64, KPROBE, "%x0", "there is no such register" },
		{ EM_X86_64, KPROBE, "$retval", "$retval needs a return probe" },
		{ EM_X86_64, RETURN, "$arg1", "a function's arguments are gone" },
		{ EM_X86_64, KPROBE, "$arg7", "that argument is not passed in a register" },
		{ EM_X86_64, KPROBE, "$comm", "a program can be passed" },
		{ EM_X86_64, KPROBE, "@+16", "@+OFFSET needs a uprobe" },
		{ EM_X86_64, KPROBE, "@nothing", "there is no such symbol" },
		{ EM_X86_64, KPROBE, "+0(%di", "a closing parenthesis" },
		{ EM_X86_64, KPROBE, "+0(%di))", "there is text after" },
		{ EM_X86_64, KPROBE, "\\0x10000000000000000", "a constant must be" },
		{ EM_X86_64, KPROBE, "%di:u24", "the type must be" },
		{ EM_X86_64, KPROBE, "%di:b9@0/8", "the bitfield must lie" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct fetch_site site = {
			.target = { pt_regs_table__find(rows[i].machine), rows[i].kind == UPROBE,
				    rows[i].kind == RETURN },
			.file_offset = 0x1000,
			.symbol = one_symbol,
		};
		struct prologue_expr e;
		const char *result = rewrite(&site, rows[i].arg, &e);

		EXPECT_EQ(0, strncmp(rows[i].result, result, strlen(rows[i].result)))
			TH_LOG("%s gave %s", rows[i].arg, result);
	}
}

/* A chain of pointers to a field of any width, read with any number of bytes. */
static void random_field(struct machine *m, struct prologue_expr *e, enum fetch_style *style)
{
	const struct pt_regs_table *regs = m->target.regs;
	int bytes = regs->word_size, bits;

	prologue_expr__reg(e, &regs->regs[machine__random(m) % 8]);
	if (m->target.uprobe && machine__random(m) % 4 == 0) {
		prologue_expr__probe_addr(e);
		prologue_expr__load(e, bytes, false);
	}
	for (int loads = machine__random(m) % 3; loads; loads--) {
		bytes = loads > 1 ? regs->word_size : 1 + machine__random(m) % 8;
		prologue_expr__alu_imm(e, BPF_ADD, (int16_t)machine__random(m));
		prologue_expr__load(e, bytes, machine__random(m) & 1);
	}
	bits = machine__random(m) & 1 ? 8 * bytes : 1 + machine__random(m) % (8 * bytes);
	prologue_expr__alu_imm(e, BPF_RSH, machine__random(m) % (8 * bytes - bits + 1));
	*style = bits == 8 * bytes && !(bits & (bits - 1)) ? FETCH_SIGNED : FETCH_HEX;
	prologue_expr__cut(e, bits, *style == FETCH_SIGNED);
}

TEST(the_sample_gets_what_the_program_gets)
{
	int recordable = 0;

	for (int seed = 0; seed < 2000; seed++) {
		struct fetch_site site = { .file_offset = seed };
		struct prologue_expr pair[2];
		char text[FETCH_ARG_SIZE];
		enum fetch_style style;
		struct machine m;

		machine__init(&m, elf_machines[seed % NR_MACHINES], seed);
		site.target = m.target;
		random_field(&m, &pair[0], &style);
		if (!fetch_arg__format(text, &pair[0], style, &site)) {
			ASSERT_EQ(EM_386, elf_machines[seed % NR_MACHINES]);
			continue;
		}
		recordable++;
		rewrite(&site, text, &pair[1]);
		ASSERT_EQ(0, machine__run(&m, pair, 2, false));
		ASSERT_EQ(m.values[0], m.values[1]) TH_LOG("seed %d: %s", seed, text);
	}
	EXPECT_GT(recordable, 1600);
}

TEST_HARNESS_MAIN
