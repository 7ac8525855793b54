// SPDX-License-Identifier: GPL-2.0
/* Spends argv[1] milliseconds of CPU time in calls, callbacks, inlined code and the kernel. */
#include <stdlib.h>
#include <time.h>

#include "layers.h"

#define NODES	(1 << 17)
#define noinline __attribute__((noinline, noclone))

struct node {
	struct node *next;
	long value;
};

static struct node *nodes;
static unsigned long keys[512];
static volatile unsigned long sink;

static noinline void hash(int rounds)
{
	for (int i = 0; i < rounds; i++)
		keys[i % 512] = mix(keys[i % 512] + i);
}

static noinline int compare(const void *a, const void *b)
{
	unsigned long x = rotate(*(const unsigned long *)a), y = rotate(*(const unsigned long *)b);

	return (x > y) - (x < y);
}

static noinline void walk(struct node *node)
{
	for (int i = 0; i < 8000; i++) {
		node->value += i;
		node = node->next;
	}
}

static noinline void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		hash(4000);
	sink++;
}

static noinline void parse(void)
{
	hash(4000);
	qsort(keys, 512, sizeof(*keys), compare);
	sink++;
}

static noinline void serve(void)
{
	recurse(12);
	walk(&nodes[keys[0] % NODES]);
	for (int i = 0; i < 100; i++)
		sink += clock();
}

int main(int argc, char **argv)
{
	nodes = calloc(NODES, sizeof(*nodes));
	for (long i = 0; i < NODES; i++)
		nodes[i].next = &nodes[(i * 4093 + 1) % NODES];

	while (clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000)) {
		parse();
		serve();
	}
	return 0;
}
