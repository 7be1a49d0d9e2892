// SPDX-License-Identifier: GPL-2.0
/* Counters, their interrupts, and the model's own tallies. */
#include "protocol.h"
#include "rig.h"

static void string_instruction(unsigned int bytes, bool finished)
{
	begin();
	rig.steps[0].repeats = bytes;
	end(FACT_REPEATED, rig.regs.ip + (finished ? 3 : 0));
}

TEST(events_count_what_ran)
{
	static const uint64_t codes[] = { 0xc0, 0x3c, 0xc4, 0x7c4, 0x30c4, 0xfbc4, 0x81d0, 0x12 };
	static const uint64_t counts[] = { 11, 15, 5, 2, 2, 4, 1, 0 };

	boot("cwf", "");
	for (unsigned int i = 0; i < 8; i++)
		wrmsr(CFG_A(i), 0x410000 | codes[i]);
	run(4);
	load(0x100);
	store(0x100);
	branch(FACT_NOT_TAKEN, 0x402000);
	branch(FACT_TAKEN_BACKWARD, 0x401000);
	branch(FACT_CALL, 0x403000);
	branch(FACT_INDIRECT_CALL, 0x404000);
	branch(FACT_RETURN, 0x403003);
	rig.kernel = true;
	jump(9);
	for (unsigned int i = 0; i < 8; i++)
		EXPECT(rdmsr(CTR(i)), counts[i]);
}

TEST(both_enables_are_needed)
{
	boot("cwf", "");
	wrmsr(FIXED_CTRL, 0x3);
	run(5);
	wrmsr(GLOBAL_CTRL, 1ULL << 32);
	run(7);
	pmu_load_global_ctrl(rig.pmus[0], 0);
	run(3);
	EXPECT(rdmsr(CTR(FX(0))), 7);
}

TEST(an_event_counts_only_where_it_is_allowed)
{
	boot("ptl", "");
	wrmsr(CFG_A(3), 0x4381d0);
	wrmsr(CFG_A(4), 0x4381d0);
	load(0x100);
	EXPECT(rdmsr(CTR(3)), 1);
	EXPECT(rdmsr(CTR(4)), 0);
}

TEST(a_change_of_direction_is_mispredicted)
{
	boot("cwf", "");
	wrmsr(CFG_A(0), 0x4300c5);
	for (unsigned int i = 0; i < 10; i++)
		branch(FACT_TAKEN_BACKWARD, 0x401000);
	branch(FACT_NOT_TAKEN, 0x401003);
	EXPECT(rdmsr(CTR(0)), 2);
}

TEST(counter_mask_invert_and_edge)
{
	boot("cwf", "");
	wrmsr(CFG_A(0), INSTRUCTIONS | 16ULL << 24 | 1 << 23);
	wrmsr(CFG_A(1), 0x4381d0 | 1 << 24 | 1 << 18);
	wrmsr(CFG_A(2), INSTRUCTIONS | 1ULL << 36 | 1 << 24);
	load(0);
	load(0);
	jump(3);
	load(0);
	EXPECT(rdmsr(CTR(0)), 9);
	EXPECT(rdmsr(CTR(1)), 2);
	EXPECT(rdmsr(CTR(2)), 6);
}

TEST(an_interrupted_string_instruction_retires_once)
{
	boot("cwf", "histogram=on");
	wrmsr(CFG_A(0), INSTRUCTIONS);
	rig.kernel = true;
	string_instruction(160, false);
	string_instruction(32, true);
	run(1);
	EXPECT(rdmsr(CTR(0)), 2);
	EXPECT(tally("kernel_instructions"), 14);
	EXPECT(tally("user_instructions"), 0);

	uint32_t regs[4];

	pmu_control(rig.pmus[0], MODEL_HISTOGRAM_ADDRESS, 0, 0, regs);
	EXPECT(regs[CPUID_ECX], 0x401000);
	pmu_control(rig.pmus[0], MODEL_HISTOGRAM_COUNT, 0, 0, regs);
	EXPECT(regs[CPUID_ECX], 13);
	pmu_control(rig.pmus[0], MODEL_HISTOGRAM_COUNT, 2, 0, regs);
	EXPECT(regs[CPUID_EAX], MODEL_REFUSED);
}

static uint64_t count_return_to_user(const char *switches)
{
	boot("cwf", switches);
	wrmsr(CFG_A(0), 0x4100c0);
	rig.kernel = true;
	run(5);
	begin();
	rig.kernel = false;
	end(FACT_FAR_BRANCH, 0x401000);
	return rdmsr(CTR(0));
}

