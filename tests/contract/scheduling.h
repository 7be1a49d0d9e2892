// SPDX-License-Identifier: GPL-2.0
/* How a workload chooses its CPU and stays on it. */
#ifndef SCHEDULING_H
#define SCHEDULING_H

#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <time.h>

enum { WORKLOAD_PRIORITY = 1, READER_PRIORITY };

static inline void set_priority(pid_t tid, int priority)
{
	if (sched_setscheduler(tid, SCHED_FIFO, &(struct sched_param) { .sched_priority = priority }))
		err(1, "sched_setscheduler for task %d", tid);
}

static inline void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "sched_setaffinity to CPU %d", cpu);
}

static inline uint64_t read_microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

/*
 * Stay on the CPU for @microseconds and execute almost nothing. A sleep would
 * drain the PEBS buffer, and a busy loop would cost the emulator that time.
 */
[[gnu::target("waitpkg")]] static inline void stall_cpu(uint64_t microseconds)
{
	/* The guest's clock is no slower than this. */
	constexpr uint64_t min_cycles_per_microsecond = 1000;
	uint64_t now = read_microseconds(), end = now + microseconds;

	for (; now < end; now = read_microseconds())
		__builtin_ia32_tpause(0, __builtin_ia32_rdtsc() + (end - now) * min_cycles_per_microsecond);
}

#endif
