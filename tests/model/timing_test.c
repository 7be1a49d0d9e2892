// SPDX-License-Identifier: GPL-2.0
/* The default interrupt delay and skid, their seed, and the second NMI. */
#include "rig.h"

#define TRIAL_COUNT 2000

struct statistics {
	uint64_t min, max, checksum;
};

static struct statistics measure_trials(uint64_t (*run_trial)(void))
{
	struct statistics result = { .min = ~0ULL };

	for (unsigned int i = 0; i < TRIAL_COUNT; i++) {
		uint64_t value = run_trial();

		result.min = value < result.min ? value : result.min;
		result.max = value > result.max ? value : result.max;
		result.checksum = 31 * result.checksum + value;
	}
	return result;
}

/* Returns the number of instructions between an overflow and its PMI. */
static uint64_t measure_pmi_delay(void)
{
	unsigned int pmi_count = rig.pmis, delay = 0;

	wrmsr(CTR(0), MINUS(1));
	wrmsr(CFG_A(0), BRANCHES | WITH_PMI);
	for (jump(1); rig.pmis == pmi_count && delay < 1000; delay++)
		run(1);
	return delay;
}

/* Returns the number of events between an overflow of GP2 and its record. */
static uint64_t measure_skid(void)
{
	uint64_t skid = 0;

	sample(2, BRANCHES, 1, 0);
	wrmsr(INDEX, 0);
	for (jump(1); !write_offset() && skid < 1000; skid++)
		jump(1);
	return skid;
}

static void expect_range(const char *switches, uint64_t (*run_trial)(void), uint64_t min,
			 uint64_t max)
{
	struct statistics result;

	boot("cwf", switches);
	result = measure_trials(run_trial);
	EXPECT(result.min, min);
	EXPECT(result.max, max);
}

TEST(pmi_delay_ranges)
{
	expect_range("", measure_pmi_delay, 100, 500);
	expect_range("timing=exact", measure_pmi_delay, 0, 0);
	expect_range("timing=exact timing=realistic", measure_pmi_delay, 100, 500);
	expect_range("pmi_delay=40", measure_pmi_delay, 40, 40);
	expect_range("pmi_delay=0..0x10", measure_pmi_delay, 0, 16);
}

TEST(skid_ranges)
{
	expect_range("", measure_skid, 1, 3);
	expect_range("timing=exact", measure_skid, 0, 0);
	expect_range("timing=exact skid=0..7", measure_skid, 0, 7);
	expect_range("cpuid.0x23.5=-,0x4,-,-", measure_skid, 0, 0);
}

static uint64_t get_delay_checksum(const char *switches, unsigned int cpu)
{
	boot("cwf", switches);
	rig.cpu = cpu;
	return measure_trials(measure_pmi_delay).checksum;
}

TEST(delays_depend_on_seed_and_cpu)
{
	uint64_t checksum = get_delay_checksum("", 0);

	EXPECT(get_delay_checksum("seed=1", 0), checksum);
	EXPECT(get_delay_checksum("seed=2", 0) != checksum, true);
	EXPECT(get_delay_checksum("", 1) != checksum, true);
}

TEST(invalid_timing_changes_no_switch)
{
	boot("cwf", "pmi_delay=7");
	EXPECT(try_set("timing=exact skid=3..1"), false);
	EXPECT(measure_pmi_delay(), 7);
}

/* GP0 samples BRANCHES with period 1000. Run a handler, and return the PMIs that follow it. */
static unsigned int count_second_nmis(const char *switches, unsigned int counter, uint64_t select,
				      uint32_t period)
{
	boot("cwf", switches);
	sample(0, BRANCHES, 1000, 0);
	sample(counter, select, period, 0);
	for (unsigned int i = 0; i < 2000 && !rig.pmis; i++)
		jump(1);

	rig.lvt_masked = true;
	wrmsr(STATUS_RESET, rdmsr(STATUS));
	wrmsr(GLOBAL_CTRL, 0);
	run(600);
	EXPECT(rig.pmis, 1);
	EXPECT(tally("records") >= 1, true);

	rig.lvt_masked = false;
	run(600);
	EXPECT(rdmsr(STATUS), 0);
	EXPECT(tally("second_nmis"), rig.pmis - 1);
	return rig.pmis - 1;
}

TEST(second_nmi_has_an_empty_status)
{
	EXPECT(count_second_nmis("", 2, BRANCHES, 1000), 1);
	EXPECT(count_second_nmis("timing=exact", 2, BRANCHES, 1000), 1);
	EXPECT(count_second_nmis("second_nmi=off", 2, BRANCHES, 1000), 0);
}

TEST(second_nmi_needs_equal_events_with_and_without_pdist)
{
	EXPECT(count_second_nmis("", 1, BRANCHES, 1000), 0);
	EXPECT(count_second_nmis("", 2, INSTRUCTIONS, 1000), 0);
	EXPECT(count_second_nmis("", 2, BRANCHES, 1001), 0);
	/* The record of GP2 comes after the first PMI. */
	EXPECT(count_second_nmis("pmi_delay=1 skid=3", 2, BRANCHES, 1000), 0);
}
