// SPDX-License-Identifier: GPL-2.0
/* One precise event: how many samples, where, and what it counts. */
#include "harness.h"

TEST_F(mode, basic_fields)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	__u64 time = 0;

	e.attr.sample_type = BASIC_FIELDS | PERF_SAMPLE_CPU;
	event_open(&e);
	RUN(START, SPIN(50 * PERIOD + 17), STOP);

	ASSERT_LE(event_collect(&e), 50);
	ASSERT_GE(e.nr, progress / (PERIOD + event_skid(&e)));
	check_count(&e, event_count(&e), 50 * PERIOD + 17);
	for_each_sample(s, &e) {
		ASSERT_EQ((__u64)spin_branch, s->ip);
		ASSERT_EQ(PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP, s->header->misc);
		ASSERT_EQ(getpid(), s->pid);
		ASSERT_EQ(getpid(), s->tid);
		ASSERT_EQ(machine.cpu, s->cpu);
		ASSERT_EQ(PERIOD, s->period);
		ASSERT_GT(s->time, time);
		time = s->time;
	}
}

TEST_F(mode, every_period_has_its_sample)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	RUN(START, SPIN(20 * PERIOD + 17), PLAIN(30 * PERIOD), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		ASSERT_EQ(s - e.samples < 20 ? spin_branch : plain_branch, (char *)s->ip);
}

/* These records fill the hardware's buffer several times. */
TEST_F(pebs, many_batches)
{
	struct event e = precise_event(CONDITIONALS, 128);

	event_open(&e);
	RUN(START, PLAIN(1000 * 128), STOP);

	check_progress(&e, progress);
	check_count(&e, event_count(&e), progress);
}

TEST_F(pebs, highest_level_follows_cpuid)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	ASSERT_EQ(machine.pdist ? 3 : 2, machine.max_precise);
	e.attr.precise_ip = 3;
	ASSERT_EQ(machine.pdist ? 0 : EOPNOTSUPP, event_probe(&e));
}

TEST_F(mode, precise_levels)
{
	for (int level = 1; level <= machine.max_precise; level++) {
		struct event e = precise_event(CONDITIONALS, PERIOD);

		e.attr.precise_ip = level;
		event_open(&e);
		progress = 0;
		RUN(START, SPIN(20 * PERIOD + PERIOD / 2), STOP);

		check_progress(&e, progress);
		for_each_sample(s, &e) {
			bool exact = s->header->misc & PERF_RECORD_MISC_EXACT_IP;

			ASSERT_TRUE(exact || level == 1);
			ASSERT_EQ(exact ? spin_branch : spin_loop, (char *)s->ip);
		}
		event_close(&e);
	}
}

/* The period is coprime to the loop's length, so the samples walk through it. */
TEST_F(mode, fixed_counter)
{
	struct event e = precise_event(INSTRUCTIONS, 200 * SPIN_INSTRUCTIONS + 1);

	if (event_skid(&e))
		skip("no precise distribution");

	event_open(&e);
	RUN(START, SPIN(200 * 41), STOP);

	ASSERT_EQ(event_count(&e) / e.attr.sample_period, event_collect(&e));
	ASSERT_GE(e.nr, 40);
	for (struct sample *s = e.samples + SPIN_INSTRUCTIONS; s < e.samples + 40; s++) {
		struct sample *earlier = s - SPIN_INSTRUCTIONS;

		/* A return from an interrupt that counts as an instruction can be sampled too. */
		if (machine.overcount && !(s->intr.abi && earlier->intr.abi))
			continue;

		ASSERT_LE(e.attr.sample_period - (INTR(s, AX) - INTR(earlier, AX)),
			  machine.overcount);
		if (!machine.overcount) {
			ASSERT_EQ(earlier->ip, s->ip);
			ASSERT_NE(s[-1].ip, s->ip);
		}
	}
}

TEST_F(mode, two_events_on_one_instruction)
{
	struct event a = modest_event(CONDITIONALS, PERIOD);
	struct event b = modest_event(CONDITIONALS, 2 * PERIOD);

	b.attr.sample_type |= PERF_SAMPLE_ADDR;
	b.attr.sample_regs_intr |= REG(BX);
	event_open(&a);
	event_open(&b);
	RUN(START, SPIN(40 * PERIOD), STOP);

	check_progress(&a, progress);
	check_progress(&b, progress);
	for_each_sample(s, &b)
		ASSERT_EQ(REG_PATTERN(PERF_REG_X86_BX), INTR(s, BX));
}

TEST_F(mode, read_delivers_waiting_records)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	__u64 first, again, second;

	event_open(&e);
	RUN(START, SPIN(50 * PERIOD + 17), READ(&e, first), READ(&e, again),
	    SPIN(3), READ(&e, second), IOCTL(&e, PAUSE_OUTPUT, 1), STOP);

	check_progress(&e, progress);
	check_count(&e, first, 50 * PERIOD + 17);
	ASSERT_EQ(first, again);
	ASSERT_EQ(first + 3, second);
}

TEST_F(mode, stop_and_go)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);

	event_open(&e);
	RUN(ENABLE(&e), SPIN(PERIOD / 3 + 1), DISABLE(&e), REPEAT(3, 60));

	check_progress(&e, progress);
	check_count(&e, event_count(&e), progress);
}

