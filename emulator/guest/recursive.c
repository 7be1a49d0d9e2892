// SPDX-License-Identifier: GPL-2.0
/*
 * recursive DEPTH SPINS: walk a Fibonacci tree and spin at its leaves. It is
 * built without frame pointers, like most of a distribution.
 *
 * In leaf(), DI holds the path from the root: a 1, then a bit for each call,
 * 0 for left() and 1 for right(). A sample thus carries its own true chain.
 * SI counts the spins down.
 */
#include <err.h>
#include <stdlib.h>

static unsigned long spins;

static void left(unsigned long path, int depth);
static void right(unsigned long path, int depth);

static __attribute__((noipa)) void leaf(unsigned long path)
{
	unsigned long count = spins;

	asm volatile("1: dec %0; jnz 1b" : "+S"(count) : "D"(path) : "cc");
}

static inline __attribute__((always_inline)) void visit(unsigned long path, int depth)
{
	if (depth < 2) {
		leaf(path);
	} else {
		left(path, depth - 1);
		right(path, depth - 2);
	}
	/* Keep the last call from becoming a jump. */
	asm volatile("");
}

static __attribute__((noipa)) void left(unsigned long path, int depth)
{
	visit(2 * path, depth);
}

/* Its frame is larger than left()'s, so an unwinder cannot confuse them. */
static __attribute__((noipa)) void right(unsigned long path, int depth)
{
	volatile char padding[40] = { 0 };

	visit(2 * path + 1 + padding[0], depth);
}

int main(int argc, char **argv)
{
	if (argc != 3 || atol(argv[2]) < 1)
		errx(2, "usage: recursive DEPTH SPINS");
	spins = atol(argv[2]);
	visit(1, atoi(argv[1]));
	return 0;
}
