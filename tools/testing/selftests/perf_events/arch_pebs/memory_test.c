// SPDX-License-Identifier: GPL-2.0
/* Data addresses, data sources and latencies. */
#include <fcntl.h>

#include "harness.h"

#define LINE		64
#define ACCESSES	4000
/* A power of two. The nodes of a list are too far apart for an adjacent-line prefetch. */
#define NODE_COUNT	1024
#define NODE_BYTES	(2 * LINE)
#define MIN_SAMPLES	10
#define MAX_ROUNDS	20000
#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT)

/* The PMU's own definition of mem-loads or mem-stores */
static struct event memory_event(const char *name, int threshold)
{
	struct event e = modest_event(0, 101);
	unsigned int code, umask;
	char path[128];
	FILE *file;

	need_groups(HAS_AUX);
	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/events/%s",
		 machine.pmu, name);
	file = fopen(path, "r");
	if (!file)
		skip("the PMU has no %s", name);
	CHECK(fscanf(file, "event=%x,umask=%x", &code, &umask) == 2, "%s", path);
	fclose(file);

	e.attr.config = code | umask << 8;
	e.attr.config1 = threshold;
	e.attr.sample_type |= MEMORY_FIELDS;
	e.attr.sample_regs_intr = REG(SI);
	return e;
}

static void flush_array(char *array)
{
	for (int i = 0; i < ACCESSES; i++)
		__builtin_ia32_clflush(array + i * LINE);
	__builtin_ia32_mfence();
}

