// SPDX-License-Identifier: GPL-2.0
/* Each core type's tables: which counter an event gets, what is programmed, what is counted. */
#include <sys/mman.h>

#include "cores.h"
#include "model_control.h"
#include "pebs-msr.h"

#define GP(mask)	((__u64)(mask))
#define FIXED(n)	BIT(32 + (n))
#define RDPMC_FIXED	BIT(30)
#define RDPMC_METRICS	BIT(29)
#define CFG_A(n)	(0x1901 + 4 * (n))
#define CFG_C(n)	(0x1903 + 4 * (n))
#define LINES		2000

static __u64 rdmsr(__u32 msr)
{
	__u64 value;

	CHECK(msr_read(msr, &value), "MSR %#x: %m", msr);
	return value;
}

/* An event that runs as soon as it is open, and whose page names its counter. */
static struct event running_event(__u64 config, struct event *leader)
{
	struct event e = counting_event(config);

	e.attr.disabled = 0;
	e.leader = leader;
	e.pages = 1;
	return e;
}

static int counter_of(const struct event *e)
{
	__u32 index = e->page->index - 1;

	CHECK(e->page->index, "event %#llx does not run", e->attr.config);
	return index & RDPMC_FIXED ? 32 + (index & 31) : index;
}

/* The page of a precise event names no counter, so look for the enable bit in each CFG_C. */
static __u64 get_enabled_pebs_counters()
{
	unsigned int gp_mask, fixed_mask, unused_ebx, unused_edx;
	__u64 enabled_mask = 0;

	__cpuid_count(0x23, 5, gp_mask, unused_ebx, fixed_mask, unused_edx);
	for (int i = 0; i < 64; i++)
		if ((gp_mask | (__u64)fixed_mask << 32) & BIT(i))
			enabled_mask |= rdmsr(CFG_C(i)) >> 63 << i;
	return enabled_mask;
}

/* The counters that a group of as many copies of @e as possible occupies */
static __u64 counters_for(struct event e)
{
	struct event group[16];
	__u64 mask = 0;
	int nr;

	for (nr = 0; nr < ARRAY_SIZE(group); nr++) {
		group[nr] = e;
		group[nr].leader = nr ? group : NULL;
		if (event_try_open(&group[nr]))
			break;
	}
	for (int i = 0; i < nr; i++)
		mask |= e.attr.precise_ip ? get_enabled_pebs_counters() : BIT(counter_of(&group[i]));
	while (nr--)
		event_close(&group[nr]);
	return mask;
}

static const struct {
	enum core cores;
	__u64 config, counters;
} constraints[] = {
	{ ~COUGAR_COVE, BRANCHES, GP(0xff) },
	{ ~COUGAR_COVE, INSTRUCTIONS, GP(0xff) | FIXED(0) },
	{ COUGAR_COVE, BRANCHES, GP(0x3ff) },
	{ ~0, 0x0100, FIXED(0) },
	{ ~0, 0x0200, FIXED(1) },
	{ ~0, 0x0300, FIXED(2) },
	{ P_CORES, 0x0400, FIXED(3) },
	{ E_CORES, 0x0500, FIXED(4) },
	{ E_CORES, 0x0600, FIXED(5) },
	{ E_CORES, 0x0700, FIXED(6) },
	{ E_CORES, 0x0073, GP(0xff) | FIXED(4) },
	{ E_CORES, 0x019c, GP(0xff) | FIXED(5) },
	{ E_CORES, 0x02c2, GP(0xff) | FIXED(6) },
	/* The upper unit mask, or EQ, makes it another event than the fixed counter's. */
	{ E_CORES, 0x02c2 | BIT(40), GP(0xff) },
	{ E_CORES, 0x02c2 | BIT(36), GP(0xff) },
	{ DARKMONT, 0x01b7, GP(0xff) },
	{ ARCTIC_WOLF, 0x01b7, GP(0x1) },
	{ ARCTIC_WOLF, 0x08b7, GP(0x8) },
	{ ARCTIC_WOLF, 0x0275, GP(0x2) },
	{ ARCTIC_WOLF, 0x22d3, GP(0x1) },
	{ P_CORES, LOADS, GP(0xf) },
	{ P_CORES, 0x0120, GP(0xf) },
	{ P_CORES, 0x04a4, GP(0x1) },
	{ P_CORES, 0x10a4, GP(0x8) },
	{ P_CORES, 0x01b1, GP(0x8) },
	{ P_CORES, 0x02cd, GP(0x3) },
	{ COUGAR_COVE, 0x01cd, GP(0x3fc) },
	{ COUGAR_COVE, 0x87d0, GP(0x3ff) },
	{ COUGAR_COVE, 0x012a, GP(0x3ff) },
	{ COUGAR_COVE, 0x0148, GP(0x4) },
	{ PANTHER_COVE, 0x01cd, GP(0xfc) },
	{ PANTHER_COVE, 0x0148, GP(0xf) },
	{ PANTHER_COVE, 0x01ce, GP(0x1) },
};

