// SPDX-License-Identifier: GPL-2.0
/* The branch trace store and DS-based PEBS. */
#include "rig.h"

#define AREA 0x1000

static uint64_t *set_up_area(unsigned int offset, uint64_t threshold, uint64_t size)
{
	uint64_t *fields = &rig.memory[(AREA + offset) / 8];

	fields[0] = BUFFER;
	fields[1] = BUFFER;
	fields[2] = BUFFER + size;
	fields[3] = BUFFER + threshold;
	wrmsr(0x600, AREA);
	return fields;
}

TEST(branch_trace_beside_arch_pebs)
{
	const uint64_t *fields;

	boot("cwf", "timing=exact");
	fields = set_up_area(0, 2 * 24, 3 * 24);
	wrmsr(DEBUGCTL, 0x3c0);
	rig.kernel = true;
	jump(1);
	rig.kernel = false;
	jump(1);
	EXPECT(word_at(0), 0x401010);
	EXPECT(word_at(8), 0x401020);
	EXPECT(rig.pmis, 0);
	jump(1);
	EXPECT(rig.pmis, 1);
	jump(5);
	EXPECT(fields[1], BUFFER + 3 * 24);

	wrmsr(DEBUGCTL, 0xc0);
	jump(1);
	EXPECT(word_at(0), 0x401080);
	EXPECT(tally("bts_records"), 4);
}

TEST(adaptive_record)
{
	boot("ds", "timing=exact load_sampling=1");
	EXPECT(read_faults(BASE) && read_faults(CTR(0)), true);
	set_up_area(0x20, 1, 4096);
	rig.memory[(AREA + 0x40) / 8 + 1] = MINUS(77);
	rig.regs.gpr[1] = 0xc0de;
	rig.vectors.zmm[1][1] = 0x11;
	wrmsr(0x3f2, 0x0700000f);
	wrmsr(0x3f1, 2);
	wrmsr(0x4c2, MINUS(1));
	wrmsr(0x187, 0x4305d0 | 1ULL << 34);
	load(0x123440);

	EXPECT(word_at(0), 656ULL << 48 | 0x0700000f);
	EXPECT(word_at(8), 0x401000);
	EXPECT(word_at(16), 2);
	EXPECT(word_at(32), 0x123440);
	EXPECT(word_at(40), 0x4a);
	EXPECT(word_at(64 + 24), 0xc0de);
	EXPECT(word_at(208 + 24), 0x11);
	EXPECT(rdmsr(0x4c2), MINUS(77));
	EXPECT(rdmsr(STATUS), 1ULL << 62);
	EXPECT(rig.pmis, 1);

	boot("nopebs", "");
	EXPECT(read_faults(0x3f1) && read_faults(BASE), true);
}