/* Mapped, but in no cache */
static char *cold_array(void)
{
	char *array = mmap(NULL, ACCESSES * LINE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	CHECK(array != MAP_FAILED, "%m");
	flush_array(array);
	return array;
}

/* A circular list for CHASE, in a pseudo-random order that no prefetcher predicts */
static char *make_list(void)
{
	char *list = cold_array();

	/* This linear congruential generator has the full period. */
	for (long node = 0; node < NODE_COUNT; node++)
		*(long *)(list + node * NODE_BYTES) =
			((node * 421 + 283) % NODE_COUNT - node) * NODE_BYTES;
	return list;
}

static int count_samples_in(struct event *e, const char *start, size_t size)
{
	int count = 0;

	event_collect(e);
	for_each_sample(s, e)
		count += s->ip == (__u64)chase_insn && s->addr - (__u64)start < size;
	return count;
}

/* Its distance to the next node is 0, so CHASE loads it over and over. */
static char hot_node[LINE];

/*
 * The load latency event sees a random and unknown fraction of the loads. Load
 * from hot_node and from a flushed list until each has enough samples.
 */
static void sample_loads(struct event *e, int min_hot_count)
{
	char *list = make_list();
	int round = 0;

	while (count_samples_in(e, hot_node, LINE) < min_hot_count ||
	       count_samples_in(e, list, ACCESSES * LINE) < MIN_SAMPLES) {
		CHECK(round++ < MAX_ROUNDS, "%zu samples after %d rounds", e->nr, round);
		flush_array(list);
		RUN(START, CHASE(NODE_COUNT, hot_node), CHASE(NODE_COUNT, list), STOP);
	}
}

/* Returns how many samples are of @insn. */
static int check_addresses(struct event *e, const char *insn, int op)
{
	int hits = 0;

	event_collect(e);
	for_each_sample(s, e) {
		if (s->ip != (__u64)insn)
			continue;

		CHECK(s->addr == INTR(s, SI), "address %#llx, not %#llx", s->addr, INTR(s, SI));
		CHECK(!op || s->data_src.mem_op == op, "source %#llx", s->data_src.val);
		hits++;
	}
	return hits;
}

TEST_F(mode, load_addresses)
{
	struct event e = modest_event(LOADS, 101);
	char *array = cold_array();

	need_groups(HAS_AUX);
	e.attr.sample_type |= PERF_SAMPLE_ADDR;
	e.attr.sample_regs_intr = REG(SI);
	event_open(&e);
	RUN(START, LOAD(ACCESSES, array, LINE), STOP);

	ASSERT_GE(check_addresses(&e, load_insn, 0), ACCESSES / (101 + machine.skid));
}

TEST_F(mode, store_addresses)
{
	struct event e = memory_event("mem-stores", 0);
	char *array = cold_array();

	event_open(&e);
	RUN(START, STORE(ACCESSES, array, LINE), STOP);

	ASSERT_GE(check_addresses(&e, store_insn, PERF_MEM_OP_STORE),
		  ACCESSES / (101 + machine.skid));
}

static bool hit_first_level(const struct sample *s)
{
	/* Some cores have a level 0, numbered 7, in front of level 1. */
	return s->data_src.mem_lvl_num == PERF_MEM_LVLNUM_L1 || s->data_src.mem_lvl_num == 7;
}

TEST_F(mode, hot_and_cold_loads)
{
	struct event e = memory_event("mem-loads", 3);
	__u64 latency[2] = {}, loads[2] = {}, near[2] = {}, instruction_latency = 0;

	event_open(&e);
	sample_loads(&e, MIN_SAMPLES);

	check_addresses(&e, chase_insn, PERF_MEM_OP_LOAD);
	for_each_sample(s, &e) {
		bool cold = s->addr != (__u64)hot_node;

		if (s->ip != (__u64)chase_insn)
			continue;

		instruction_latency += s->weight.var2_w;
		loads[cold]++;
		latency[cold] += s->weight.var1_dw;
		near[cold] += hit_first_level(s);
	}

	ASSERT_GE(instruction_latency, latency[0] + latency[1]);
	ASSERT_GT(2 * near[0], loads[0]);
	ASSERT_LT(2 * near[1], loads[1]);
	ASSERT_GT(latency[1] / loads[1], 2 * latency[0] / loads[0]);
}

TEST_F(mode, latency_threshold)
{
	struct event e = memory_event("mem-loads", 30);

	event_open(&e);
	sample_loads(&e, 0);

	/* The threshold may apply to either latency. */
	check_addresses(&e, chase_insn, PERF_MEM_OP_LOAD);
	for_each_sample(s, &e)
		CHECK(s->weight.var1_dw >= 30 || s->weight.var2_w >= 30,
		      "cache latency %u, instruction latency %u",
		      s->weight.var1_dw, s->weight.var2_w);
}

TEST_F(pebs, no_auxiliary_event_is_needed)
{
	ASSERT_FALSE(pmu_has("events/mem-loads-aux"));
}

/* The array is gone before a batch would have been drained. */
TEST_F(pebs, physical_addresses)
{
	struct event e = memory_event("mem-stores", 0);
	int fd = open("/proc/self/pagemap", O_RDONLY);
	__u64 frames[ACCESSES * LINE / 4096 + 1];
	char *array = cold_array();

	if (fd < 0)
		skip("no pagemap");
	ASSERT_EQ(sizeof(frames), pread(fd, frames, sizeof(frames), (__u64)array / 4096 * 8));

	e.attr.sample_type |= PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
	event_open(&e);
	RUN(START, STORE(ACCESSES, array, LINE), PLAIN(1000),
	    SYSCALL(munmap, array, ACCESSES * LINE, 0), STOP);

	ASSERT_GT(check_addresses(&e, store_insn, PERF_MEM_OP_STORE), 0);
	for_each_sample(s, &e) {
		__u64 offset = s->addr - (__u64)array;

		if (s->ip != (__u64)store_insn)
			continue;

		ASSERT_EQ((frames[offset / 4096] & (BIT(55) - 1)) * 4096 + offset % 4096,
			  s->phys_addr);
		ASSERT_EQ(4096, s->data_page_size);
	}
}

/* A branch has no address, even if it shares the buffer with loads that do. */
TEST_F(mode, no_address_is_borrowed)
{
	struct event loads = memory_event("mem-loads", 3);
	struct event e = modest_event(CONDITIONALS, NODE_COUNT - 1);
	char *list = make_list();

	e.attr.sample_type |= MEMORY_FIELDS;
	event_open(&loads);
	event_open(&e);
	for (int round = 0; event_collect(&loads) < MIN_SAMPLES; round++) {
		CHECK(round < MAX_ROUNDS, "%zu samples after %d rounds", loads.nr, round);
		RUN(START, CHASE(NODE_COUNT, list), STOP);
		event_collect(&e);
	}

	check_progress(&e, progress);
	for_each_sample(s, &e)
		ASSERT_EQ(0, s->addr);
}

/* The other event's records have registers where this one's have the memory fields. */
TEST_F(mode, nothing_is_left_of_older_records)
{
	struct event older = modest_event(CONDITIONALS, PERIOD);
	struct event e = modest_event(CONDITIONALS, PERIOD);

	need_groups(HAS_AUX | HAS_GPR);
	older.attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	older.attr.sample_regs_intr = REG(SI);
	event_open(&older);
	RUN(ENABLE(&older), SPIN(20 * PERIOD), DISABLE(&older));

	e.attr.sample_type = BASIC_FIELDS | MEMORY_FIELDS;
	e.attr.sample_regs_intr = 0;
	event_open(&e);
	RUN(ENABLE(&e), SPIN(20 * PERIOD + PERIOD / 2), DISABLE(&e));

	ASSERT_GE(event_collect(&e), 20 * PERIOD / (PERIOD + event_skid(&e)));
	for_each_sample(s, &e)
		ASSERT_EQ(0, s->addr);
}

TEST_F(mode, retire_latency)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	int timed = 0;

	e.attr.sample_type |= PERF_SAMPLE_WEIGHT_STRUCT;
	event_open(&e);
	RUN(START, SPIN(30 * PERIOD), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		timed += s->weight.var3_w && s->weight.var3_w < 1000;
	if (!timed)
		skip("the records have no retire latency");
	ASSERT_GT(2 * timed, e.nr);
}

TEST_HARNESS_MAIN
