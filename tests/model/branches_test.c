// SPDX-License-Identifier: GPL-2.0
/* Last branch records. */
#include "rig.h"

#define FROM(i)	rdmsr(0x1500 + (i))
#define TO(i)	rdmsr(0x1600 + (i))
#define INFO(i)	rdmsr(0x1200 + (i))

TEST(newest_branch_is_entry_zero)
{
	boot("cwf", "");
	wrmsr(LBR_CTL, 0x7f0005);
	jump(40);
	branch(FACT_NOT_TAKEN, 0x500000);
	for (unsigned int i = 0; i < 32; i++) {
		EXPECT(FROM(i), 0x401000 + 0x10 * (39 - i));
		EXPECT(TO(i), 0x401000 + 0x10 * (40 - i));
		EXPECT(INFO(i), 0x1200000000000002);
	}
	EXPECT(write_faults(LBR_DEPTH, 24), true);
	wrmsr(LBR_DEPTH, 16);
	EXPECT(FROM(0), 0);
	EXPECT(read_faults(0x1510), true);
}

TEST(each_filter_bit_passes_its_type)
{
	static const struct {
		uint32_t fact;
		uint64_t bit, type;
	} kinds[] = {
		{ FACT_TAKEN_FORWARD, 16, 0 },	{ FACT_JUMP, 17, 2 },
		{ FACT_INDIRECT_JUMP, 18, 1 },	{ FACT_CALL, 19, 4 },
		{ FACT_INDIRECT_CALL, 20, 3 },	{ FACT_RETURN, 21, 5 },
		{ FACT_FAR_BRANCH, 22, 8 },
	};

	for (unsigned int i = 0; i < 7; i++) {
		boot("cwf", "");
		wrmsr(LBR_CTL, 1 << kinds[i].bit | 5);
		for (unsigned int k = 0; k < 7; k++)
			branch(kinds[k].fact, 0x500000 + k);
		EXPECT(TO(0), 0x500000 + i);
		EXPECT(INFO(0) >> 56 & 15, kinds[i].type);
		EXPECT(FROM(1), 0);
	}
}

TEST(call_stack_mode)
{
	boot("cwf", "");
	wrmsr(LBR_DEPTH, 8);
	wrmsr(LBR_CTL, 0x38000d);
	for (unsigned int i = 1; i <= 10; i++)
		branch(FACT_CALL, 0x1000 * i);
	branch(FACT_RETURN, 0x9003);
	branch(FACT_RETURN, 0x8003);
	EXPECT(TO(0), 0x8000);
	EXPECT(TO(5), 0x3000);
	EXPECT(TO(6) | TO(7), 0);
}

static void return_to_user(void)
{
	rig.kernel = true;
	rig.regs.ip = 0xffffffff81000000;
	begin();
	rig.kernel = false;
	end(FACT_FAR_BRANCH, 0x401000);
}

TEST(privilege_changes_are_filtered_by_their_end)
{
	boot("cwf", "");
	wrmsr(LBR_CTL, 0x7f0005);
	pmu_interrupt_taken(rig.pmus[0], 0x401000, true, 0xffffffff81000000);
	return_to_user();
	EXPECT(FROM(0), 0xffffffff81000000);
	EXPECT(FROM(1), 0);
	try_set("lbr_hides_from=on");
	return_to_user();
	EXPECT(FROM(0), ~0ULL);

	wrmsr(LBR_CTL, 0x7f0007);
	jump(1);
	pmu_interrupt_taken(rig.pmus[0], 0x401010, true, 0xffffffff81000000);
	EXPECT(FROM(0), 0x401010);
	EXPECT(rdmsr(0x1dd), 0x401000);
}

TEST(frozen_lbrs_record_nothing)
{
	boot("cwf", "");
	wrmsr(DEBUGCTL, 1 << 11);
	wrmsr(LBR_CTL, 0x7f0005);
	sample(0, BRANCHES, 2, 0);
	jump(3);
	EXPECT(FROM(0), 0x401010);
	wrmsr(STATUS_RESET, 1ULL << 58);
	jump(1);
	EXPECT(FROM(0), 0x401030);
}

TEST(logged_counts_saturate)
{
	boot("cwf", "");
	wrmsr(LBR_CTL, 0x7f0005);
	wrmsr(CFG_A(0), INSTRUCTIONS | 1ULL << 35);
	wrmsr(CFG_A(1), INSTRUCTIONS);
	wrmsr(CFG_A(2), 0x4381d0 | 1ULL << 35);
	wrmsr(CFG_A(3), 0x4301e4);
	run(5);
	load(0);
	load(0);
	jump(2);
	EXPECT(INFO(1) >> 32 & 0xff, 0x23);
	EXPECT(INFO(0) >> 32 & 0xff, 0x01);
	EXPECT(rdmsr(CTR(3)), 2);
}

TEST(xsaves_component)
{
	uint64_t state[PMU_LBR_STATE_WORDS];

	boot("cwf", "");
	EXPECT(pmu_lbr_in_use(rig.pmus[0]), false);
	wrmsr(LBR_CTL, 0x7f0005);
	jump(2);
	EXPECT(pmu_lbr_in_use(rig.pmus[0]), true);
	EXPECT(8 * pmu_lbr_save(rig.pmus[0], state), 808);
	EXPECT(state[0], 0x7f0005);
	EXPECT(state[1], 32);
	EXPECT(state[(40 + 24) / 8], 0x401000);

	pmu_lbr_init(rig.pmus[0]);
	EXPECT(rdmsr(LBR_CTL) | FROM(0), 0);
	EXPECT(pmu_lbr_restore(rig.pmus[0], state), true);
	jump(1);
	EXPECT(FROM(2), 0x401000);

	state[1] = 16;
	pmu_lbr_restore(rig.pmus[0], state);
	EXPECT(FROM(0), 0);
	state[0] = 0x10;
	EXPECT(pmu_lbr_restore(rig.pmus[0], state), false);
}
