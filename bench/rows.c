// SPDX-License-Identifier: GPL-2.0
/* The rows of the benchmark. The encodings are those of Clearwater Forest. */
#include <asm/perf_regs.h>
#include <time.h>

#include "bench.h"

#define CYCLES		0x003c
#define INSTRUCTIONS	0x00c0
#define BRANCHES	0x00c4
#define SLOW_LOADS	0x05d0
#define LOADS		0x81d0
#define STORES		0x82d0

#define S(field)	PERF_SAMPLE_##field
#define REG(name)	(1ULL << PERF_REG_X86_##name)
#define BASIC		(S(IP) | S(TID) | S(TIME))
#define THREE_REGS	(REG(AX) | REG(BX) | REG(SP))
#define XMM0		(3ULL << PERF_REG_X86_XMM0)
/* All but the segment registers. */
#define ALL_REGS	((REG(CS) - 1) | (0xffULL << PERF_REG_X86_R8))

#define EVENT(event, period, fields) \
	.config = (event), .sample_period = (period), .sample_type = (fields)
#define PRECISE(...)	.precise_ip = 2, EVENT(__VA_ARGS__)
#define USUAL(fields)	PRECISE(INSTRUCTIONS, 1000, BASIC | (fields))

/* Steps of compute() for some 15,000 and 4,000 samples at a period of 1000. */
#define LONG		800
#define SHORT		200

#define PERIOD(period, text, nr_steps) {					\
	"period-" #period, "period " text, "other", .steps = (nr_steps), .net = true,	\
	.attr = { PRECISE(INSTRUCTIONS, period, BASIC) },			\
}

/* Six frames lie above the recursion. The shadow stack begins in main() and has four. */
#define CHAIN(above)	"chain", .steps = SHORT / 2, .depth = 32 - (above)

