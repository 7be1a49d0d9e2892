// SPDX-License-Identifier: GPL-2.0
/* Refusals of extended registers that take a particular kernel or boot to see. */
#include "harness.h"

static void check_refusal(struct event e, int error)
{
	e.attr.sample_period = 100000;
	e.attr.sample_type = PERF_SAMPLE_REGS_INTR;
	e.attr.sample_regs_intr = REG(AX);
	CHECK(event_probe(&e) == 0, "the plain event is refused");
	e.attr.sample_simd_regs_enabled = 1;
	CHECK(event_probe(&e) == error, "error %d", event_probe(&e));
}

TEST_F(pebs, tracepoint)
{
	FILE *id = fopen("/sys/kernel/tracing/events/sched/sched_switch/id", "r");
	struct event e = software_event(0);

	ASSERT_NE(NULL, id);
	ASSERT_EQ(1, fscanf(id, "%llu", &e.attr.config));
	e.attr.type = PERF_TYPE_TRACEPOINT;
	check_refusal(e, EOPNOTSUPP);

	e.attr.sample_type = PERF_SAMPLE_REGS_INTR;
	e.attr.sample_regs_intr = REG(XMM0);
	ASSERT_EQ(EOPNOTSUPP, event_probe(&e));
}

/* For a kernel booted with noxsaves */
TEST_F(pebs, core_pmu_without_the_capability)
{
	check_refusal(counting_event(BRANCHES), EINVAL);
	check_refusal(precise_event(BRANCHES, PERIOD), EINVAL);
}

TEST_HARNESS_MAIN
