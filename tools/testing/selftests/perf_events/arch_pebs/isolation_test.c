// SPDX-License-Identifier: GPL-2.0
/* Events share the LBRs and the kernel's copy of them, but never each other's branches. */
#include "harness.h"

#define USER_BRANCHES	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER)
#define ONLY_COUNTERS	(PERF_SAMPLE_BRANCH_COUNTERS | PERF_SAMPLE_BRANCH_USER)

static struct event make_branch_event(int precise_level, __u64 filter)
{
	struct event e = modest_event(CONDITIONALS, 5 * PERIOD);

	need_groups(HAS_LBR);
	if ((filter & PERF_SAMPLE_BRANCH_COUNTERS) && !pmu_has("caps/branch_counter_nr"))
		skip("no branch counters");

	e.attr.precise_ip = precise_level;
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = filter;
	return e;
}

static void open_sibling(struct event *sibling, struct event *leader)
{
	sibling->leader = leader;
	sibling->attr.disabled = 0;
	event_open(sibling);
}

/* Leave a privileged event's branches wherever the kernel keeps them. */
static void sample_kernel_branches(void)
{
	struct event e = make_branch_event(0, PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL);

	e.attr.exclude_kernel = 0;
	e.attr.exclude_user = 1;
	event_open(&e);
	RUN(ENABLE(&e), SYSCALL(getppid, 0, 0, 0), REPEAT(1, 500), DISABLE(&e));
	CHECK(event_collect(&e) && e.samples[e.nr - 1].nr_branches, "no kernel branches");
	event_close(&e);
}

/* @e has sampled SPIN. Returns the number of entries at spin_branch, which most must be. */
static size_t count_spin_branches(struct event *e)
{
	size_t nr_spins = 0;

	CHECK(event_collect(e) >= 5, "%zu samples", e->nr);
	for_each_sample(s, e) {
		for (int i = 0; i < s->nr_branches; i++) {
			const struct perf_branch_entry *branch = &s->branches[i];

			CHECK(!is_kernel_address(branch->from | branch->to) && !branch->reserved,
			      "entry %d is %#llx to %#llx, with reserved bits %#llx", i,
			      branch->from, branch->to, (__u64)branch->reserved);
			nr_spins += branch->from == (__u64)spin_branch;
		}
	}
	CHECK(nr_spins >= 4 * e->nr, "%zu of the loop's branches in %zu samples", nr_spins, e->nr);
	return nr_spins;
}

/* An entry of SPIN has one conditional branch for each of @nr_members events. */
static void check_spin_counters(struct event *e, int nr_members)
{
	size_t nr_spins = count_spin_branches(e), nr_right = 0;
	__u64 expected = 0;

	while (nr_members--)
		expected = expected << pmu_value("caps/branch_counter_width") | 1;
	for_each_sample(s, e)
		for (int i = 0; i < s->nr_branches; i++)
			nr_right += s->branch_counters[i] == expected;

	CHECK(nr_right >= nr_spins * 3 / 4, "%zu of %zu entries have the counters %#llx",
	      nr_right, nr_spins, expected);
}

TEST_F(pebs, sibling_of_a_precise_leader)
{
	struct event leader = make_branch_event(2, USER_BRANCHES);
	struct event sibling = make_branch_event(0, ONLY_COUNTERS);

	sample_kernel_branches();
	event_open(&leader);
	open_sibling(&sibling, &leader);
	RUN(ENABLE(&leader), SPIN(50 * PERIOD), DISABLE(&leader));

	check_spin_counters(&sibling, 1);
}

TEST_F(pebs, sibling_of_a_closed_leader)
{
	struct event leader = make_branch_event(0, USER_BRANCHES);
	struct event sibling = make_branch_event(0, ONLY_COUNTERS);

	sample_kernel_branches();
	event_open(&leader);
	open_sibling(&sibling, &leader);
	event_close(&leader);
	RUN(DISABLE(&sibling));
	event_collect(&sibling);
	event_forget(&sibling);
	RUN(ENABLE(&sibling), SPIN(50 * PERIOD), DISABLE(&sibling));

	check_spin_counters(&sibling, 1);
}

/* Equal events overflow in the same interrupt. */
TEST_F(pebs, two_events_in_one_interrupt)
{
	struct event leader = make_branch_event(0, USER_BRANCHES | PERF_SAMPLE_BRANCH_COUNTERS);
	struct event sibling = leader;

	event_open(&leader);
	open_sibling(&sibling, &leader);
	RUN(ENABLE(&leader), SPIN(50 * PERIOD), DISABLE(&leader));

	check_spin_counters(&leader, 2);
	check_spin_counters(&sibling, 2);
}

TEST_F(pebs, counters_of_another_group)
{
	for (int precise_level = 0; precise_level <= 2; precise_level += 2) {
		struct event other = make_branch_event(0, USER_BRANCHES | ONLY_COUNTERS);
		struct event e = make_branch_event(precise_level, USER_BRANCHES);

		other.attr.sample_period = BIT(30);
		event_open(&other);
		event_open(&e);
		/* The entry of a system call makes the filter look at each one. */
		RUN(START, SPIN(5 * PERIOD - 8), SYSCALL(getppid, 0, 0, 0), SPIN(8), REPEAT(3, 10),
		    STOP);

		count_spin_branches(&e);
		event_close(&e);
		event_close(&other);
	}
}

/* The first sample comes before the event's own branches have filled the LBRs. */
TEST_F(mode, branches_of_another_process)
{
	struct event e = make_branch_event(2, PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER);
	pid_t child;

	e.attr.sample_period = 3;
	event_open(&e);
	RUN(ENABLE(&e), SPIN(1), DISABLE(&e));

	child = spawn();
	if (!child) {
		e.attr.sample_period = BIT(30);
		event_open(&e);
		RUN(ENABLE(&e), PLAIN(PERIOD), DISABLE(&e));
		_exit(0);
	}
	reap(child);

	RUN(ENABLE(&e), SPIN(PERIOD), DISABLE(&e));
	ASSERT_GT(event_collect(&e), 0);
	for_each_sample(s, &e)
		for (int i = 0; i < s->nr_branches; i++)
			ASSERT_NE((__u64)plain_branch, s->branches[i].from);
}

TEST_HARNESS_MAIN
