// SPDX-License-Identifier: GPL-2.0
/*
 * A module for the x86-64 test kernel, whose headers are not kept: so it declares the little
 * that it needs, and is given MODULE_SIZE and VERMAGIC. Each write to its parameter "poke" is
 * one call of probed_add().
 */
#define SECTION(name) __attribute__((section(name), used))

struct { char head[24], name[MODULE_SIZE - 24]; }
__this_module SECTION(".gnu.linkonce.this_module") = { .name = "probe_module" };

static const char info[] SECTION(".modinfo") =
	"license=GPL\0intree=Y\0name=probe_module\0vermagic=" VERMAGIC;

static int calls;
long total = 100;
/* The kernel has a variable of this name too. */
static volatile int nr_threads = -7;

__attribute__((noipa)) long probed_add(int amount)
{
	calls++;
	total += amount;
	return total + nr_threads;
}

static int poke(const char *text, const void *param)
{
	return !probed_add(*text - '5');
}

static const struct {
	unsigned int flags;
	void *set, *get, *free;
} ops = { .set = poke };

static const struct {
	const void *name, *module, *ops;
	unsigned short mode;
	signed char level;
	void *arg;
} param SECTION("__param") __attribute__((aligned(8))) = {
	"poke", &__this_module, &ops, 0200, -1
};
