// SPDX-License-Identifier: GPL-2.0
/* The bytes of architectural PEBS records. */
#include "rig.h"

#define AUX	(1ULL << 62)
#define GPR	(1ULL << 61)
#define XMM	(1ULL << 49)
#define YMMH	(1ULL << 50)
#define XER	(0xeeULL << 48)
#define LBR(n)	((uint64_t)(n) << 40)
#define ALLOW	(1ULL << 35)
#define GP	(1ULL << 36)

static void record(const char *profile, const char *switches, uint64_t groups)
{
	boot(profile, switches);
	sample(0, BRANCHES, 1, groups);
	jump(1);
}

TEST(basic_group)
{
	boot("cwf", "timing=exact");
	sample(0, BRANCHES, 10000, 0);
	EXPECT(rdmsr(CFG_C(0)), 0x80000000ffffd8f0);
	jump(9999);
	EXPECT(write_offset(), 0);
	rig.regs.ip = 0x401136;
	rig.tsc = 0x123456789a;
	jump(1);

	EXPECT(word_at(0x00), 0x8000000040000040);
	EXPECT(word_at(0x08), STALE);
	EXPECT(word_at(0x10), 0x401136);
	EXPECT(word_at(0x18), 1);
	EXPECT(word_at(0x20), 0x123456789a);
	EXPECT(word_at(0x28), 0x10002);
	EXPECT(word_at(0x40), STALE);
	EXPECT(rdmsr(CTR(0)), 0xffffffffd8f0);
	EXPECT(rdmsr(INDEX), 0x0000001100000040);
	EXPECT(rdmsr(STATUS), THRESHOLD);
	EXPECT(rig.pmis, 1);
}

TEST(memory_group_of_a_branch)
{
	boot("cwf", "aux_unused=unwritten");
	sample(0, BRANCHES, 1, AUX);
	jump(1);
	EXPECT(word_at(0x40), STALE);
	EXPECT(word_at(0x70), STALE);

	boot("cwf", "");
	sample(0, BRANCHES, 1, AUX);
	jump(1);
	EXPECT(word_at(0x40), 0);
	EXPECT(word_at(0x70), 0);
}

TEST(memory_and_register_groups)
{
	boot("ptl", "timing=exact load_sampling=1");
	for (unsigned int i = 0; i < 16; i++)
		rig.regs.gpr[i] = 0x2a00000000 + i;
	rig.regs.flags = 0x246;
	rig.regs.ssp = 0x7f00007fffe8;
	rig.regs.shadow_stack = true;
	rig.regs.ip = 0x401200;
	sample(2, 0x4301cd, 1, AUX | GPR);
	load(0x7f0000001040);

	EXPECT(word_at(0x00), 0xe000000040000120);
	EXPECT(word_at(0x18), 4);
	EXPECT(word_at(0x40), 0x7f0000001040);
	EXPECT(word_at(0x68), 0x411);
	EXPECT(word_at(0x70), 250ULL << 32 | 253);
	EXPECT(word_at(0x78), 0);
	EXPECT(word_at(0x80), 0x246);
	EXPECT(word_at(0x88), 0x401203);
	for (unsigned int i = 0; i < 16; i++)
		EXPECT(word_at(0x90 + 8 * i), 0x2a00000000 + i);
	EXPECT(word_at(0x110), 0x7f00007fffe8);

	rig.regs.mode64 = false;
	rig.regs.shadow_stack = false;
	load(0x9000);
	EXPECT(word_at(0x120), 0xe000000000000120);
	EXPECT(word_at(0x120 + 0x98), 1);
	EXPECT(word_at(0x120 + 0xd8), 0);
	EXPECT(word_at(0x120 + 0x110), 0);

	try_set("stale_ssp=on");
	load(0xa000);
	EXPECT(word_at(0x240 + 0x110), 0x7f00007fffe8);
}

TEST(vector_and_counter_groups)
{
	boot("cwf", "");
	rig.vectors.zmm[0][0] = 0x0706050403020100;
	rig.vectors.zmm[15][1] = 0xf1;
	wrmsr(CTR(1), 0x800000002711);
	wrmsr(CFG_C(1), ALLOW);
	wrmsr(CTR(FX(1)), 0x80000000c351);
	wrmsr(CFG_C(FX(1)), ALLOW);
	sample(0, BRANCHES, 1, 0x0006003800000000);
	jump(1);

	EXPECT(word_at(0x000), 0x8006003040000280);
	EXPECT(word_at(0x040), 2);
	EXPECT(word_at(0x050), 0x0706050403020100);
	EXPECT(word_at(0x148), 0xf1);
	EXPECT(word_at(0x150), STALE);
	EXPECT(word_at(0x248), STALE);
	EXPECT(word_at(0x250), 0x0000000200000003);
	EXPECT(word_at(0x258), 0);
	EXPECT(word_at(0x260), 0);
	EXPECT(word_at(0x268), 0x800000002711);
	EXPECT(word_at(0x270), 0x80000000c351);
	EXPECT(word_at(0x278), STALE);
}