const struct row rows[] = {
	{
		"basic", "basic: IP, TID, time", "modes", 4, .steps = LONG,
		.attr = { USUAL(0) },
	}, {
		"regs", "three general registers", "modes", 3, .steps = LONG,
		.attr = { USUAL(S(REGS_INTR)), .sample_regs_intr = THREE_REGS },
	}, {
		"memory", "memory: address, source, weight", "modes", 3, .steps = LONG,
		.attr = {
			PRECISE(SLOW_LOADS, 12, BASIC | S(ADDR) | S(DATA_SRC) | S(WEIGHT)),
			.config1 = 3,
		},
	}, {
		"group", "group of three, read in the sample", "modes", 3, .steps = LONG,
		.attr = { USUAL(S(READ)), .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID },
		.others = { CYCLES, BRANCHES },
	}, {
		"branches", "32 branches", "modes", 3, .steps = SHORT,
		.attr = {
			USUAL(S(BRANCH_STACK)),
			.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
		},
	}, {
		"xmm", "three registers and XMM0", "modes", 4, .steps = SHORT,
		.attr = { USUAL(S(REGS_INTR)), .sample_regs_intr = THREE_REGS | XMM0 },
	}, {
		"monotonic", "CLOCK_MONOTONIC", "modes", 5, .steps = SHORT,
		.attr = { USUAL(0), .use_clockid = 1, .clockid = CLOCK_MONOTONIC },
	}, {
		"frequency", "frequency mode, 4 kHz", "modes", 2, .steps = 2 * LONG,
		.attr = { PRECISE(INSTRUCTIONS, 4000, BASIC | S(PERIOD)), .freq = 1 },
	}, {
		"callchain", "call chain", "modes", 1.3, .steps = SHORT,
		.attr = { USUAL(S(CALLCHAIN)) },
	},

	{
		"not-precise", "not precise", "stock", 1, .steps = SHORT,
		.attr = { EVENT(INSTRUCTIONS, 1000, BASIC) },
	}, {
		"switch", "context switch, event not precise", "stock", 1, "round trip",
		.work = ping_pong, .steps = 1000,
		.attr = { EVENT(INSTRUCTIONS, 1000000, BASIC) },
	}, {
		"switch-idle", "context switch, not profiling", "stock", 1, "round trip",
		.work = ping_pong, .steps = 1000,
	}, {
		"not-profiling", "mmap, fork and exec, not profiling", "stock", 1, "round",
		.work = housekeeping, .steps = 40,
	},

	{
		"four-events", "four events at once", "other", .steps = SHORT,
		.attr = { PRECISE(INSTRUCTIONS, 503, BASIC | S(IDENTIFIER)) },
		.others = { BRANCHES, LOADS, STORES },
	}, {
		"system-wide", "system-wide, 1.5 samples between switches", "other",
		.work = ping_pong, .steps = 1000, .net = true, .system_wide = true,
		.attr = { USUAL(S(CPU)) },
	}, {
		"task-switch", "one task, 1.5 samples between switches", "other",
		.work = ping_pong, .steps = 1000, .net = true,
		.attr = { USUAL(0) },
	}, {
		"quiet-switch", "one task, switches without samples", "other", 0, "round trip",
		.work = ping_pong, .steps = 1000, .net = true,
		.attr = { PRECISE(INSTRUCTIONS, 1000000, BASIC) },
	}, {
		"kernel", "system-wide, kernel and user", "other",
		.work = housekeeping, .steps = 40, .net = true, .system_wide = true,
		.count_kernel = true, .attr = { USUAL(S(CPU)) },
	},
	PERIOD(200, "200", SHORT),
	PERIOD(10000, "10,000", LONG),
	PERIOD(100000, "100,000", 2 * LONG),
	PERIOD(1000000, "1,000,000", 5 * LONG),
	{
		"small-ring", "a ring of 16 KiB", "other", .steps = LONG, .pages = 4,
		.attr = { USUAL(0) },
	}, {
		"wakeup", "a wakeup for every sample", "other", .steps = SHORT,
		.attr = { USUAL(0), .wakeup_events = 1 },
	}, {
		"monotonic-raw", "CLOCK_MONOTONIC_RAW", "other", 5, .steps = SHORT,
		.attr = { USUAL(0), .use_clockid = 1, .clockid = CLOCK_MONOTONIC_RAW },
	}, {
		"ids", "every identifier, CPU and period", "other", .steps = SHORT,
		.attr = { USUAL(S(IDENTIFIER) | S(ID) | S(STREAM_ID) | S(CPU) | S(PERIOD)) },
	}, {
		"user-regs", "18 user registers", "other", .steps = SHORT,
		.attr = { USUAL(S(REGS_USER)), .sample_regs_user = ALL_REGS },
	}, {
		"physical", "physical address and page size", "other", .steps = SHORT,
		.attr = {
			PRECISE(LOADS, 100, BASIC | S(ADDR) | S(PHYS_ADDR) | S(DATA_PAGE_SIZE)),
		},
	}, {
		"calls", "typed calls, weights, own count", "other", .steps = SHORT,
		.attr = {
			USUAL(S(BRANCH_STACK) | S(WEIGHT_STRUCT) | S(TRANSACTION) | S(READ)),
			.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST,
			.branch_sample_type = PERF_SAMPLE_BRANCH_ANY_CALL |
					      PERF_SAMPLE_BRANCH_USER |
					      PERF_SAMPLE_BRANCH_TYPE_SAVE,
		},
	}, {
		"open-close", "open, map, enable and close", "other", 0, "event",
		.work = open_and_close, .steps = 50, .pages = 1,
		.attr = { USUAL(0) },
	}, {
		"perf-period", "perf record -c 1000, start to end", "other",
		.work = perf_record, .steps = 1, .perf_options = "-e r00c0:upp -c 1000",
	}, {
		"perf-default", "perf record, start to end", "other",
		.work = perf_record, .steps = 1, .perf_options = "",
	},

	{
		"chain-empty", "empty chain", CHAIN(6),
		.attr = { USUAL(S(CALLCHAIN)), .exclude_callchain_user = 1 },
	}, {
		"chain-frames", "frame pointers", CHAIN(6),
		.attr = { USUAL(S(CALLCHAIN)) },
	}, {
		"chain-shadow", "shadow stack, which the peer ignores",
		CHAIN(4), .shadow_stack = true,
		.attr = { USUAL(S(CALLCHAIN)) },
	}, {
		"chain-dwarf", "stack copy for DWARF", CHAIN(6),
		.attr = {
			USUAL(S(CALLCHAIN) | S(REGS_USER) | S(STACK_USER)),
			.exclude_callchain_user = 1,
			.sample_regs_user = ALL_REGS, .sample_stack_user = 8192,
		},
	},
	{}
};
