/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LAYERS_H
#define LAYERS_H

static inline __attribute__((always_inline)) unsigned long rotate(unsigned long x)
{
	for (int i = 0; i < 3; i++)
		x = (x << 7 | x >> 57) / (x % 5 + 1) + 3;
	return x;
}

static inline __attribute__((always_inline)) unsigned long mix(unsigned long x)
{
	x = x * 0x9e3779b97f4a7c15 % 1000003;
	return rotate(x) % 999983;
}

#endif
