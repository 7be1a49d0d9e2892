// SPDX-License-Identifier: GPL-2.0
/* Data sources and latencies, in Darkmont's encoding. */
#include <stdlib.h>

#include "rig.h"

#define DATA	0x1000000
#define AUX	(1ULL << 62)

enum { L1 = 1, L2 = 3, L3 = 4, SNOOP_HIT = 6, HITM = 8, DRAM = 10 };

static void start(void)
{
	boot("cwf", "load_sampling=1 prefetch=off");
	sample(0, 0x4305d0, 1, AUX);
}

static uint64_t source_of(uint64_t address)
{
	wrmsr(INDEX, 0);
	load(address);
	return word_at(0x68) & 0x1f;
}

/* The source of the first line, after a walk over @bytes. */
static uint64_t source_after_walk(uint64_t bytes)
{
	start();
	for (uint64_t offset = 0; offset < bytes; offset += 64)
		source_of(DATA + offset);
	return source_of(DATA);
}

TEST(a_larger_array_comes_from_further_away)
{
	EXPECT(source_after_walk(0), DRAM);
	EXPECT(source_after_walk(32 << 10), L1);
	EXPECT(word_at(0x70) >> 32, 5);
	EXPECT(source_after_walk(64 << 10), L2);
	EXPECT(word_at(0x70) >> 32, 16);
	EXPECT(source_after_walk(512 << 10), L3);
	EXPECT(source_after_walk(4 << 20), DRAM);

	pmu_flush_line(DATA);
	EXPECT(source_of(DATA), DRAM);
}

TEST(false_sharing_hits_a_modified_line)
{
	start();
	for (unsigned int i = 0; i < 3; i++) {
		rig.cpu = 1;
		store(DATA + 8);
		load(DATA + 64 + 64 * i);
		rig.cpu = 0;
		EXPECT(source_of(DATA), HITM);
		EXPECT(source_of(DATA), L1);
		EXPECT(source_of(DATA + 64 + 64 * i), SNOOP_HIT);
	}
}

TEST(latency_threshold)
{
	start();
	wrmsr(0x3f6, 5);
	load(DATA);
	load(DATA);
	EXPECT(tally("records"), 1);
}

static uint64_t count_sampled_loads(const char *switches)
{
	boot("cwf", switches);
	wrmsr(CFG_A(0), 0x4305d0);
	wrmsr(CFG_A(1), 0x4381d0);
	for (unsigned int i = 0; i < 80000; i++)
		load(DATA);
	EXPECT(rdmsr(CTR(1)), 80000);
	return rdmsr(CTR(0));
}

TEST(load_latency_samples_a_random_fraction)
{
	uint64_t count = count_sampled_loads("");

	/* The binomial distribution has a mean of 10000 and a standard deviation of 94. */
	EXPECT(count > 9600 && count < 10400, true);
	EXPECT(count_sampled_loads("seed=2") != count, true);
	EXPECT(count_sampled_loads("load_sampling=1"), 80000);
	EXPECT(count_sampled_loads("load_sampling=0"), 0);
}

/*
 * One instruction loads every @stride-th line of four pages, in order or in Gray
 * code order, which repeats no stride. Returns its L3 misses.
 */
static uint64_t count_demand_misses(const char *switches, int64_t stride, bool gray_code)
{
	boot("cwf", switches);
	wrmsr(CFG_A(0), 0x43412e);
	for (int64_t i = 0; i * llabs(stride) < 256; i++) {
		rig.regs.ip = 0x401000;
		load(DATA + 64 * ((gray_code ? i ^ i >> 1 : i) * stride - (stride < 0)));
	}
	return rdmsr(CTR(0));
}

TEST(constant_strides_are_prefetched_within_a_page)
{
	/* Two misses train the prefetcher, and the first access to each later page misses. */
	EXPECT(count_demand_misses("", 1, false), 2 + 3);
	EXPECT(count_demand_misses("", -4, false), 2 + 3);
	EXPECT(count_demand_misses("", 64, false), 4);
	EXPECT(count_demand_misses("", 1, true), 256);
	EXPECT(count_demand_misses("prefetch=off", 1, false), 256);
}

TEST(prefetched_load_hits_l1)
{
	start();
	try_set("prefetch=on");
	for (unsigned int i = 0; i < 4; i++) {
		rig.regs.ip = 0x401000;
		EXPECT(source_of(DATA + 64 * i), i < 2 ? DRAM : L1);
	}
	EXPECT(word_at(0x70) >> 32, 5);
}

TEST(locked_store)
{
	boot("cwf", "");
	sample(0, 0x4306d0, 1, AUX);
	begin();
	pmu_load(rig.pmus[0], DATA, DATA);
	pmu_store(rig.pmus[0], DATA, DATA);
	end(FACT_LOCKED, 0x401003);
	EXPECT(word_at(0x40), DATA);
	EXPECT(word_at(0x68), 0x20 | L1);
}

TEST(offcore_and_last_level_events)
{
	boot("cwf", "");
	wrmsr(0x1a6, 0x10001);
	wrmsr(0x1a7, 0x33fbfc00002);
	wrmsr(CFG_A(0), 0x4301b7);
	wrmsr(CFG_A(1), 0x4302b7);
	wrmsr(CFG_A(2), 0x43412e);
	load(DATA);
	load(DATA);
	store(DATA + 64);
	store(DATA + 128);
	EXPECT(rdmsr(CTR(0)), 1);
	EXPECT(rdmsr(CTR(1)), 2);
	EXPECT(rdmsr(CTR(2)), 3);
}
