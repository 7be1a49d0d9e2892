// SPDX-License-Identifier: GPL-2.0
/* The generator. Every event that it makes is one that the driver batches. */
#include <linux/perf_event.h>

#include "plan.h"

#define PICK(...) \
	((const int[]) { __VA_ARGS__ }[get_random(0, sizeof((const int[]) { __VA_ARGS__ }) / sizeof(int) - 1)])

static uint64_t random_state;

/* SplitMix64. The C library's generators give neighbouring seeds related values. */
static uint32_t get_random(uint32_t min, uint32_t max)
{
	uint64_t value = random_state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return min + (value ^ value >> 31) % (max - min + 1);
}

static bool draw_percent(uint32_t percent)
{
	return get_random(0, 99) < percent;
}

static void generate_fields(struct plan *plan)
{
	static const struct {
		uint64_t field;
		uint32_t percent;
	} choices[] = {
		{ PERF_SAMPLE_TID, 92 }, { PERF_SAMPLE_TIME, 92 }, { PERF_SAMPLE_CPU, 50 },
		{ PERF_SAMPLE_PERIOD, 50 }, { PERF_SAMPLE_ID, 25 }, { PERF_SAMPLE_STREAM_ID, 20 },
		{ PERF_SAMPLE_IDENTIFIER, 25 }, { PERF_SAMPLE_READ, 30 }, { PERF_SAMPLE_REGS_INTR, 30 },
		{ PERF_SAMPLE_REGS_USER, 15 }, { PERF_SAMPLE_BRANCH_STACK, 10 },
		{ PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT, 15 },
	};

	plan->sample_type = PERF_SAMPLE_IP;
	for (size_t i = 0; i < sizeof(choices) / sizeof(*choices); i++)
		plan->sample_type |= draw_percent(choices[i].percent) ? choices[i].field : 0;

	if (plan->frequency)
		plan->sample_type |= PERF_SAMPLE_PERIOD;
	/* A record of the kernel has no user registers, so such an event is not batched. */
	if (plan->includes_kernel)
		plan->sample_type &= ~PERF_SAMPLE_REGS_USER;
	/* The kernel requires it of an inherited event. */
	if (plan->sample_type & PERF_SAMPLE_READ)
		plan->sample_type |= PERF_SAMPLE_TID;

	plan->read_format = get_random(0, 2 * PERF_FORMAT_LOST - 1);
	if (draw_percent(50))
		plan->read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
}

/* An upper limit for the size of a sample and of its record */
static uint32_t estimate_sample_size(uint64_t sample_type)
{
	return 80 + (sample_type & PERF_SAMPLE_READ ? 96 : 0) +
	       (sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER) ? 160 : 0) +
	       (sample_type & PERF_SAMPLE_BRANCH_STACK ? 820 : 0) +
	       (sample_type & PERF_SAMPLE_ADDR ? 64 : 0);
}

static void generate_ring(struct plan *plan)
{
	/* On each side of the watermark: room for batches, and for the reader to wake up */
	uint32_t margin = 40 * estimate_sample_size(plan->sample_type), size = 4096;

	while (size < 2 * margin)
		size *= 2;

	if (plan->frequency) {
		/* Until the period has adapted, records come faster than any reader. */
		size = size < 65536 ? 65536 : size;
	} else if (draw_percent(12)) {
		plan->reader_delay_ms = get_random(5, 60);
		plan->read_format |= PERF_FORMAT_LOST;
	} else {
		size *= size < 32768 ? PICK(1, 2, 2, 4) : 1;
	}

	plan->page_count = size / 4096;
	plan->watermark = PICK(0, margin, size - margin, size - margin);
	if (plan->frequency && plan->watermark > size / 2)
		plan->watermark = size / 4 * 3;
	/* PERF_FORMAT_LOST also counts the event's side-band records. */
	plan->separate_sideband_event = plan->reader_delay_ms || draw_percent(50);
}

static void generate_event(struct plan *plan)
{
	plan->cpu_wide = draw_percent(40);
	plan->includes_kernel = draw_percent(15);
	plan->records_switches = draw_percent(25);
	plan->precise_level = PICK(1, 2, 2, 3, 3);
	plan->clock = PICK(PERF_CLOCK, PERF_CLOCK, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW);
	plan->period = plan->includes_kernel ? get_random(2000, 3000) : get_random(300, 900);
	plan->frequency = draw_percent(20) ? get_random(4000, 20000) : 0;
	plan->reader_cpu = get_random(0, CPU_COUNT - 1);
	plan->stop_method = PICK(STOP_AT_EXIT, STOP_AT_EXIT, STOP_BY_READ, STOP_BY_DISABLE);
	plan->perf_output = PICK(OUTPUT_FILE, OUTPUT_FILE, OUTPUT_PIPE, OUTPUT_THREADS);
	generate_fields(plan);
	generate_ring(plan);
}

