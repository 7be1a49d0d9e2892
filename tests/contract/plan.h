// SPDX-License-Identifier: GPL-2.0
/* What a seed stands for: the attributes of the event, and the operations of the workload. */
#ifndef PLAN_H
#define PLAN_H

#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
	CPU_COUNT = 2,
	THREAD_COUNT = 2,
	MODULE_COUNT = 3,
	MAPPING_COUNT = 2,
	MAX_PHASE_COUNT = 2,
	MAX_OPERATION_COUNT = 20,
	/* The size of the table in loops.S */
	LOOP_COUNT = 128,
	LOOP_SIZE = 16,
	LOOP_BRANCH_OFFSET = 3,
	/* In place of a clock ID: the event's default clock */
	PERF_CLOCK = -1,
};

enum operation_type {
	/* These execute a loop. */
	RUN_IN_PROGRAM,
	RUN_LONG_LOOP,
	RUN_IN_MAPPING,		/* argument: the mapping */
	RUN_IN_LIBRARY,		/* argument: the module, which dlopen() loads */
	RUN_IN_SIGNAL_HANDLER,	/* argument: the thread that receives the signal */
	RUN_IN_CHILD,
	/* These do not. */
	REPLACE_MAPPING,	/* argument: the mapping */
	UNMAP_AND_MAP,		/* argument: the mapping */
	RENAME_THREAD,		/* argument: the thread */
	MIGRATE,
	SLEEP,			/* argument: microseconds */
	STALL,			/* argument: microseconds on the CPU, without events */
};

struct operation {
	enum operation_type type;
	uint32_t argument;
	/* No two operations have the same loop, so a sample's IP identifies its operation. */
	uint32_t loop_index;
	uint32_t branch_count;
};

/* What one program does. An exec() separates two phases. */
struct phase {
	/* The thread that ends the phase, while the other is still on its CPU */
	int last_thread;
	int operation_counts[THREAD_COUNT];
	struct operation operations[THREAD_COUNT][MAX_OPERATION_COUNT];
};

enum stop_method { STOP_AT_EXIT, STOP_BY_READ, STOP_BY_DISABLE };
enum perf_output { OUTPUT_FILE, OUTPUT_PIPE, OUTPUT_THREADS };

struct plan {
	uint32_t seed;

	uint64_t sample_type, read_format;
	/* Conditional branches per sample. With a frequency, it only scales the loops. */
	uint32_t period, frequency;
	int precise_level;
	clockid_t clock;
	bool cpu_wide, includes_kernel, records_switches;
	uint32_t page_count;
	int reader_cpu;
	/* But for STOP_AT_EXIT, the workload signals its client and stays on the CPU. */
	enum stop_method stop_method;

	/* For the raw client only */
	uint32_t watermark;
	bool separate_sideband_event;
	/* The client reads nothing for this long, so that the ring can overflow. */
	uint32_t reader_delay_ms;

	/* For perf record only */
	enum perf_output perf_output;

	int phase_count;
	struct phase phases[MAX_PHASE_COUNT];
};

void generate_plan(struct plan *plan, uint32_t seed);
void print_plan(FILE *file, const struct plan *plan);

#endif
