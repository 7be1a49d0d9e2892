// SPDX-License-Identifier: GPL-2.0
/*
 * The workload of "make demo". It prints what it knows about itself, so that a
 * reader can hold perf's output against it.
 *
 *	demo calls	spin at three call depths, on a shadow stack
 *	demo memory	read one array that fits the cache and one that does not
 *	demo floats	run two filters, one of which decays into denormals
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum { ARCH_SHSTK_ENABLE = 0x5001, ARCH_SHSTK_SHSTK = 1 };
enum { DEPTHS = 3, SPINS = 200000, LINE = 64, READS = 1 << 20, STEPS = 100000 };

static volatile char hot_array[4 << 10];
static volatile char cold_array[64 << 20];

static __attribute__((noinline)) void spin(unsigned long depth)
{
	unsigned long ssp = 0, left = SPINS;
	unsigned long ax = 0xa0 + depth, bx = 0xb0 + depth, xmm0 = 0xc0 + depth;

	asm volatile("rdsspq %[ssp]\n"
		     "movq %[xmm0], %%xmm0\n"
		     "1: dec %[left]\n"
		     "jnz 1b"
		     : [ssp] "+&r"(ssp), [left] "+&r"(left)
		     : "a"(ax), "b"(bx), [xmm0] "r"(xmm0)
		     : "xmm0", "cc");
	printf("depth %lu: AX:%#lx BX:%#lx XMM0:%#lx SSP:%#lx\n", depth, ax, bx, xmm0, ssp);
	if (depth < DEPTHS)
		spin(depth + 1);
	/* Keep the call from becoming a jump. */
	asm volatile("");
}

/* The shadow stack starts empty, so the function that enables it cannot return. */
static __attribute__((noreturn)) void calls(void)
{
	long result = SYS_arch_prctl;

	asm volatile("syscall"
		     : "+a"(result)
		     : "D"((long)ARCH_SHSTK_ENABLE), "S"((long)ARCH_SHSTK_SHSTK)
		     : "rcx", "r11", "memory");
	if (result)
		errx(1, "no shadow stack: %s", strerror((int)-result));
	spin(1);
	exit(0);
}

static __attribute__((noinline)) void read_hot(void)
{
	for (size_t i = 0; i < READS; i++)
		(void)hot_array[i * LINE % sizeof(hot_array)];
}

static __attribute__((noinline)) void read_cold(void)
{
	/* Triangular numbers reach each line once, with no stride for a prefetcher to follow. */
	for (size_t i = 0; i < READS; i++)
		(void)cold_array[i * (i + 1) / 2 * LINE % sizeof(cold_array)];
}

static void memory(void)
{
	/* Pages that were never written would all be the one zero page. */
	for (size_t i = 0; i < sizeof(cold_array); i += 4096)
		cold_array[i] = 1;
	read_hot();
	read_cold();
	printf("read_hot: %d reads of %zu KiB; read_cold: %d reads of %zu MiB\n",
	       READS, sizeof(hot_array) >> 10, READS, sizeof(cold_array) >> 20);
}

static __attribute__((noinline)) float smooth(float level)
{
	for (int i = 0; i < STEPS; i++)
		level = level * 0.99f + 1;
	return level;
}

/* Without input the level becomes denormal, and rounding then keeps it from reaching zero. */
static __attribute__((noinline)) void fade_out(float level)
{
	const char *multiply;

	for (int i = 0; i < STEPS; i++)
		asm volatile("lea 1f(%%rip), %[multiply]\n"
			     "1: mulss %[factor], %[level]"
			     : [level] "+x"(level), [multiply] "=r"(multiply)
			     : [factor] "x"(0.99f));
	printf("the multiplication at fade_out+%#tx ends with %g\n",
	       multiply - (const char *)fade_out, level);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "calls"))
		calls();
	else if (argc == 2 && !strcmp(argv[1], "memory"))
		memory();
	else if (argc == 2 && !strcmp(argv[1], "floats"))
		fade_out(smooth((float)argc));
	else
		errx(2, "usage: demo calls|memory|floats");
	return 0;
}