TEST(every_vector_component)
{
	boot("dmr", "");
	for (unsigned int i = 0; i < 32 * 8; i++)
		rig.vectors.zmm[i / 8][i % 8] = 0x100 * (i / 8) + i % 8;
	rig.vectors.opmask[7] = 0x77;
	sample(0, BRANCHES, 1, XER);
	jump(1);

	EXPECT(word_at(0x000), 0x80ee000040000910);
	EXPECT(word_at(0x040), 0xe6);
	EXPECT(word_at(0x060), 0x100);
	EXPECT(word_at(0x168), 0x103);
	EXPECT(word_at(0x250), STALE);
	EXPECT(word_at(0x308), 0x77);
	EXPECT(word_at(0x330), 0x104);
	EXPECT(word_at(0x510), 0x1000);
	EXPECT(word_at(0x908), 0x1f07);
}

TEST(vector_readings)
{
	record("dmr", "xer_disabled=omitted", XER);
	EXPECT(word_at(0), 0x80e6000040000890);
	record("dmr", "xer_initial=written", XMM);
	EXPECT(word_at(0x40), 2);
	EXPECT(word_at(0x50), 0);
	record("dmr", "xer_initial=written xer_bitmap=all", XMM);
	EXPECT(word_at(0x40), 0xe6);
	record("cwf", "xer_split=on", XMM | YMMH);
	EXPECT(word_at(0x040), 0x00020000c0000120);
	EXPECT(word_at(0x160), 0x0004000040000120);
	boot("cwf", "xer_needs_lower=on");
	EXPECT(write_faults(CFG_C(0), YMMH), true);
}

TEST(largest_records)
{
	static const uint64_t sizes[] = { 1776, 1760 };

	boot("ptl", "");
	for (rig.cpu = 0; rig.cpu < 2; rig.cpu++) {
		for (unsigned int i = 0; i < 40; i++)
			write_faults(CFG_C(i), ALLOW);
		sample(0, BRANCHES, 1, (uint64_t)cpuid(0x23, 4, CPUID_EBX) << 32);
		jump(1);
		EXPECT(write_offset(), sizes[rig.cpu]);
		wrmsr(BASE, 0);
	}
}

TEST(counter_readings)
{
	record("ptl", "", 1ULL << 38);
	EXPECT(word_at(0x48), 3);
	EXPECT(write_offset(), 0x60);
	record("ptl", "metrics_need_allow=on no_metrics=4", 1ULL << 38);
	EXPECT(word_at(0x48), 4);
	EXPECT(write_offset(), 0x50);
	record("cwf", "header_allow=on", ALLOW);
	EXPECT(word_at(0), 0x8000000840000050);
	record("cwf", "counter_high=ones", ALLOW | GP);
	EXPECT(word_at(0x50), 0xffff000000000000);

	record("cwf", "stopped_counters=ones", GP);
	wrmsr(CFG_C(5), ALLOW);
	jump(1);
	EXPECT(word_at(0xa0), ~0ULL);
}

/* Returns whether a record with @groups clears the slots and PERF_METRICS. */
static bool record_clears_metrics(const char *switches, uint64_t fixed_ctrl, uint64_t groups)
{
	boot("ptl", switches);
	sample(0, BRANCHES, 1, groups);
	wrmsr(FIXED_CTRL, fixed_ctrl);
	wrmsr(GLOBAL_CTRL, 1ULL << 48 | 1ULL << 35 | 1);
	run(10);
	jump(1);

	EXPECT(word_at(0x50), groups & GP ? STALE : 96);
	EXPECT(rdmsr(CTR(FX(3))), rdmsr(METRICS) ? 96 : 0);
	return !rdmsr(METRICS);
}

TEST(record_clears_topdown_metrics)
{
	EXPECT(record_clears_metrics("", 0x3000, 1ULL << 38), true);
	EXPECT(record_clears_metrics("", 0x7000, GP), false);
	EXPECT(record_clears_metrics("recorded_metrics=kept", 0x7000, 1ULL << 38), false);
	EXPECT(record_clears_metrics("recorded_metrics=clear_mode", 0x3000, 1ULL << 38), false);
	EXPECT(record_clears_metrics("recorded_metrics=clear_mode", 0x7000, 1ULL << 38), true);
}

static void two_counters_on_a_call(const char *switches, unsigned int first_lbr)
{
	boot("cwf", switches);
	wrmsr(LBR_CTL, 0x7f0005);
	run(5);
	sample(0, BRANCHES, 1, GPR | LBR(first_lbr));
	wrmsr(CTR(FX(0)), MINUS(1));
	wrmsr(CFG_C(FX(0)), 1ULL << 63 | LBR(1));
	wrmsr(FIXED_CTRL, 2);
	wrmsr(GLOBAL_CTRL, 0x100000001);
	rig.regs.ip = 0x401150;
	branch(FACT_CALL, 0x401300);
}

