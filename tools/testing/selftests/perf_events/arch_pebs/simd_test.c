// SPDX-License-Identifier: GPL-2.0
/* The values of vector and mask registers in samples. */
#include <libgen.h>
#include <limits.h>

#include "simd.h"

#define ROUNDS		40

/* Checks the blocks that were taken inside a round, and that most were. */
static void check_rounds(struct event *e, size_t due, struct loaded loaded)
{
	size_t inside = 0;

	CHECK(event_collect(e) <= due && !e->lost && !e->dropped, "%zu of %zu samples", e->nr, due);
	for_each_sample(s, e) {
		const struct regs *sides[] = { &s->intr, &s->user };
		bool seen = false;

		for (int i = 0; i < 2; i++) {
			if (!sides[i]->abi || regs_value(sides[i], PERF_REG_X86_DX) != 1)
				continue;
			check_block(sides[i], regs_value(sides[i], PERF_REG_X86_BX), loaded);
			seen = true;
		}
		inside += seen;
	}
	CHECK(2 * inside > due, "%zu of %zu samples are inside a round", inside, due);
}

static void sample_rounds(__u64 sides)
{
	struct event e = vector_event(sides);

	event_open(&e);
	RUN(START, WIDEST(ROUNDS), STOP);
	check_rounds(&e, ROUNDS * ROUND / e.attr.sample_period, EVERYTHING);
}

TEST_F(simd, interrupt_regs)
{
	sample_rounds(PERF_SAMPLE_REGS_INTR);
}

TEST_F(simd, user_regs)
{
	sample_rounds(PERF_SAMPLE_REGS_USER);
}

TEST_F(simd, both_sides)
{
	sample_rounds(BOTH_SIDES);
}

TEST_F(simd, compat_task)
{
	char dir[PATH_MAX] = "", *argv[] = { "./vectors32", "ymm", "zmm", NULL };
	struct event e = vector_event(BOTH_SIDES);
	int go[2], status;

	ASSERT_GT(readlink("/proc/self/exe", dir, sizeof(dir) - 1), 0);
	ASSERT_EQ(0, chdir(dirname(dir)));
	ASSERT_EQ(0, pipe(go));
	argv[qwords / 4 + 1] = NULL;

	e.pid = spawn();
	if (!e.pid) {
		if (read(go[0], dir, 1) == 1)
			execv(argv[0], argv);
		_exit(errno);
	}
	e.attr.enable_on_exec = 1;
	event_open(&e);
	ASSERT_EQ(1, write(go[1], "", 1));
	ASSERT_EQ(e.pid, waitpid(e.pid, &status, 0));
	if (WEXITSTATUS(status) == ENOEXEC)
		skip("the kernel runs no 32-bit programs");
	ASSERT_EQ(0, status);

	check_rounds(&e, event_count(&e) / e.attr.sample_period,
		     (struct loaded) { 8, qwords, nr_masks, true });
}

/* The hardware leaves initial components unwritten, over the earlier records. */
TEST_F(simd, initial_upper_parts)
{
	struct event e = vector_event(BOTH_SIDES);

	event_open(&e);
	RUN(START, WIDEST(ROUNDS), STOP);
	event_collect(&e);
	event_forget(&e);

	RUN(INIT_VECTORS, START, VECTORS(xmm, ROUNDS), STOP);
	check_rounds(&e, ROUNDS * ROUND / e.attr.sample_period + 1, (struct loaded) { 16, 2 });
}

TEST_F(simd, tasks_take_turns)
{
	struct event e = vector_event(BOTH_SIDES);
	pid_t child = spawn();
	size_t checked = 0;

	event_open(&e);
	if (!child) {
		RUN(START, WIDEST(10), YIELD, REPEAT(2, 8), STOP);
		check_rounds(&e, 80 * ROUND / e.attr.sample_period, EVERYTHING);
		_exit(0);
	}

	RUN(INIT_VECTORS, START, YIELD, PLAIN(10 * ROUND), REPEAT(2, 8), STOP);
	reap(child);

	/* A late interrupt can hit the kernel's entry code, which has no user registers yet. */
	event_collect(&e);
	for_each_sample(s, &e) {
		if (s->intr.abi)
			check_block(&s->intr, 0, NOTHING);
		if (s->user.abi || s->intr.abi) {
			check_block(&s->user, 0, NOTHING);
			checked++;
		}
	}
	ASSERT_GT(checked, 20);
}

/*
 * The samples fall all over system calls and context switches, where the
 * registers are being saved or belong to the other task.
 */
TEST_F(simd, user_regs_in_the_kernel)
{
	struct event e = vector_event(PERF_SAMPLE_REGS_USER);
	pid_t child = spawn();
	size_t checked = 0;

	if (!child)
		for (;;)
			RUN(WIDEST(1), YIELD, REPEAT(1, 1000));

	e.attr.config = INSTRUCTIONS;
	e.attr.sample_period = 10007;
	e.attr.exclude_kernel = 0;
	e.attr.exclude_user = 1;
	e.pages = 256;
	event_open(&e);
	RUN(WIDEST(3), START, YIELD, REPEAT(1, 300), STOP);
	kill(child, SIGKILL);

	/* On its way in, the kernel has no user registers to show yet. */
	event_collect(&e);
	for_each_sample(s, &e) {
		if (s->user.abi) {
			check_block(&s->user, 3, EVERYTHING);
			checked++;
		}
	}
	ASSERT_GT(checked, e.nr / 2 + 2);
}

/* The stack dump must give way, since a record's size has 16 bits. */
TEST_F(simd, largest_stack_dump)
{
	struct event e = vector_event(BOTH_SIDES | PERF_SAMPLE_STACK_USER);

	e.attr.sample_stack_user = 65528;
	e.pages = 256;
	event_open(&e);
	RUN(START, WIDEST(ROUNDS * 3 / 4), STOP);

	check_rounds(&e, ROUNDS * 3 / 4 * ROUND / e.attr.sample_period, EVERYTHING);
	for_each_sample(s, &e)
		ASSERT_GT(s->header->size, 65000);
}

TEST_F(simd, masks_alone)
{
	struct event e;

	nr_vectors = 0;
	qwords = 0;
	e = vector_event(BOTH_SIDES);
	event_open(&e);
	RUN(START, WIDEST(ROUNDS), STOP);
	check_rounds(&e, ROUNDS * ROUND / e.attr.sample_period, EVERYTHING);
}

TEST_HARNESS_MAIN