TEST_F(pebs, constraints)
{
	for (int i = 0; i < ARRAY_SIZE(constraints); i++) {
		__u64 mask;

		if (!(constraints[i].cores & this_core()))
			continue;
		mask = counters_for(running_event(constraints[i].config, NULL));
		CHECK(mask == constraints[i].counters, "event %#llx gets counters %#llx",
		      constraints[i].config, mask);
	}
}

static __u64 precise_counters_for(__u64 config, __u64 fields)
{
	struct event e = running_event(config, NULL);

	e.attr.sample_period = 1000000;
	e.attr.precise_ip = 2;
	e.attr.sample_type = fields;
	return counters_for(e);
}

TEST_F(pebs, precise_constraints)
{
	__u64 all = this_core() == COUGAR_COVE ? GP(0x3ff) : GP(0xff);

	if (this_core() & E_CORES) {
		ASSERT_EQ(all, precise_counters_for(0x05d0, 0));
		ASSERT_EQ(all, precise_counters_for(0x06d0, 0));
		ASSERT_EQ(all | FIXED(0), precise_counters_for(INSTRUCTIONS, PERF_SAMPLE_WEIGHT));
	} else {
		ASSERT_EQ(all & ~GP(0x3), precise_counters_for(0x01cd, 0));
		ASSERT_EQ(GP(0x3), precise_counters_for(0x02cd, 0));
		ASSERT_EQ(all | FIXED(0), precise_counters_for(INSTRUCTIONS, 0));
		/* The fixed counter supplies no retire latency. */
		ASSERT_EQ(all, precise_counters_for(INSTRUCTIONS, PERF_SAMPLE_WEIGHT));
	}
	if (this_core() == COUGAR_COVE)
		ASSERT_EQ(GP(0x1), precise_counters_for(0x012a, 0));
	if (this_core() & E_CORES) {
		ASSERT_EQ(GP(0x1), precise_counters_for(0x01b7, 0));
		ASSERT_EQ(this_core() == DARKMONT ? GP(0x1) : GP(0x2), precise_counters_for(0x02b7, 0));
	}
}

static struct event cache_event(int cache, int op, int result)
{
	struct event e = counting_event((__u64)machine.type << PERF_PMU_TYPE_SHIFT |
					result << 16 | op << 8 | cache);

	e.attr.type = PERF_TYPE_HW_CACHE;
	return e;
}

/* Read access, read miss, write access and write miss, in that order */
static struct event llc_event(int n)
{
	return cache_event(PERF_COUNT_HW_CACHE_LL, n / 2, n % 2);
}

/* The value of the response register that the counter of @e refers to */
static __u64 response_of(const struct event *e)
{
	__u32 code = rdmsr(CFG_A(counter_of(e))) & 0xffff;

	if (this_core() & OMR_CORES)
		return rdmsr(0x3e0 + __builtin_ctz(code >> 8));

	CHECK(code == 0x01b7 || code == 0x02b7 || code == 0x012a || code == 0x012b, "%#x", code);
	return rdmsr(code == 0x01b7 || code == 0x012a ? 0x1a6 : 0x1a7);
}