TEST(simultaneous_overflows)
{
	two_counters_on_a_call("", 0);
	EXPECT(word_at(0x000), 0xa0000100400001d0);
	EXPECT(word_at(0x018), 0x100000001);
	EXPECT(word_at(0x048), 0x401300);
	EXPECT(word_at(0x0e8), 0x7f0005);
	EXPECT(word_at(0x0f0), 32);
	EXPECT(word_at(0x110), 0x401150);
	EXPECT(word_at(0x118), 0x401300);
	EXPECT(word_at(0x120), 0x1400000000000007);
	EXPECT(word_at(0x128), 0);
	EXPECT(tally("records"), 1);
	EXPECT(tally("written"), 2);
	EXPECT(tally("written.32"), 1);

	two_counters_on_a_call("simultaneous=separate", 0);
	EXPECT(word_at(0x18), 1);
	EXPECT(word_at(0xf8), 0x100000000);
	two_counters_on_a_call("", 2);
	EXPECT(word_at(0) >> 40 & 3, 2);
	two_counters_on_a_call("lbr_merge=or", 2);
	EXPECT(word_at(0) >> 40 & 3, 3);
}

TEST(fragments_with_nulls)
{
	two_counters_on_a_call("fragments=nulls", 0);
	EXPECT(word_at(0x000), 0x20);
	EXPECT(word_at(0x020), 0x80000000c0000040);
	EXPECT(word_at(0x060), 0x20);
	EXPECT(word_at(0x080), 0x20000000c00000b0);
	EXPECT(word_at(0x130), 0x10);
	EXPECT(word_at(0x140), 0x0000010040000100);
	EXPECT(word_at(0x180), 0x401150);
	EXPECT(write_offset(), 0x240);
}

TEST(varied_fragments_cover_every_split)
{
	unsigned int seen = 0;

	boot("cwf", "fragments=varied");
	sample(0, BRANCHES, 1, AUX | GPR | XMM);
	for (unsigned int i = 0; i < 64; i++) {
		uint64_t groups = 0, starts = 0;

		wrmsr(INDEX, 0);
		jump(1);
		for (uint64_t at = 0; at < write_offset(); at += word_at(at) & 0xffff) {
			uint64_t header = word_at(at) >> 32;

			groups |= header;
			if (header && !(header >> 31))
				starts |= header >> 30 ? 1 : header >> 29 ? 2 : 4;
		}
		EXPECT(groups, 0xe0020000);
		seen |= 1 << starts;
	}
	EXPECT(seen, 0xff);
}

TEST(padding_and_reserved_bytes)
{
	record("cwf", "padding=coarse reserved=zero", GPR);
	EXPECT(word_at(0x00), 0xa000000040000100);
	EXPECT(word_at(0xf8), 0);
	record("cwf", "padding=null reserved=ones", GPR);
	EXPECT(word_at(0x00), 0xa00000007fff00e0);
	EXPECT(word_at(0x08), ~0ULL);
	EXPECT(word_at(0xe0), 0x20);
	EXPECT(write_offset(), 0x100);
}

TEST(lbr_group_readings)
{
	record("cwf", "lbr_disabled=unwritten", LBR(1));
	EXPECT(word_at(0x70), STALE);
	boot("cwf", "lbr_excess=unwritten");
	wrmsr(LBR_DEPTH, 8);
	sample(0, BRANCHES, 1, LBR(2));
	jump(1);
	EXPECT(word_at(0x70 + 7 * 24), 0);
	EXPECT(word_at(0x70 + 8 * 24), STALE);
}

TEST(damage_hits_one_record)
{
	record("cwf", "damage=size damage_value=0 damage_at=3", 0);
	jump(3);
	EXPECT(word_at(0x40), 0x8000000040000040);
	EXPECT(word_at(0x80), 0x8000000040000000);
	EXPECT(word_at(0xc0), 0x8000000040000040);

	record("cwf", "damage=truncate damage_value=16", GPR);
	EXPECT(word_at(0), 0xa000000040000010);
	EXPECT(write_offset(), 16);
	record("cwf", "damage=header damage_value=0x80000000", 0);
	EXPECT(word_at(0), 0x80000000c0000040);
	record("cwf", "damage=applicable damage_value=0x8000000000000000", 0);
	EXPECT(word_at(0x18), 1ULL << 63);
	record("cwf", "damage=groups damage_value=0x40000000000000", 0);
	EXPECT(word_at(0), 0x8040000040000250);
	record("cwf", "damage=unknown_group damage_value=32", GP);
	EXPECT(word_at(0), 0x8100001040000070);
	record("cwf", "damage=lbr_entries damage_value=1", LBR(3));
	EXPECT(word_at(0), 0x8000010040000130);
	record("cwf", "damage=lbr_depth damage_value=255", LBR(3));
	EXPECT(word_at(0x50), 255);
	record("cwf", "damage=data_source damage_value=0x1f", AUX);
	EXPECT(word_at(0x68), 0x1f);

	record("cwf", "index_offset=0x20000", 0);
	EXPECT(write_offset(), 0x20000);
	EXPECT(write_offset(), 0x40);
}