/* Precise distribution needs a run-up, so a restart may stretch a period. */
TEST_F(mode, stop_and_go_at_the_highest_level)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	RUN(ENABLE(&e), SPIN(PERIOD + 137), DISABLE(&e), REPEAT(3, 30));

	check_progress(&e, progress);
	check_count(&e, event_count(&e), progress);
}

/* With no room for a run-up, no record comes. The user must be told. */
TEST_F(mode, stopped_too_often_for_a_record)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	RUN(ENABLE(&e), SPIN(PERIOD / 8), DISABLE(&e), REPEAT(3, 80));

	event_collect(&e);
	CHECK(e.nr + e.dropped <= 10 && e.nr + e.dropped >= (event_skid(&e) ? 5 : 9),
	      "%zu samples and %llu lost of 10", e.nr, e.dropped);
	check_count(&e, event_count(&e), progress);
}

TEST_F(mode, reset_keeps_the_samples)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	RUN(START, SPIN(5 * PERIOD + 9), IOCTL(&e, RESET, 0), SPIN(7 * PERIOD), STOP);

	check_progress(&e, progress);
	check_count(&e, event_count(&e), 7 * PERIOD);
}

/* The part of the old period that is cut off is many of the new ones, but no loss. */
TEST_F(mode, shorter_period_with_records_waiting)
{
	__u64 fast = PERIOD, slow = 10 * PERIOD;
	struct event e = precise_event(CONDITIONALS, slow);

	event_open(&e);
	RUN(START, SPIN(2 * slow + slow / 2), IOCTL(&e, PERIOD, &fast),
	    SPIN(3 * fast + fast / 2), STOP);

	ASSERT_EQ(2 + 3, event_collect(&e));
	ASSERT_EQ(0, e.dropped);
}

TEST_F(mode, change_of_period)
{
	__u64 fast = PERIOD, slow = 10 * PERIOD, last = 0;
	struct event e = precise_event(CONDITIONALS, slow);
	const __u64 expected[] = { slow, fast, slow };
	struct sample *s;

	event_open(&e);
	RUN(START, SPIN(5 * slow + 50), IOCTL(&e, PERIOD, &fast), SPIN(5 * fast + 50),
	    IOCTL(&e, PERIOD, &slow), SPIN(5 * slow + 50), STOP);

	ASSERT_EQ(15, event_collect(&e));
	check_count(&e, event_count(&e), progress);

	/* A new period starts at the call. */
	s = e.samples;
	for (int phase = 0; phase < 3; phase++, last += 50) {
		for (int i = 0; i < 5; i++, s++) {
			last += expected[phase];
			ASSERT_EQ(expected[phase], s->period);
			ASSERT_LE(INTR(s, AX) - last, 5 * event_skid(&e));
		}
	}
}

/* The kernel may refuse a tiny period or raise it, but must say what it did. */
TEST_F(mode, tiny_periods)
{
	for (int level = 2; level <= machine.max_precise; level++) {
		for (int period = 1; period <= 2; period++) {
			struct event e = precise_event(CONDITIONALS, period);
			int err;

			e.attr.precise_ip = level;
			err = event_try_open(&e);
			if (err) {
				ASSERT_EQ(EINVAL, err);
				continue;
			}

			progress = 0;
			RUN(START, SPIN(level == 3 ? 2000 : 40), STOP);

			/* The stop cuts off the samples that fell due within the last skid. */
			event_collect(&e);
			ASSERT_LE(e.dropped, event_skid(&e));
			e.dropped = 0;

			e.attr.sample_period = level == 3 ? 128 : 32;
			check_progress(&e, progress);
			check_count(&e, event_count(&e), progress);
			event_close(&e);
		}
	}
}

/* The hardware holds only the low 32 bits of a period. */
TEST_F(mode, huge_periods)
{
	const __u64 periods[] = { BIT(31), BIT(31) + PERIOD, BIT(32) + PERIOD, BIT(46) + PERIOD };

	for (int i = 0; i < ARRAY_SIZE(periods); i++) {
		struct event opened = modest_event(CONDITIONALS, periods[i]);
		struct event changed = modest_event(CONDITIONALS, PERIOD);

		event_open(&opened);
		event_open(&changed);
		RUN(START, IOCTL(&changed, PERIOD, &periods[i]), SPIN(10 * PERIOD), STOP);

		ASSERT_EQ(0, event_collect(&opened));
		ASSERT_EQ(0, event_collect(&changed));
		ASSERT_EQ(10 * PERIOD, event_count(&opened));
		ASSERT_EQ(10 * PERIOD, event_count(&changed));
		event_close(&opened);
		event_close(&changed);
	}
}

TEST_F(mode, kernel_samples)
{
	/* Longer than a wakeup even with sanitizers, or each sample would cause the next. */
	struct event e = precise_event(CONDITIONALS, 10007);

	e.attr.exclude_kernel = 0;
	e.attr.exclude_user = 1;
	event_open(&e);
	RUN(START, SYSCALL(getppid, 0, 0, 0), REPEAT(1, 10000), STOP);

	ASSERT_GT(event_collect(&e), 3);
	for_each_sample(s, &e) {
		ASSERT_TRUE(is_kernel_address(s->ip));
		ASSERT_EQ(PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP, s->header->misc);
	}
	if (!event_skid(&e))
		ASSERT_EQ(event_count(&e) / 10007, e.nr);
}

TEST_HARNESS_MAIN
