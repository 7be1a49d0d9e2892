// SPDX-License-Identifier: GPL-2.0
/*
 * Runs in the guest, on CPU 0. It programs the PMU through /dev/cpu/0/msr, with no
 * driver involved, and prints what the emulator's hooks made of known code.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "model_control.h"

#define CTR(n)		(0x1900 + 4 * (n))
#define CFG_A(n)	(CTR(n) + 1)
#define CFG_C(n)	(CTR(n) + 3)
#define GLOBAL_CTRL	0x38f
#define USER_EVENT	0x410000

static const uint64_t events[] = { 0xc0, 0x3c, 0xc4, 0x07c4, 0x30c4, 0x08c4, 0x81d0, 0x82d0 };
#define EVENTS (sizeof(events) / sizeof(*events))

static int msrs;

static void wrmsr(uint32_t index, uint64_t value)
{
	if (pwrite(msrs, &value, 8, index) != 8)
		err(1, "MSR %#x", index);
}

static uint64_t rdmsr(uint32_t index)
{
	uint64_t value;

	if (pread(msrs, &value, 8, index) != 8)
		err(1, "MSR %#x", index);
	return value;
}

/* Each round has 8 instructions: 5 branches (3 taken), 2 loads and 2 stores. */
static void rounds(uint64_t n)
{
	static uint64_t word;

	__asm__ volatile("	sub $128, %%rsp\n"	/* the red zone */
			 "	jmp 2f\n"
			 "1:	ret\n"
			 "2:	call 1b\n"
			 "	incq %1\n"
			 "	test %0, %0\n"
			 "	jz 1b\n"
			 "	js 1b\n"
			 "	dec %0\n"
			 "	jnz 2b\n"
			 "	add $128, %%rsp\n"
			 : "+r"(n), "+m"(word) : : "cc");
}

static void fill(uint64_t bytes)
{
	static char area[4096] __attribute__((aligned(4096)));
	char *to = area;

	__asm__ volatile("rep stosb" : "+D"(to), "+c"(bytes) : "a"(1) : "memory");
}

static __attribute__((noipa)) void count(uint64_t n, uint64_t counts[EVENTS])
{
	for (unsigned int i = 0; i < EVENTS; i++) {
		wrmsr(CTR(i), 0);
		wrmsr(CFG_A(i), USER_EVENT | events[i]);
	}
	wrmsr(GLOBAL_CTRL, 0xff);
	rounds(n);
	wrmsr(GLOBAL_CTRL, 0);
	for (unsigned int i = 0; i < EVENTS; i++)
		counts[i] = rdmsr(CTR(i));
}

static __attribute__((noipa)) uint64_t cost_of_fill(uint64_t bytes)
{
	uint64_t before, after;

	model_tally("user_instructions", 0, &before);
	fill(bytes);
	model_tally("user_instructions", 0, &after);
	return after - before;
}

/* The difference of two runs leaves out the code around the loop. */
static void print_counts(void)
{
	uint64_t small[EVENTS], large[EVENTS];

	wrmsr(GLOBAL_CTRL, 0);
	count(1, small);
	count(100001, large);
	printf("counts");
	for (unsigned int i = 0; i < EVENTS; i++)
		printf(" %" PRIu64, large[i] - small[i]);

	fill(1);
	printf("\nstring %" PRIu64 "\n", cost_of_fill(16 + 1600) - cost_of_fill(16));
	printf("reserved %s\n", pwrite(msrs, &(uint64_t){ 1 }, 8, 0x3f5) < 0 ? "faults" : "taken");
}

static void record_without_a_buffer(void)
{
	wrmsr(0x3f4, 0);
	wrmsr(CTR(0), (1ULL << 48) - 100);
	wrmsr(CFG_C(0), 1ULL << 63);
	wrmsr(CFG_A(0), USER_EVENT | 0xc4);
	wrmsr(GLOBAL_CTRL, 1);
	rounds(1000);
}

int main(int argc, char **argv)
{
	msrs = open("/dev/cpu/0/msr", O_RDWR);
	if (msrs < 0)
		err(1, "/dev/cpu/0/msr");
	if (argc > 1 && !strcmp(argv[1], "stray"))
		record_without_a_buffer();
	else
		print_counts();
	return 0;
}
