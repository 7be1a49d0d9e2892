// SPDX-License-Identifier: GPL-2.0
/* A sample belongs to the task that caused it. */
#include "harness.h"

#define TURNS	12

static void take_turns(bool software_event_too)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	struct event own = software_event(PERF_COUNT_SW_CONTEXT_SWITCHES);
	int hits[2] = {};
	pid_t child;

	need_groups(HAS_LBR);
	e.pid = -1;
	e.cpu = machine.cpu;
	e.pages = 256;
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER;
	event_open(&e);
	if (software_event_too)
		event_open(&own);

	child = spawn();
	if (!child) {
		RUN(YIELD, PLAIN(3 * PERIOD + 1), REPEAT(2, TURNS));
		_exit(0);
	}
	RUN(START, SPIN(3 * PERIOD + 3), YIELD, REPEAT(2, TURNS));
	reap(child);
	RUN(STOP);

	event_collect(&e);
	for_each_sample(s, &e) {
		bool parent = s->ip == (__u64)spin_branch;

		if (!parent && s->ip != (__u64)plain_branch)
			continue;

		CHECK(s->pid == (parent ? getpid() : child), "%#llx ran in %u", s->ip, s->pid);
		for (int i = 0; i < s->nr_branches; i++)
			CHECK(s->branches[i].from != (__u64)(parent ? plain_branch : spin_branch),
			      "sample %td has the other task's branches", s - e.samples);
		hits[parent]++;
	}
	CHECK(hits[0] > TURNS && hits[1] > 2 * TURNS, "%d and %d samples", hits[0], hits[1]);
}

TEST_F(mode, cpu_wide)
{
	take_turns(false);
}

/* A task with a context of its own takes another path through the switch. */
TEST_F(mode, cpu_wide_beside_a_task_event)
{
	take_turns(true);
}

/* The two events use the same counter in turn. */
TEST_F(mode, an_event_each)
{
	pid_t child = spawn();
	struct event e = precise_event(CONDITIONALS, child ? PERIOD : PERIOD + 1);

	event_open(&e);
	if (child)
		RUN(START, SPIN(PERIOD), YIELD, REPEAT(2, 3 * TURNS), STOP);
	else
		RUN(START, PLAIN(PERIOD + 1), YIELD, REPEAT(2, 3 * TURNS), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		CHECK(s->pid == getpid() && (char *)s->ip == (child ? spin_branch : plain_branch),
		      "%#llx in %u", s->ip, s->pid);
	if (!child)
		_exit(0);
	reap(child);
}

/* Siblings swap their contexts instead of switching them. */
TEST_F(mode, inherited)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	int hits[2] = {};
	pid_t child[2];

	e.cpu = machine.cpu;
	e.attr.inherit = 1;
	event_open(&e);
	RUN(START);
	for (int i = 0; i < 2; i++) {
		child[i] = spawn();
		if (child[i])
			continue;
		RUN(i ? SPIN(3 * PERIOD) : PLAIN(3 * PERIOD), YIELD, REPEAT(2, TURNS));
		_exit(0);
	}
	reap(child[0]);
	reap(child[1]);
	RUN(STOP);

	event_collect(&e);
	for_each_sample(s, &e) {
		bool spin = s->ip == (__u64)spin_branch;

		if (spin || s->ip == (__u64)plain_branch) {
			ASSERT_EQ(child[spin], s->pid);
			hits[spin]++;
		}
	}
	ASSERT_GE(hits[0] + hits[1], 6 * TURNS * PERIOD / (PERIOD + event_skid(&e)) - 2);
	ASSERT_LE(hits[0] + hits[1], 6 * TURNS + 2);
	ASSERT_GT(hits[0], 2 * TURNS);
	ASSERT_GT(hits[1], 2 * TURNS);
}

