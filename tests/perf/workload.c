// SPDX-License-Identifier: GPL-2.0
/*
 * workload regs N	perf's regloop workload, without the start-up cost of perf
 * workload memory N	N loads that miss every cache, and N stores that hit
 * workload sharing N	two CPUs update their own word of one cache line N times
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#include "tests.h"

static volatile long cold[8] __attribute__((aligned(64)));
static volatile long hot[8] __attribute__((aligned(64)));
static volatile long shared_line[8] __attribute__((aligned(64)));
static pthread_barrier_t start;
static long rounds;

static int memory(void)
{
	for (long i = 0, n = rounds; i < n; i++) {
		_mm_clflush((const void *)cold);
		hot[0] = cold[0];
	}
	return 0;
}

static void *update_own_word(void *arg)
{
	long cpu = (long)arg;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set)) {
		perror("sched_setaffinity");
		exit(1);
	}
	pthread_barrier_wait(&start);
	for (long i = 0; i < rounds; i++)
		shared_line[cpu]++;
	return NULL;
}

static int sharing(void)
{
	pthread_t other;

	pthread_barrier_init(&start, NULL, 2);
	if (pthread_create(&other, NULL, update_own_word, (void *)1))
		return 1;
	update_own_word(NULL);
	return pthread_join(other, NULL);
}

int main(int argc, const char **argv)
{
	if (argc == 3) {
		rounds = atol(argv[2]);
		if (!strcmp(argv[1], "regs"))
			return workload__regloop.func(1, &argv[2]);
		if (!strcmp(argv[1], "memory"))
			return memory();
		if (!strcmp(argv[1], "sharing"))
			return sharing();
	}
	fprintf(stderr, "usage: workload regs|memory|sharing N\n");
	return 2;
}
