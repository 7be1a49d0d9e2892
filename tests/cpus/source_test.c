// SPDX-License-Identifier: GPL-2.0
/* Each core type's data source encoding. The model puts a chosen word into a record. */
#include "cores.h"
#include "model_control.h"

#define LEVEL(x)	PERF_MEM_LVLNUM_##x
#define SNOOP(x)	PERF_MEM_SNOOP_##x
#define L0		7
#define FORWARD		.snoopx = PERF_MEM_SNOOPX_FWD

static const struct source {
	enum core cores;
	__u32 word;
	int level, snoop;
	int region, snoopx, remote, tlb_miss, locked, blocked;
} sources[] = {
	{ DARKMONT, 0x01, LEVEL(L1), SNOOP(NONE) },
	{ DARKMONT, 0x03, LEVEL(L2), SNOOP(NONE) },
	{ DARKMONT, 0x07, LEVEL(L3), 0, FORWARD },
	{ DARKMONT, 0x08, LEVEL(L3), SNOOP(HITM) },
	{ DARKMONT, 0x0a, LEVEL(RAM), SNOOP(NONE) },
	{ DARKMONT, 0x0b, LEVEL(RAM), SNOOP(NONE), .remote = 1 },
	{ DARKMONT, 0x1b, LEVEL(NA), SNOOP(NA) },
	{ DARKMONT, 0x21, LEVEL(L1), SNOOP(NONE), .locked = 1 },
	{ DARKMONT, 0x41, LEVEL(L1), SNOOP(NONE), .tlb_miss = 1 },
	{ DARKMONT, 0x81, LEVEL(L1), SNOOP(NONE), .blocked = PERF_MEM_BLK_DATA },

	{ COUGAR_COVE, 0x0002, LEVEL(L1), SNOOP(NONE) },
	{ COUGAR_COVE, 0x0003, LEVEL(LFB), SNOOP(NONE) },
	{ COUGAR_COVE, 0x0005, LEVEL(L2), SNOOP(NONE) },
	{ COUGAR_COVE, 0x000d, LEVEL(L3), SNOOP(HITM) },
	{ COUGAR_COVE, 0x0011, LEVEL(RAM), SNOOP(NONE) },
	{ COUGAR_COVE, 0x00ff, LEVEL(NA), SNOOP(NA) },
	{ COUGAR_COVE, 0x0401, LEVEL(L1), SNOOP(NONE), .tlb_miss = 1 },
	{ COUGAR_COVE, 0x0801, LEVEL(L1), SNOOP(NONE), .locked = 1 },
	{ COUGAR_COVE, 0x2001, LEVEL(L1), SNOOP(NONE), .blocked = PERF_MEM_BLK_ADDR },

	{ PANTHER_COVE, 0x1, L0, SNOOP(NONE) },
	{ PANTHER_COVE, 0x2, LEVEL(L1), SNOOP(NONE) },
	{ PANTHER_COVE, 0x3, LEVEL(LFB), SNOOP(NONE) },
	{ PANTHER_COVE, 0x4, LEVEL(L2), SNOOP(NONE) },
	{ PANTHER_COVE, 0x5, LEVEL(NA), SNOOP(NA) },
	{ PANTHER_COVE, 0x8, LEVEL(L2), SNOOP(HITM) },
	{ PANTHER_COVE, 0xf, LEVEL(UNC), SNOOP(NONE) },
	{ ARCTIC_WOLF, 0x1, LEVEL(L1), SNOOP(NONE) },
	{ ARCTIC_WOLF, 0x3, LEVEL(L2), SNOOP(NONE) },
	{ ARCTIC_WOLF, 0x5, LEVEL(L2), SNOOP(HITM) },
	{ ARCTIC_WOLF, 0x6, LEVEL(UNC), SNOOP(NONE) },
	{ ARCTIC_WOLF, 0xf, LEVEL(NA), SNOOP(NA) },

	{ OMR_CORES, 0x0100, LEVEL(NA), SNOOP(NA) },
	{ OMR_CORES, 0x0111, LEVEL(NA), SNOOP(NA) },
	{ OMR_CORES, 0x0102, LEVEL(L3), SNOOP(NA), 2 },
	{ OMR_CORES, 0x0142, LEVEL(L3), SNOOP(MISS), 2 },
	{ OMR_CORES, 0x0182, LEVEL(L3), SNOOP(HIT), 2 },
	{ OMR_CORES, 0x01c2, LEVEL(L3), SNOOP(NONE), 2 },
	{ OMR_CORES, 0x0122, LEVEL(L3), SNOOP(HITM), 2 },
	{ OMR_CORES, 0x0143, LEVEL(L3), SNOOP(HIT), 3, FORWARD },
	{ OMR_CORES, 0x0136, LEVEL(L3), SNOOP(HITM), 6, .remote = 1 },
	{ OMR_CORES, 0x0107, LEVEL(IO), SNOOP(NONE), 7 },
	{ OMR_CORES, 0x011f, LEVEL(RAM), SNOOP(NONE), 15, .remote = 1 },
	{ OMR_CORES, 0x0908, LEVEL(RAM), SNOOP(NONE), 8, .tlb_miss = 1 },
	{ OMR_CORES, 0x1108, LEVEL(RAM), SNOOP(NONE), 8, .locked = 1 },
	{ OMR_CORES, 0x2108, LEVEL(RAM), SNOOP(NONE), 8, .blocked = PERF_MEM_BLK_DATA },
	{ OMR_CORES, 0x4108, LEVEL(RAM), SNOOP(NONE), 8, .blocked = PERF_MEM_BLK_ADDR },
};

static void check_source(const struct source *want, bool store)
{
	__u64 config = this_core() & E_CORES ? (store ? 0x06d0 : 0x05d0) : (store ? 0x02cd : 0x01cd);
	struct event e = modest_event(config, PERIOD);
	union perf_mem_data_src got;
	static __u64 word;
	char text[64];

	e.attr.sample_type |= PERF_SAMPLE_DATA_SRC;
	e.pages = 1;
	event_open(&e);
	snprintf(text, sizeof(text), "damage=data_source damage_value=%u damage_at=1", want->word);
	CHECK(model_set(text), "%s", text);
	/* The load event counts one load in eight. */
	RUN(START, store ? STORE(PERIOD + 50, &word, 0) : LOAD(12 * PERIOD, &word, 0), STOP);

	CHECK(event_collect(&e) == 1, "%zu samples", e.nr);
	got = e.samples[0].data_src;
	CHECK(got.mem_op == (store ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD) &&
	      got.mem_lvl_num == want->level && got.mem_snoop == want->snoop &&
	      got.val >> 46 == want->region && got.mem_snoopx == want->snoopx &&
	      got.mem_remote == want->remote &&
	      !!(got.mem_dtlb & PERF_MEM_TLB_MISS) == want->tlb_miss &&
	      !!(got.mem_lock & PERF_MEM_LOCK_LOCKED) == want->locked &&
	      got.mem_blk == (want->blocked ?: PERF_MEM_BLK_NA),
	      "%#x is decoded as %#llx", want->word, got.val);
	event_close(&e);
}

TEST_F(pebs, data_sources)
{
	for (int i = 0; i < 2 * ARRAY_SIZE(sources); i++) {
		if (sources[i / 2].cores & this_core())
			check_source(&sources[i / 2], i % 2);
	}
}

TEST_HARNESS_MAIN
