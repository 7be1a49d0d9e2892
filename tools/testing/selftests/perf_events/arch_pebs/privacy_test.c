// SPDX-License-Identifier: GPL-2.0
/* An ordinary user learns nothing about the kernel from a sample. */
#include "harness.h"

/*
 * The loop is shorter than the period, which is prime, so each instruction is
 * sampled in turn, the one that enters the kernel too.
 */
static void check_samples(struct event *e)
{
	become_nobody();
	event_open(e);
	RUN(START, SYSCALL(getppid, 0, 0, 0), REPEAT(1, 800), STOP);

	CHECK(event_collect(e) > 50, "%zu samples", e->nr);
	for_each_sample(s, e) {
		const __u64 *words = (const __u64 *)s->header;

		/* Call chain markers and the workload's own negative numbers are small. */
		for (int i = 1; i < s->header->size / 8; i++)
			CHECK(words[i] < 0xff00000000000000 || words[i] >= -4096ULL,
			      "word %d of sample %td is %#llx", i, s - e->samples, words[i]);
		if (s->intr.abi && (s->intr.mask & REG(SP)))
			CHECK(INTR(s, SP) == workload_sp, "SP is %#llx", INTR(s, SP));
	}
}

static struct event user_event(__u64 fields)
{
	struct event e = modest_event(INSTRUCTIONS, 131);

	e.pages = 64;
	e.attr.exclude_callchain_kernel = 1;
	e.attr.sample_type = BASIC_FIELDS | fields;
	e.attr.sample_regs_intr = GENERAL_REGS;
	e.attr.sample_regs_user = GENERAL_REGS;
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	return e;
}

TEST_F(mode, addresses)
{
	struct event e = user_event(PERF_SAMPLE_ADDR);

	check_samples(&e);
}

TEST_F(mode, registers)
{
	struct event e = user_event(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);

	need_groups(HAS_GPR);
	check_samples(&e);
}

TEST_F(pebs, call_chains)
{
	struct event e = user_event(PERF_SAMPLE_CALLCHAIN);

	check_samples(&e);
}

TEST_F(mode, branches)
{
	struct event e = user_event(PERF_SAMPLE_BRANCH_STACK);

	need_groups(HAS_LBR);
	check_samples(&e);
}

TEST_F(pebs, imprecise)
{
	struct event e = user_event(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);

	e.attr.precise_ip = 0;
	e.attr.sample_simd_regs_enabled = 1;
	check_samples(&e);

	/* An interrupt that has skidded into the kernel gives no registers at all. */
	for_each_sample(s, &e)
		ASSERT_EQ(s->ip ? 6 : 0, s->intr.abi);
}

TEST_F(pebs, kernel_events_are_refused)
{
	struct event e = user_event(0);

	become_nobody();
	e.attr.exclude_kernel = 0;
	ASSERT_EQ(EACCES, event_probe(&e));
}

TEST_HARNESS_MAIN