TEST_F(pebs, llc_events_program_their_responses)
{
	static const struct {
		enum part part;
		enum core core;
		__u64 access, miss;
	} reads[] = {
		{ CWF, DARKMONT, 0x10001, 0x33fbfc00001 },
		{ PTL, DARKMONT, 0x10001, 0x13fbfc00001 },
		{ PTL, COUGAR_COVE, 0x10001, 0x9e7fa000001 },
		{ DMR, PANTHER_COVE, 0x4000000000000001, 0xfffff000000001 },
		{ NVL, PANTHER_COVE, 0x4000000000000001, 0xff03f000000001 },
		{ NVL, ARCTIC_WOLF, 0x4000000000000009, 0xff03f000000009 },
	}, *row = reads;
	int registers = this_core() & OMR_CORES ? 4 : 2;
	struct event e[4];

	while (row->part != this_part() || row->core != this_core())
		row++;

	/* As many at once as there are registers */
	for (int first = 0; first < 4; first += registers) {
		for (int i = first; i < first + registers; i++) {
			e[i] = llc_event(i);
			e[i].attr.disabled = 0;
			e[i].pages = 1;
			e[i].leader = i == first ? NULL : &e[first];
			event_open(&e[i]);
		}
		for (int i = first; i < first + registers; i++)
			ASSERT_EQ((i % 2 ? row->miss : row->access) + i / 2, response_of(&e[i]));
		for (int i = first; i < first + registers; i++)
			event_close(&e[i]);
	}
}

TEST_F(pebs, off_module_registers)
{
	static const __u64 codes[] = { 0x082a, 0x084f, 0x08d6, 0x082a, 0x012a };
	struct event e[5];

	ASSERT_EQ(!!(this_core() & OMR_CORES), pmu_has("format/offmodule_rsp"));
	if (this_core() != PANTHER_COVE)
		return;

	/* An event whose register is taken moves on, and keeps its code. */
	for (int i = 0; i < 5; i++) {
		e[i] = running_event(codes[i], i ? e : NULL);
		e[i].attr.config1 = BIT(62) | BIT(i);
		ASSERT_EQ(i < 4 ? 0 : EINVAL, event_try_open(&e[i]));
	}
	for (int i = 0; i < 4; i++) {
		ASSERT_EQ(codes[i] & 0xff, rdmsr(CFG_A(counter_of(&e[i]))) & 0xff);
		ASSERT_EQ(e[i].attr.config1, response_of(&e[i]));
	}

	e[4] = counting_event(0x012a);
	e[4].attr.config1 = BIT(16);
	ASSERT_EQ(EINVAL, event_probe(&e[4]));
}

/* Runs the events over LINES cache lines that are in no cache. */
static void sweep(bool store)
{
	size_t size = 64 * LINES;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	CHECK(memory != MAP_FAILED, "%m");
	for (int i = 0; i < LINES; i++)
		__builtin_ia32_clflush(memory + 64 * i);
	CHECK(model_set("prefetch=off"), "prefetch=off");
	RUN(START, store ? STORE(LINES, memory, 64) : LOAD(LINES, memory, 64), STOP);
	model_set("prefetch=on");
	munmap(memory, size);
}

static void check_near(__u64 count, __u64 expected)
{
	/* The steps themselves read a few words. */
	CHECK(count >= expected && count <= expected + 20, "%llu, not %llu", count, expected);
}

TEST_F(pebs, cache_events_count)
{
	for (int op = 0; op < 2; op++) {
		struct event e[] = {
			cache_event(PERF_COUNT_HW_CACHE_L1D, op, PERF_COUNT_HW_CACHE_RESULT_ACCESS),
			llc_event(2 * op),
			llc_event(2 * op + 1),
		};

		for (int i = 0; i < ARRAY_SIZE(e); i++)
			event_open(&e[i]);
		sweep(op);
		for (int i = 0; i < ARRAY_SIZE(e); i++) {
			check_near(event_count(&e[i]), LINES);
			event_close(&e[i]);
		}
	}
}

/* The unit mask and event code that a generic read event is programmed with */
static __u64 get_cache_event_code(int cache, int result)
{
	struct event e = cache_event(cache, PERF_COUNT_HW_CACHE_OP_READ, result);
	__u64 code;

	e.attr.disabled = 0;
	e.pages = 1;
	event_open(&e);
	code = rdmsr(CFG_A(counter_of(&e))) & 0xffff;
	event_close(&e);
	return code;
}

