// SPDX-License-Identifier: GPL-2.0
/* bpf_get_branch_snapshot() beside precise sampling on the same CPU. */
#include "harness.h"
#include "pebs-msr.h"
#include "snapshot.h"
#include "snapshot.skel.h"

#define MSR_LBR_CTL	0x14ce
#define LBR_ENABLE	BIT(0)

/* Interrupts and the system call take up entries too. */
#define USER_ENTRIES	24
/* Enough to fill the LBRs, and no divisor of the period */
#define ROUNDS		23
#define SNAPSHOT	TRAIL(ROUNDS), SYSCALL(getppid, 0, 0, 0)
#define USER_BRANCHES	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER)

static struct snapshot_bpf *bpf;
static struct snapshots *results;

static void load(void)
{
	bpf = snapshot_bpf__open_and_load();
	CHECK(bpf && !snapshot_bpf__attach(bpf), "%m");
	results = mmap(NULL, sizeof(*results), PROT_READ | PROT_WRITE, MAP_SHARED,
		       bpf_map__fd(bpf->maps.results), 0);
	CHECK(results != MAP_FAILED, "%m");
}

/* As retsnoop does: a counting event, only there to turn the LBRs on. */
static struct event start_recorder(void)
{
	struct event e = counting_event(CYCLES);

	e.attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = USER_BRANCHES;
	event_open(&e);
	return e;
}

/* Leave other branches in whatever the kernel keeps from one snapshot to the next. */
static void snapshot_other_branches(void)
{
	struct event e = start_recorder();

	RUN(START, SPIN(100), SYSCALL(getppid, 0, 0, 0), STOP);
	event_close(&e);
	results->taken = 0;
	progress = 0;
}

/* The jump to the system call's step, then the trail backwards from its last return. */
static void check_snapshot(const struct snapshot *s)
{
	int nr = 0;

	CHECK(s->size > 0 && s->size <= sizeof(s->entries), "returned %ld", s->size);
	for (int i = 0; i < s->size / sizeof(s->entries[0]); i++) {
		const struct trail_branch *want = &trail[TRAIL_LENGTH - 1 - nr % TRAIL_LENGTH];
		__u64 from = s->entries[i].from, to = s->entries[i].to;

		if (is_kernel_address(from | to))
			continue;
		CHECK(nr ? from == want->from && to == want->to : to == (__u64)step_syscall,
		      "entry %d of snapshot %td is %#llx -> %#llx", i, s - results->at_getppid,
		      from, to);
		nr++;
	}
	CHECK(nr >= USER_ENTRIES, "%d user branches", nr);
}

static void check_snapshots(void)
{
	CHECK(results->taken == SNAPSHOTS, "%llu snapshots", results->taken);
	for (int i = 0; i < SNAPSHOTS; i++)
		check_snapshot(&results->at_getppid[i]);
}

TEST_F(pebs, without_a_branch_event)
{
	load();
	snapshot_other_branches();
	RUN(SNAPSHOT);
	ASSERT_EQ(-ENOENT, results->at_getppid[0].size);
}

TEST_F(pebs, alone)
{
	load();
	start_recorder();
	RUN(START, SNAPSHOT, REPEAT(2, SNAPSHOTS), STOP);
	check_snapshots();
}

TEST_F(mode, beside_precise_sampling)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	load();
	start_recorder();
	event_open(&e);
	RUN(START, SNAPSHOT, REPEAT(2, SNAPSHOTS), STOP);

	check_snapshots();
	check_progress(&e, progress);
	ASSERT_EQ(SNAPSHOTS * ROUNDS, event_count(&e));
}

TEST_F(mode, beside_precise_branch_stacks)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	load();
	snapshot_other_branches();
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = USER_BRANCHES;
	event_open(&e);
	RUN(START, SNAPSHOT, REPEAT(2, SNAPSHOTS), STOP);

	check_snapshots();
	check_progress(&e, progress);
	for_each_sample(s, &e)
		ASSERT_GE(s->nr_branches, USER_ENTRIES);
}

