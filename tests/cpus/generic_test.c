// SPDX-License-Identifier: GPL-2.0
/* A CPU for which the driver has no tables, or none that it can use. */
#include "harness.h"

static struct event generic_event(__u64 id)
{
	struct event e = counting_event((__u64)machine.type << PERF_PMU_TYPE_SHIFT | id);

	e.attr.type = PERF_TYPE_HARDWARE;
	return e;
}

TEST(counts)
{
	struct event e;

	machine_setup(_metadata->results->reason, sizeof(_metadata->results->reason));
	e = counting_event(CONDITIONALS);
	event_open(&e);
	RUN(START, SPIN(12345), STOP);
	ASSERT_EQ(12345, event_count(&e));
}

TEST(precise_events_are_refused)
{
	struct event e;

	machine_setup(_metadata->results->reason, sizeof(_metadata->results->reason));
	e = modest_event(CONDITIONALS, PERIOD);
	e.attr.precise_ip = 1;
	ASSERT_EQ(EOPNOTSUPP, event_probe(&e));
}

TEST(instructions_with_a_weight)
{
	struct event e;

	machine_setup(_metadata->results->reason, sizeof(_metadata->results->reason));
	e = modest_event(INSTRUCTIONS, PERIOD);
	e.attr.sample_type |= PERF_SAMPLE_WEIGHT_STRUCT;
	ASSERT_EQ(0, event_probe(&e));
}

TEST_F(mode, samples)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	ASSERT_EQ(3, machine.max_precise);
	event_open(&e);
	RUN(START, SPIN(50 * PERIOD + 17), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		ASSERT_EQ((__u64)spin_branch, s->ip);
}

/* Precise cycles must stay on their fixed counter for this group to fit. */
TEST_F(pebs, every_counter_samples)
{
	struct event e[32];
	int nr = machine.counters + 2;

	for (int i = 0; i < nr; i++) {
		if (i < machine.counters)
			e[i] = counting_event(CONDITIONALS);
		else
			e[i] = generic_event(i % 2 ? PERF_COUNT_HW_CPU_CYCLES :
						     PERF_COUNT_HW_INSTRUCTIONS);
		e[i].attr.precise_ip = 2;
		e[i].attr.sample_period = 1000;
		e[i].attr.sample_type = PERF_SAMPLE_IP;
		e[i].pages = 4;
		e[i].leader = i ? e : NULL;
		event_open(&e[i]);
	}
	RUN(START, SPIN(10100), STOP);

	for (int i = 0; i < nr; i++) {
		ASSERT_EQ(event_count(&e[i]) / 1000, event_collect(&e[i]));
		ASSERT_GE(event_count(&e[i]) + event_skid(&e[i]) * e[i].nr,
			  i < machine.counters ? 10100 : 10100 * SPIN_INSTRUCTIONS);
	}
}

TEST_HARNESS_MAIN
