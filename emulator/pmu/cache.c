// SPDX-License-Identifier: GPL-2.0
/*
 * Where data comes from: for each CPU a 32 KiB L1, a 256 KiB L2 and a TLB, and
 * a shared 2 MiB L3. The caches have eight ways and drop the least recently
 * used line. They are small, so that a short workload can overflow them.
 */
#include <string.h>

#include "model.h"

#define WAYS		8
#define L1_SETS		64
#define L2_SETS		512
#define L3_SETS		4096
#define TLB_PAGES	2048

/* A way holds a line's number above these flags. The most recent way is first. */
#define VALID		1U
#define MODIFIED	2U

typedef uint32_t set_t[WAYS];

static struct private_caches {
	set_t l1[L1_SETS];
	set_t l2[L2_SETS];
	uint64_t tlb[TLB_PAGES];
} caches[PMU_MAX_CPUS];

static set_t l3[L3_SETS];

static const unsigned int latencies[SOURCES] = {
	[SOURCE_L1] = 5,		[SOURCE_L2] = 16,		[SOURCE_L3] = 60,
	[SOURCE_SNOOP_HIT] = 75,	[SOURCE_SNOOP_HITM] = 110,	[SOURCE_DRAM] = 250,
};

void cache_reset(void)
{
	memset(caches, 0, sizeof(caches));
	memset(l3, 0, sizeof(l3));
}

unsigned int access_latency(const struct access *access)
{
	return latencies[access->source];
}

static uint32_t line_of(uint64_t physical)
{
	return (uint32_t)(physical / LINE_BYTES);
}

static uint32_t tag_of(uint32_t line)
{
	return line << 2 | VALID;
}

/* Make @line the most recent in its set. Returns its flags, or 0 if it was absent. */
static inline uint32_t touch(set_t set, uint32_t line)
{
	uint32_t tag = tag_of(line), moving = tag;

	for (unsigned int way = 0; way < WAYS; way++) {
		uint32_t held = set[way];

		set[way] = moving;
		if ((held & ~MODIFIED) == tag) {
			set[0] = held;
			return held & (VALID | MODIFIED);
		}
		moving = held;
	}
	return 0;
}

/* Clear the flags @lose of @line. Returns the flags that it had. */
static uint32_t demote(set_t set, uint32_t line, uint32_t lose)
{
	for (unsigned int way = 0; way < WAYS; way++) {
		uint32_t held = set[way];

		if ((held & ~MODIFIED) == tag_of(line)) {
			set[way] &= ~lose;
			return held & (VALID | MODIFIED);
		}
	}
	return 0;
}

static uint32_t snoop(const struct pmu *except, uint32_t line, uint32_t lose)
{
	uint32_t flags = 0;

	for (unsigned int cpu = 0; cpu < nr_pmus; cpu++)
		if (&pmus[cpu] != except)
			flags |= demote(caches[cpu].l1[line % L1_SETS], line, lose) |
				 demote(caches[cpu].l2[line % L2_SETS], line, lose);
	return flags;
}

void pmu_flush_line(uint64_t physical)
{
	uint32_t line = line_of(physical);

	snoop(NULL, line, VALID | MODIFIED);
	demote(l3[line % L3_SETS], line, VALID | MODIFIED);
}

static bool tlb_misses(const struct pmu *pmu, uint64_t linear)
{
	uint64_t page = linear >> 12, *entry = &caches[pmu->cpu].tlb[page % TLB_PAGES];
	bool miss = *entry != page;

	*entry = page;
	return miss;
}

/* Serve an access that missed L1. Returns the facts that a load would get. */
static uint32_t miss_l1(struct pmu *pmu, struct access *access, uint32_t line)
{
	uint32_t others;

	access->tlb_miss = tlb_misses(pmu, access->address);
	if (touch(caches[pmu->cpu].l2[line % L2_SETS], line)) {
		access->source = SOURCE_L2;
		return 0;
	}

	others = snoop(pmu, line, MODIFIED);
	access->source = touch(l3[line % L3_SETS], line) ? SOURCE_L3 : SOURCE_DRAM;
	if (others)
		access->source = others & MODIFIED ? SOURCE_SNOOP_HITM : SOURCE_SNOOP_HIT;
	return FACT_L2_MISS_LOAD | (access->source == SOURCE_DRAM ? FACT_L3_MISS_LOAD : 0);
}

static uint32_t *l1_set(const struct pmu *pmu, uint32_t line)
{
	return caches[pmu->cpu].l1[line % L1_SETS];
}

static __attribute__((noinline)) void load_line(struct pmu *pmu, uint32_t line)
{
	uint32_t facts;

	if (touch(l1_set(pmu, line), line))
		return;

	facts = miss_l1(pmu, &pmu->load, line);
	if (train_prefetcher(pmu, pmu->load.address))
		pmu->load.source = SOURCE_L1;
	else
		pmu->step->facts |= facts;
}

static __attribute__((noinline)) void store_line(struct pmu *pmu, uint32_t line)
{
	uint32_t *l1 = l1_set(pmu, line), *l2 = caches[pmu->cpu].l2[line % L2_SETS];
	uint32_t flags = touch(l1, line);

	if (flags & MODIFIED)
		return;

	/* Each fact of a store is the bit after the same fact of a load. */
	if (!flags)
		pmu->step->facts |= miss_l1(pmu, &pmu->store, line) << 1;
	snoop(pmu, line, VALID | MODIFIED);
	touch(l2, line);
	l1[0] |= MODIFIED;
	l2[0] |= MODIFIED;
	monitor_store(pmu, (uint64_t)line * LINE_BYTES);
}

/*
 * Every access comes through these two, and most are to the newest line of their
 * set. A string instruction's record describes its last access.
 */
void pmu_load(struct pmu *pmu, uint64_t linear, uint64_t physical)
{
	uint32_t line = line_of(physical);

	pmu->load = (struct access){ .address = linear, .source = SOURCE_L1 };
	pmu->step->facts |= FACT_LOAD;
	if ((*l1_set(pmu, line) & ~MODIFIED) != tag_of(line))
		load_line(pmu, line);
}

void pmu_store(struct pmu *pmu, uint64_t linear, uint64_t physical)
{
	uint32_t line = line_of(physical);

	pmu->store = (struct access){ .address = linear, .source = SOURCE_L1 };
	pmu->step->facts |= FACT_STORE;
	if (*l1_set(pmu, line) != (tag_of(line) | MODIFIED))
		store_line(pmu, line);
}