static uint32_t generate_argument(enum operation_type type)
{
	switch (type) {
	case RUN_IN_MAPPING:
	case REPLACE_MAPPING:
	case UNMAP_AND_MAP:
		return get_random(0, MAPPING_COUNT - 1);
	case RUN_IN_LIBRARY:
		return get_random(0, MODULE_COUNT - 1);
	case RUN_IN_SIGNAL_HANDLER:
	case RENAME_THREAD:
		return get_random(0, THREAD_COUNT - 1);
	case SLEEP:
		return get_random(50, 3000);
	case STALL:
		/* The long ones exceed the time for which a record may wait. */
		return draw_percent(50) ? get_random(28000, 45000) : get_random(100, 5000);
	default:
		return 0;
	}
}

static struct operation generate_operation(const struct plan *plan, uint32_t loop_index, bool must_run)
{
	enum operation_type type = must_run ? PICK(RUN_IN_PROGRAM, RUN_IN_MAPPING) :
		PICK(RUN_IN_PROGRAM, RUN_IN_PROGRAM, RUN_IN_PROGRAM, RUN_LONG_LOOP, RUN_IN_MAPPING,
		     RUN_IN_MAPPING, RUN_IN_MAPPING, RUN_IN_MAPPING, RUN_IN_MAPPING, RUN_IN_LIBRARY,
		     RUN_IN_SIGNAL_HANDLER, RUN_IN_SIGNAL_HANDLER, RUN_IN_CHILD, REPLACE_MAPPING,
		     REPLACE_MAPPING, UNMAP_AND_MAP, UNMAP_AND_MAP, RENAME_THREAD, RENAME_THREAD,
		     RENAME_THREAD, MIGRATE, SLEEP, SLEEP, STALL, STALL);
	uint32_t sample_count = type == RUN_LONG_LOOP && !plan->includes_kernel ? get_random(60, 150) :
										 get_random(4, 16);

	return (struct operation) {
		.type = type,
		.argument = generate_argument(type),
		.loop_index = loop_index,
		.branch_count = type <= RUN_IN_CHILD ? sample_count * plan->period + get_random(0, 299) : 0,
	};
}

void generate_plan(struct plan *plan, uint32_t seed)
{
	/* Loop 0 shares its address with the symbol of the table. */
	uint32_t loop_index = 1;

	static_assert(MAX_PHASE_COUNT * THREAD_COUNT * MAX_OPERATION_COUNT < LOOP_COUNT);
	random_state = seed;

	*plan = (struct plan) { .seed = seed, .phase_count = PICK(1, MAX_PHASE_COUNT) };
	generate_event(plan);

	for (struct phase *phase = plan->phases; phase < plan->phases + plan->phase_count; phase++) {
		phase->last_thread = get_random(0, THREAD_COUNT - 1);
		for (int thread = 0; thread < THREAD_COUNT; thread++) {
			int count = get_random(12, MAX_OPERATION_COUNT) / plan->phase_count;

			/* A loop comes last, so that records wait when the phase ends. */
			phase->operation_counts[thread] = count;
			for (int i = 0; i < count; i++)
				phase->operations[thread][i] =
					generate_operation(plan, loop_index++, i == count - 1);
		}
	}
}

static void print_operations(FILE *file, const struct operation *operations, int count)
{
	static const char *const names[] = {
		[RUN_IN_PROGRAM] = "run", [RUN_LONG_LOOP] = "run-long", [RUN_IN_MAPPING] = "run-mapped",
		[RUN_IN_LIBRARY] = "dlopen", [RUN_IN_SIGNAL_HANDLER] = "signal", [RUN_IN_CHILD] = "fork",
		[REPLACE_MAPPING] = "replace", [UNMAP_AND_MAP] = "unmap-map", [RENAME_THREAD] = "rename",
		[MIGRATE] = "migrate", [SLEEP] = "sleep", [STALL] = "stall",
	};

	for (int i = 0; i < count; i++)
		fprintf(file, " %u:%s(%u)", operations[i].loop_index, names[operations[i].type],
			operations[i].argument);
	fputc('\n', file);
}

void print_plan(FILE *file, const struct plan *plan)
{
	fprintf(file, "# sample_type=%#lx read_format=%#lx period=%u frequency=%u precise_level=%d clock=%d\n",
		plan->sample_type, plan->read_format, plan->period, plan->frequency, plan->precise_level,
		plan->clock);
	fprintf(file, "# cpu_wide=%d includes_kernel=%d records_switches=%d page_count=%u watermark=%u\n",
		plan->cpu_wide, plan->includes_kernel, plan->records_switches, plan->page_count,
		plan->watermark);
	fprintf(file, "# reader_cpu=%d reader_delay_ms=%u separate_sideband_event=%d stop_method=%d perf_output=%d\n",
		plan->reader_cpu, plan->reader_delay_ms, plan->separate_sideband_event, plan->stop_method,
		plan->perf_output);

	for (int i = 0; i < plan->phase_count; i++) {
		const struct phase *phase = &plan->phases[i];

		for (int thread = 0; thread < THREAD_COUNT; thread++) {
			fprintf(file, "# phase %d thread %d%s:", i, thread,
				thread == phase->last_thread ? " (last)" : "");
			print_operations(file, phase->operations[thread], phase->operation_counts[thread]);
		}
	}
}