TEST_F(pebs, from_the_handler_of_a_precise_event)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	load();
	start_recorder();
	event_open(&e);
	event_ioctl(&e, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(bpf->progs.at_sample));
	RUN(START, SNAPSHOT, REPEAT(2, SNAPSHOTS), STOP);

	check_snapshots();
	check_progress(&e, progress);
	ASSERT_EQ(SNAPSHOTS * ROUNDS / PERIOD, results->taken_in_handler);
}

/* The LBRs record the kernel too, so they must stay frozen while the handler runs. */
TEST_F(pebs, handler_sees_the_branches_before_its_interrupt)
{
	struct event e = modest_event(CONDITIONALS, 50 * PERIOD);
	const struct snapshot *s;

	load();
	e.attr.precise_ip = 0;
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = USER_BRANCHES | PERF_SAMPLE_BRANCH_KERNEL;
	event_open(&e);
	event_ioctl(&e, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(bpf->progs.at_sample));
	RUN(START, SPIN(75 * PERIOD), STOP);

	s = &results->in_handler;
	ASSERT_EQ(1, event_collect(&e));
	ASSERT_EQ(e.samples->nr_branches * sizeof(s->entries[0]), s->size);
	ASSERT_EQ(0, memcmp(s->entries, e.samples->branches, s->size));
	for (int i = 0; i < e.samples->nr_branches; i++)
		ASSERT_EQ(0, (__u64)s->entries[i].reserved);
}

/*
 * A snapshot stops the LBRs. If they are empty too, they are in their initial
 * state, which XSAVES does not write.
 */
TEST_F(pebs, empty_lbrs_give_no_older_branches)
{
	struct event e = counting_event(CYCLES);

	load();
	e.attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_USER;
	event_open(&e);
	/* An older read that this filter would let through */
	RUN(START, SNAPSHOT, STOP);
	ASSERT_GT(results->at_getppid[0].size, 0);

	/* A new event starts with empty LBRs, and no indirect call follows. */
	struct event next = e;

	event_open(&next);
	RUN(ENABLE(&next), SYSCALL(getppid, 0, 0, 0), STOP);
	ASSERT_EQ(-ENOENT, results->at_getppid[1].size);
}

/* Removing an event writes MSRs while the PMU is disabled, and the LBRs with it. */
TEST_F(pebs, lbrs_stop_with_their_last_user)
{
	struct event e;
	__u64 control;

	load();
	e = start_recorder();
	event_ioctl(&e, PERF_EVENT_IOC_ENABLE, 0);
	CHECK(msr_read(MSR_LBR_CTL, &control) && (control & LBR_ENABLE), "the LBRs do not start");
	CHECK(bpf_program__attach_raw_tracepoint(bpf->progs.at_tracepoint, "write_msr"), "%m");
	event_close(&e);

	ASSERT_GT(results->taken, 0);
	CHECK(msr_read(MSR_LBR_CTL, &control) && !(control & LBR_ENABLE), "the LBRs still run");
}

/* DS-based PEBS keeps the branches of a record where a snapshot reads the LBRs to. */
TEST(sample_keeps_its_own_branches)
{
	struct event e;

	machine_setup(_metadata->results->reason, sizeof(_metadata->results->reason));
	load();
	e = modest_event(CONDITIONALS, PERIOD);
	e.attr.wakeup_events = 1;
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = USER_BRANCHES;
	event_open(&e);
	event_ioctl(&e, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(bpf->progs.at_sample));
	/* A late interrupt finds the trail in the LBRs. */
	RUN(START, SPIN(PERIOD + 1), TRAIL(ROUNDS), STOP);

	ASSERT_EQ(1, event_collect(&e));
	ASSERT_EQ(1, results->taken_in_handler);
	ASSERT_GE(e.samples->nr_branches, USER_ENTRIES);
	for (int i = 0; i < e.samples->nr_branches; i++)
		ASSERT_EQ((__u64)spin_branch, e.samples->branches[i].from);
}

TEST_HARNESS_MAIN