TEST_F(pebs, cache_events_have_the_codes_of_the_event_lists)
{
	ASSERT_EQ(0x00c4, get_cache_event_code(PERF_COUNT_HW_CACHE_BPU, PERF_COUNT_HW_CACHE_RESULT_ACCESS));
	ASSERT_EQ(0x00c5, get_cache_event_code(PERF_COUNT_HW_CACHE_BPU, PERF_COUNT_HW_CACHE_RESULT_MISS));
	ASSERT_EQ(this_core() & E_CORES ? 0x0e85 : 0x0e11,
		  get_cache_event_code(PERF_COUNT_HW_CACHE_ITLB, PERF_COUNT_HW_CACHE_RESULT_MISS));
}

TEST_F(pebs, node_events_are_not_offered)
{
	struct event e = cache_event(PERF_COUNT_HW_CACHE_NODE, PERF_COUNT_HW_CACHE_OP_READ,
				     PERF_COUNT_HW_CACHE_RESULT_ACCESS);

	ASSERT_NE(0, event_probe(&e));
}

/* In the model, each instruction retires four slots. */
#define RETIRING(loops)	(4 * SPIN_INSTRUCTIONS * (loops))

static void check_topdown_counters(void)
{
	static const __u64 pairs[][2] = { { 0x0500, 0x0073 }, { 0x0600, 0x019c }, { 0x0700, 0x02c2 } };
	struct event e[3][2];

	for (int i = 0; i < 6; i++) {
		e[i / 2][i % 2] = counting_event(pairs[i / 2][i % 2]);
		event_open(&e[i / 2][i % 2]);
	}
	RUN(START, SPIN(10000), STOP);

	for (int i = 0; i < 3; i++)
		CHECK(event_count(&e[i][0]) && event_count(&e[i][0]) == event_count(&e[i][1]),
		      "fixed counter %d", 4 + i);
	CHECK(event_count(&e[2][0]) - RETIRING(10000) < 200, "%llu", event_count(&e[2][0]));
}

static void open_topdown(struct event e[5], __u64 config1)
{
	for (int i = 0; i < 5; i++) {
		e[i] = running_event(i ? 0x8000 + 0x100 * (i - 1) : SLOTS, i ? e : NULL);
		e[i].attr.config1 = i ? 0 : config1;
		e[i].attr.disabled = !i;
		event_open(&e[i]);
	}
}

static void check_topdown_metrics(void)
{
	__u64 slots, sum = 0;
	struct event e[5];

	open_topdown(e, 0);
	RUN(START, SPIN(100000), STOP);

	slots = event_count(&e[0]);
	for (int i = 1; i < 5; i++)
		sum += event_count(&e[i]);
	/* Each is a fraction with eight bits. */
	CHECK(llabs((__s64)(slots - sum)) <= slots / 255, "%llu of %llu slots", sum, slots);
	CHECK(llabs((__s64)event_count(&e[1]) - RETIRING(100000)) <= slots / 255,
	      "%llu of %llu slots retire", event_count(&e[1]), slots);
}

TEST_F(pebs, topdown)
{
	if (this_core() & E_CORES)
		check_topdown_counters();
	else
		check_topdown_metrics();
}

/* The slots after a long run and an RDPMC of the metrics */
static __u64 slots_after_rdpmc(__u64 config1)
{
	struct event e[5];
	__u64 slots;

	open_topdown(e, config1);
	RUN(START, SPIN(10000));
	__builtin_ia32_rdpmc(RDPMC_METRICS);
	slots = __builtin_ia32_rdpmc(RDPMC_FIXED | 3);
	for (int i = 4; i >= 0; i--)
		event_close(&e[i]);
	return slots;
}

/* The kernel's own RDPMC clears the registers too. */
static __u64 slots_around_a_disabled_metric(void)
{
	struct event e[5];

	open_topdown(e, 1);
	RUN(START, SPIN(10000), DISABLE(&e[4]), SPIN(10000), STOP);
	return event_count(&e[0]);
}