/* Each thread's samples have its own count, also when threads swap contexts. */
TEST_F(mode, inherited_values)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	pid_t child[2];

	need_groups(HAS_COUNTERS);
	e.cpu = machine.cpu;
	e.attr.inherit = 1;
	e.attr.sample_type |= PERF_SAMPLE_READ;
	event_open(&e);
	for (int i = 0; i < 2; i++) {
		child[i] = spawn();
		if (child[i])
			continue;
		/* Both are in their workload before either enables the event. */
		RUN(YIELD, ENABLE(&e), SPIN((2 + i) * PERIOD + 31), YIELD, REPEAT(2, TURNS),
		    SYSCALL(exit_group, 0, 0, 0));
	}
	reap(child[0]);
	reap(child[1]);
	RUN(STOP);

	ASSERT_GE(event_collect(&e), TURNS * (5 * PERIOD + 2 * 31) / (PERIOD + event_skid(&e)) - 2);
	for_each_sample(s, &e)
		if (s->pid != getpid() && !is_redacted(&e, s))
			check_count(&e, s->values[0], INTR(s, AX));
}

/* The child makes five records, then leaves by @last. */
static void end_with(struct step last)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	int go[2], fd;

	CHECK(!pipe(go), "%m");
	e.pid = spawn();
	if (!e.pid) {
		/* The parent opens the event where the child can find it. */
		CHECK(read(go[0], &fd, sizeof(fd)) == sizeof(fd), "%m");
		e.fd = syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, getppid(), 0), fd, 0);
		CHECK(e.fd >= 0, "%m");
		RUN(ENABLE(&e), SPIN(5 * PERIOD + PERIOD / 2), last);
		_exit(1);
	}

	e.attr.remove_on_exec = 1;
	event_open(&e);
	CHECK(write(go[1], &e.fd, sizeof(e.fd)) == sizeof(e.fd), "%m");
	reap(e.pid);

	check_progress(&e, 5 * PERIOD + PERIOD / 2);
	for_each_sample(s, &e)
		CHECK(s->pid == e.pid && s->tid == e.pid, "task %u/%u", s->pid, s->tid);
}

TEST_F(mode, exit_delivers_waiting_records)
{
	end_with(SYSCALL(exit_group, 0, 0, 0));
}

TEST_F(mode, exec_delivers_waiting_records)
{
	static const char * const argv[] = { "true", NULL };

	end_with(SYSCALL(execve, "/bin/true", argv, argv + 1));
}

/* A CPU-wide event sees the task to its very end. */
TEST_F(mode, cpu_wide_exit)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	int hits = 0;
	pid_t child;

	e.pid = -1;
	e.cpu = machine.cpu;
	event_open(&e);
	child = spawn();
	if (!child)
		RUN(ENABLE(&e), SPIN(5 * PERIOD + PERIOD / 2), SYSCALL(exit_group, 0, 0, 0));
	reap(child);
	RUN(STOP);

	event_collect(&e);
	for_each_sample(s, &e)
		hits += s->ip == (__u64)spin_branch && s->pid == child && s->tid == child;
	ASSERT_EQ(5, hits);
}

/* On a hybrid machine each core type has an event, and sees its own part. */
TEST_F(mode, migration)
{
	int cpus[2] = { machine.cpu, other_cpu() };
	struct event e[2];
	cpu_set_t set[2];

	for (int i = 0; i < 2; i++) {
		move_to(cpus[i]);
		need_pebs();
		e[i] = modest_event(CONDITIONALS, PERIOD);
		e[i].attr.sample_type |= PERF_SAMPLE_CPU;
		e[i].cpu = cpus[i];
		event_open(&e[i]);
		CPU_ZERO(&set[i]);
		CPU_SET(cpus[i], &set[i]);
	}
	RUN(START, SYSCALL(sched_setaffinity, 0, sizeof(set[0]), &set[0]), SPIN(3 * PERIOD + 50),
	    SYSCALL(sched_setaffinity, 0, sizeof(set[1]), &set[1]), PLAIN(3 * PERIOD + 50),
	    REPEAT(4, 6), STOP);

	for (int i = 0; i < 2; i++) {
		event_collect(&e[i]);
		check_count(&e[i], event_count(&e[i]), progress / 2);
		ASSERT_EQ(event_count(&e[i]) / PERIOD, e[i].nr);
		for_each_sample(s, &e[i]) {
			ASSERT_EQ(cpus[i], s->cpu);
			ASSERT_EQ(i ? plain_branch : spin_branch, (char *)s->ip);
		}
	}
}

TEST_HARNESS_MAIN
