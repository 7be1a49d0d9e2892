// SPDX-License-Identifier: GPL-2.0
/*
 * Top-down values in the samples of a precise group, whatever a record does to the
 * slots and PERF_METRICS. The expected values are those of emulator/pmu/pipeline.c.
 */
#include "harness.h"
#include "model.h"

#define METRIC_COUNT	4
/* The slots, the metrics and the precise event */
#define MEMBER_COUNT	(METRIC_COUNT + 2)
#define LONG_PERIOD	2000
#define PHASE_LENGTH	(10 * LONG_PERIOD + LONG_PERIOD / 4)
/* The user-mode instructions outside the loops: fewer than 100, of at most 16 slots each */
#define SETUP_SLOTS	1600

/* Per iteration: all slots, then retiring, bad speculation, front end and back end */
static const __u64 spin_slots[] = { 48, 20, 0, 13, 15 }, plain_slots[] = { 32, 12, 0, 11, 9 };

FIXTURE(topdown) {};

FIXTURE_VARIANT(topdown) {
	const char *recorded_metrics;
	bool metrics_clear;
};

FIXTURE_VARIANT_ADD(topdown, cleared) { "cleared", false };
FIXTURE_VARIANT_ADD(topdown, cleared_with_metrics_clear) { "cleared", true };
FIXTURE_VARIANT_ADD(topdown, kept) { "kept", false };
FIXTURE_VARIANT_ADD(topdown, kept_with_metrics_clear) { "kept", true };
FIXTURE_VARIANT_ADD(topdown, clear_mode) { "clear_mode", false };
FIXTURE_VARIANT_ADD(topdown, clear_mode_with_metrics_clear) { "clear_mode", true };

FIXTURE_SETUP(topdown)
{
	setup(_metadata);
	set("recorded_metrics=%s", variant->recorded_metrics);
}

FIXTURE_TEARDOWN_PARENT(topdown)
{
	set("recorded_metrics=cleared");
	machine_restore();
}

/* The first PHASE_LENGTH of @iteration_count are of SPIN, and the rest of PLAIN. */
static void check_values(const __u64 *values, __u64 iteration_count)
{
	__u64 spin_count = iteration_count < PHASE_LENGTH ? iteration_count : PHASE_LENGTH;

	for (int i = 0; i <= METRIC_COUNT; i++) {
		__u64 expected = spin_count * spin_slots[i] +
				 (iteration_count - spin_count) * plain_slots[i];
		/* A metric is a share of the slots, in 255ths. */
		__u64 tolerance = SETUP_SLOTS + (i ? values[0] / 255 : 0);

		CHECK(llabs((__s64)(values[i] - expected)) <= tolerance,
		      "member %d is %llu after %llu iterations, expected %llu +- %llu",
		      i, values[i], iteration_count, expected, tolerance);
	}
}

static void check_group(bool metrics_clear, bool single, bool read_while_running)
{
	struct event members[MEMBER_COUNT], *sampler = &members[MEMBER_COUNT - 1];
	struct { __u64 count, values[MEMBER_COUNT]; } middle, end;

	members[0] = counting_event(SLOTS);
	members[0].attr.config1 = metrics_clear;
	for (int i = 0; i < METRIC_COUNT; i++)
		members[1 + i] = counting_event(0x8000 + 0x100 * i);
	*sampler = modest_event(CONDITIONALS, LONG_PERIOD);
	sampler->attr.sample_type |= PERF_SAMPLE_READ;
	sampler->attr.wakeup_events = single;
	for (int i = 0; i < MEMBER_COUNT; i++) {
		members[i].leader = i ? members : nullptr;
		members[i].attr.disabled = !i;
		members[i].attr.read_format = PERF_FORMAT_GROUP;
		event_open(&members[i]);
	}

	progress = 0;
	RUN(ENABLE(members), SPIN(PHASE_LENGTH), PLAIN(PHASE_LENGTH),
	    read_while_running ? READ(members, middle) : SYSCALL(getppid, 0, 0, 0),
	    PLAIN(PHASE_LENGTH), DISABLE(members), READ(members, end));

	check_progress(sampler, progress);
	for_each_sample(s, sampler)
		check_values(s->values, INTR(s, AX));
	if (read_while_running)
		check_values(middle.values, 2 * PHASE_LENGTH);
	check_values(end.values, progress);
	for (int i = 0; i < MEMBER_COUNT; i++)
		event_close(&members[i]);
}

TEST_F(topdown, shares_in_batched_samples)
{
	check_group(variant->metrics_clear, false, false);
}

TEST_F(topdown, shares_in_single_samples)
{
	check_group(variant->metrics_clear, true, false);
}

TEST_F(topdown, shares_around_a_read)
{
	check_group(variant->metrics_clear, false, true);
	check_group(variant->metrics_clear, true, true);
}

TEST_HARNESS_MAIN
