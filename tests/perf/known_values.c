// SPDX-License-Identifier: GPL-2.0
/*
 * known_values lanes [N]	floating-point and masked instructions that the CPU has, N times
 * known_values tail		a masked loop in which one iteration in three is partial
 * known_values arguments	300,000 branches with the argument 0x10, then 100,000 with 0x20
 * known_values depth		recursion to depth 700, in two threads with shadow stacks
 * known_values slots		a loop that has slots in every top-down category
 * known_values branches	a compiled loop with a condition
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum { ARCH_SHSTK_ENABLE = 0x5001, ARCH_SHSTK_SHSTK = 1 };

/* A page of a shadow stack holds 512 entries. */
constexpr long MAX_DEPTH = 700;
constexpr long ITERATION_COUNT = 4000;

void run_sse_probes(long iteration_count);
void run_avx_probes(long iteration_count);
void run_avx512_probes(long iteration_count);
void add_masked(long iteration_count);
void spin_with_argument(long argument, long iteration_count);
void recurse(long depth, long max_depth);
void fill_pipeline(long iteration_count);

static void run_probes()
{
	run_sse_probes(ITERATION_COUNT);
	run_avx_probes(ITERATION_COUNT);
	if (__builtin_cpu_supports("avx512bw"))
		run_avx512_probes(ITERATION_COUNT);
}

/* @first_depth is the number of calls between the thread's start and recurse(). */
[[gnu::always_inline]] static inline void repeat_recursion(long first_depth)
{
	for (int i = 0; i < 20; i++)
		recurse(first_depth, MAX_DEPTH);
}

/* clone() calls start_thread(), which calls this function. */
static void *run_thread(void *)
{
	repeat_recursion(3);
	return nullptr;
}

/* The shadow stack starts empty, so the function that enables it cannot return. */
[[noreturn]] static void run_recursion()
{
	long result = SYS_arch_prctl;
	pthread_t thread;

	asm volatile("syscall"
		     : "+a"(result)
		     : "D"((long)ARCH_SHSTK_ENABLE), "S"((long)ARCH_SHSTK_SHSTK)
		     : "rcx", "r11", "memory");
	if (result)
		errx(1, "ARCH_SHSTK_ENABLE: %s", strerror((int)-result));

	repeat_recursion(1);
	exit(pthread_create(&thread, nullptr, run_thread, nullptr) || pthread_join(thread, nullptr));
}

[[gnu::noipa]] static long sum_multiples_of_3(long limit)
{
	volatile long sum = 0;

	for (long i = 0; i < limit; i++)
		if (i % 3 == 0)
			sum += i;
	return sum;
}

int main(int argc, char **argv)
{
	const char *mode = argc >= 2 ? argv[1] : "";

	if (!strcmp(mode, "lanes")) {
		for (int count = argc > 2 ? atoi(argv[2]) : 1; count > 0; count--)
			run_probes();
	} else if (!strcmp(mode, "tail")) {
		add_masked(10 * ITERATION_COUNT);
	} else if (!strcmp(mode, "arguments")) {
		spin_with_argument(0x10, 300'000);
		spin_with_argument(0x20, 100'000);
	} else if (!strcmp(mode, "depth")) {
		run_recursion();
	} else if (!strcmp(mode, "slots")) {
		fill_pipeline(200'000);
	} else if (!strcmp(mode, "branches")) {
		sum_multiples_of_3(300'000);
	} else {
		errx(2, "usage: known_values lanes|tail|arguments|depth|slots|branches");
	}
	return 0;
}