TEST(privilege_level_of_a_return_to_user_mode)
{
	EXPECT(count_return_to_user(""), 0);
	EXPECT(count_return_to_user("return_counts_as=user"), 1);
}

TEST(topdown_metrics)
{
	boot("ptl", "");
	wrmsr(FIXED_CTRL, 0x7000);
	wrmsr(GLOBAL_CTRL, 1ULL << 48 | 1ULL << 35);
	run(10);
	/* Of 80 slots, 40 retire, 10 wait for the front end and 30 for the back end. */
	EXPECT(rdmsr(CTR(FX(3))), 80);
	EXPECT(rdpmc(0x20000000), 0x601f0080);
	EXPECT(rdmsr(CTR(FX(3))), 0);
	EXPECT(rdmsr(METRICS), 0);

	wrmsr(CTR(FX(3)), 255000);
	wrmsr(METRICS, 0x04030201406f1040);
	EXPECT(rdmsr(METRICS), 0x04030201406f1040);
}

TEST(rdpmc_user_disable)
{
	boot("dmr", "");
	wrmsr(CTR(0), 5);
	wrmsr(CFG_A(0), 1ULL << 37);
	EXPECT(rdpmc(0), 0);
	rig.kernel = true;
	EXPECT(rdpmc(0), 5);
}

TEST(a_fast_counter_reloads_a_slow_one)
{
	boot("cwf", "timing=exact");
	wrmsr(CTR(2), MINUS(10));
	wrmsr(CFG_C(2), (uint32_t)-10);
	wrmsr(CFG_B(2), 1 << 2);
	wrmsr(CFG_A(2), INSTRUCTIONS);
	wrmsr(CTR(3), MINUS(4));
	wrmsr(CFG_C(3), (uint32_t)-4);
	wrmsr(CFG_B(3), 1 << 2);
	wrmsr(CFG_A(3), BRANCHES | WITH_PMI);
	for (unsigned int i = 0; i < 5; i++) {
		jump(3);
		run(7);
	}
	EXPECT(rdmsr(STATUS), 0);
	jump(4);
	EXPECT(rdmsr(STATUS), 1 << 3);
	EXPECT(rig.pmis, 1);
}

static void overflow(const char *switches)
{
	boot("cwf", switches);
	wrmsr(CTR(0), MINUS(2));
	wrmsr(CFG_A(0), BRANCHES | WITH_PMI);
	jump(2);
}

TEST(overflow_interrupts_and_freezes)
{
	overflow("timing=exact");
	EXPECT(rig.pmis, 1);
	EXPECT(rdmsr(STATUS), 1);

	wrmsr(DEBUGCTL, 0x1800);
	wrmsr(CTR(0), MINUS(1));
	jump(5);
	EXPECT(rdmsr(STATUS), 3ULL << 58 | 1);
	wrmsr(STATUS_RESET, 1ULL << 59);
	jump(2);
	EXPECT(rdmsr(CTR(0)), 2);
}

TEST(delayed_interrupts)
{
	overflow("pmi_delay=40");
	run(39);
	EXPECT(rig.pmis, 0);
	run(1);
	EXPECT(rig.pmis, 1);

	overflow("pmi_delay=40");
	branch(FACT_HALT, 0);
	EXPECT(rig.pmis, 1);

	overflow("timing=exact pmi_kernel_delay=3");
	run(100);
	rig.kernel = true;
	run(2);
	EXPECT(rig.pmis, 0);
	run(1);
	EXPECT(rig.pmis, 1);
}

TEST(held_and_injected_interrupts)
{
	overflow("pmi_hold=on");
	try_set("pmi_at=5 pmi_status=0");
	run(100);
	rig.kernel = true;
	run(4);
	EXPECT(rig.pmis, 0);
	run(1);
	EXPECT(rig.pmis, 1);
	EXPECT(rdmsr(STATUS), 1);

	boot("cwf", "");
	try_set("pmi_at=1");
	rig.kernel = true;
	run(9);
	EXPECT(tally("pmis"), 1);
	EXPECT(rdmsr(STATUS), THRESHOLD);
}

static unsigned int pmis_after_unmasking(const char *switches, uint64_t acknowledged)
{
	overflow("pmi_delay=1");
	try_set(switches);
	rig.lvt_masked = true;
	run(2);
	wrmsr(STATUS_RESET, acknowledged);
	run(1);
	rig.lvt_masked = false;
	run(1);
	return rig.pmis;
}

TEST(interrupt_behind_a_masked_entry)
{
	EXPECT(pmis_after_unmasking("", 0), 1);
	EXPECT(pmis_after_unmasking("", 1), 0);
	EXPECT(pmis_after_unmasking("masked_pmi=lost", 0), 0);
}