TEST_F(pebs, metrics_clear)
{
	struct event slots = counting_event(SLOTS), metric = counting_event(0x8000);

	ASSERT_EQ(!!(this_core() & P_CORES), pmu_has("format/metrics_clear"));
	if (this_core() & E_CORES)
		return;

	ASSERT_GT(slots_after_rdpmc(0), RETIRING(10000));
	ASSERT_LT(slots_after_rdpmc(1), 1000);

	slots.attr.config1 = 2;
	ASSERT_EQ(EINVAL, event_probe(&slots));
	slots.attr.config1 = 1;
	event_open(&slots);
	metric.leader = &slots;
	metric.attr.config1 = 1;
	ASSERT_EQ(EINVAL, event_probe(&metric));
	event_close(&slots);

	/* Eight slots a cycle, and a second cycle for the loop's branch */
	ASSERT_GE(slots_around_a_disabled_metric(), 19990 * 8 * (SPIN_INSTRUCTIONS + 1));
}

TEST_F(pebs, bits_that_cannot_work_are_refused)
{
	struct event any_thread = counting_event(BRANCHES | BIT(21));
	struct event wide_slots = counting_event(SLOTS | BIT(40));

	ASSERT_EQ(EINVAL, event_probe(&any_thread));
	ASSERT_TRUE(this_core() & E_CORES || event_probe(&wide_slots) == EINVAL);
}

/* A CPU-wide pinned event stays throttled while two of the task's push it off its counter. */
TEST_F(pebs, a_throttled_event_moves)
{
	struct event e = running_event(CONDITIONALS, NULL);
	struct event a = precise_event(CALLS, BIT(30)), b = a;
	__u64 spins = spins_in(20), moved;

	e.pid = -1;
	e.cpu = machine.cpu;
	e.pages = 8;
	e.attr.pinned = 1;
	e.attr.disabled = 1;
	e.attr.sample_period = PERIOD;
	event_open(&e);
	event_open(&a);
	event_open(&b);
	knob_set("/proc/sys/kernel/perf_cpu_time_max_percent", 25);
	knob_set("/proc/sys/kernel/perf_event_max_sample_rate", 100);
	RUN(ENABLE(&e), SPIN(3 * PERIOD), ENABLE(&a), ENABLE(&b), READ(&e, moved), SPIN(spins),
	    DISABLE(&e));

	ASSERT_LE(moved, 3 * PERIOD);
	ASSERT_GT(event_collect(&e), 3);
	ASSERT_EQ(e.nr, event_count(&e) / PERIOD);
}

/* What a task with an event of its own can read of a CPU-wide one on @counter */
static __u64 peek_at(__u64 config, __u32 counter)
{
	struct event own = running_event(REF_CYCLES, NULL), wide = running_event(config, NULL);
	__u64 value;

	wide.pid = -1;
	wide.cpu = machine.cpu;
	event_open(&wide);
	event_open(&own);
	RUN(SPIN(1000));

	value = __builtin_ia32_rdpmc(counter);
	CHECK(__builtin_ia32_rdpmc(own.page->index - 1), "the task's own counter");
	CHECK(wide.page->cap_user_rdpmc == !!value, "the page disagrees with %#llx", value);
	CHECK(event_count(&wide) >= 1000, "the kernel still reads it");
	event_close(&own);
	event_close(&wide);
	return value;
}

TEST_F(pebs, cpu_wide_counters_are_hidden_from_rdpmc)
{
	unsigned int eax, ebx, ecx, edx;
	char path[64];
	bool hidden;

	__cpuid_count(0x23, 0, eax, ebx, ecx, edx);
	hidden = ebx & BIT(2);
	ASSERT_EQ(hidden, !peek_at(BRANCHES, 0));
	ASSERT_EQ(hidden, !peek_at(0x0100, RDPMC_FIXED));

	snprintf(path, sizeof(path), "/sys/devices/%s/rdpmc", machine.pmu);
	knob_set(path, 2);
	ASSERT_NE(0, peek_at(BRANCHES, 0));
	ASSERT_NE(0, peek_at(0x0100, RDPMC_FIXED));
}

TEST_HARNESS_MAIN
