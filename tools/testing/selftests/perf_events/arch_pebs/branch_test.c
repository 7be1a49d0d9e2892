// SPDX-License-Identifier: GPL-2.0
/* Branch stacks that come from the record. */
#include "harness.h"

#define ROUNDS	(20 * PERIOD + PERIOD / 2)

static const int trail_types[TRAIL_LENGTH] = {
	PERF_BR_CALL, PERF_BR_UNCOND, PERF_BR_IND, PERF_BR_RET,
	PERF_BR_IND_CALL, PERF_BR_RET, PERF_BR_COND,
};

static struct event branch_event(__u64 filter)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	need_groups(HAS_LBR);
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = filter | PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE;
	return e;
}

static int trail_index(const struct perf_branch_entry *branch)
{
	for (int i = 0; i < TRAIL_LENGTH; i++)
		if (branch->from == trail[i].from && branch->to == trail[i].to)
			return i;
	return -1;
}

static int previous(int index, __u64 wanted)
{
	do
		index = (index + TRAIL_LENGTH - 1) % TRAIL_LENGTH;
	while (!(wanted & BIT(index)));
	return index;
}

/*
 * The stack must be the branches of trail[] that are in @wanted, newest first.
 * It may begin at the sampled branch or just before. Interrupts get between.
 */
static void check_trail(const struct sample *s, __u64 wanted)
{
	int expected = previous(0, wanted), depth = pmu_value("caps/branches"), seen = 0;

	CHECK(s->nr_branches && s->nr_branches <= depth, "%llu branches", s->nr_branches);
	if (expected == TRAIL_LENGTH - 1 && trail_index(s->branches) != expected)
		expected = previous(expected, wanted);

	for (int i = 0; i < s->nr_branches; i++) {
		const struct perf_branch_entry *branch = &s->branches[i];

		if (branch->type != PERF_BR_UNKNOWN && branch->type > PERF_BR_RET)
			continue;
		if (trail_index(branch) < 0 && (!branch->from || is_kernel_address(branch->from)))
			continue;

		CHECK(trail_index(branch) == expected, "entry %d is %#llx to %#llx, not branch %d",
		      i, branch->from, branch->to, expected);
		CHECK(branch->type == trail_types[expected], "entry %d has type %d",
		      i, branch->type);
		expected = previous(expected, wanted);
		seen++;
	}
	CHECK(seen >= depth - 4, "%d of %d branches", seen, depth);
}

static void sample_trail(__u64 filter, __u64 wanted)
{
	struct event e = branch_event(filter);

	event_open(&e);
	RUN(START, TRAIL(ROUNDS), SPIN(PERIOD / 4), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		check_trail(s, wanted);
}

TEST_F(mode, any_branch)
{
	sample_trail(PERF_SAMPLE_BRANCH_ANY, BIT(TRAIL_LENGTH) - 1);
}

TEST_F(mode, calls)
{
	sample_trail(PERF_SAMPLE_BRANCH_ANY_CALL, BIT(0) | BIT(4));
}

TEST_F(mode, returns)
{
	sample_trail(PERF_SAMPLE_BRANCH_ANY_RETURN, BIT(3) | BIT(5));
}

/* The stack is that of the record, although the branches have moved on. */
TEST_F(mode, each_record_has_its_own)
{
	struct event e = branch_event(PERF_SAMPLE_BRANCH_COND);

	if (event_skid(&e))
		skip("no precise distribution");

	event_open(&e);
	RUN(START, SPIN(PERIOD / 2), PLAIN(PERIOD), SPIN(PERIOD), REPEAT(2, 10), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e) {
		ASSERT_EQ((s - e.samples) % 2 ? spin_branch : plain_branch, (char *)s->ip);
		ASSERT_GT(s->nr_branches, 0);
		for (int i = 0; i < s->nr_branches; i++)
			ASSERT_EQ(s->ip, s->branches[i].from);
	}
}

/* A round has one conditional branch and two calls, whose counts the entries carry. */
TEST_F(mode, branch_counters)
{
	struct event e = branch_event(PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_COUNTERS);
	struct event calls = counting_event(CALLS);
	int width;

	if (!pmu_has("caps/branch_counter_nr"))
		skip("no branch counters");
	width = pmu_value("caps/branch_counter_width");

	e.attr.precise_ip = 2;
	calls.leader = &e;
	calls.attr.disabled = 0;
	calls.attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
	calls.attr.branch_sample_type = e.attr.branch_sample_type;
	event_open(&e);
	event_open(&calls);
	RUN(ENABLE(&e), TRAIL(ROUNDS), DISABLE(&e));

	check_progress(&e, progress);
	for_each_sample(s, &e) {
		int right = 0;

		for (int i = 0; i < s->nr_branches; i++)
			right += s->branch_counters[i] == (1 | 2 << width);
		ASSERT_GT(s->nr_branches, 4);
		ASSERT_GE(right, s->nr_branches - 2);
	}
}

TEST_HARNESS_MAIN
