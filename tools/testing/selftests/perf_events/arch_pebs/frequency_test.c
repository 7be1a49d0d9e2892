// SPDX-License-Identifier: GPL-2.0
/* Frequency mode, where the kernel keeps changing the period. */
#include "harness.h"

#define FREQUENCY	2000
#define RUN_MS		200
/* The shortest period at precise level 3 */
#define MIN_PDIST_PERIOD 128

static struct event frequency_event(void)
{
	struct event e = modest_event(CONDITIONALS, 0);

	e.attr.freq = 1;
	e.attr.sample_freq = FREQUENCY;
	e.attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
	return e;
}

/* The number of samples that FREQUENCY gives in the time that @e has run */
static __u64 get_expected_sample_count(struct event *e)
{
	struct { __u64 count, running_ns; } values;

	CHECK(read(e->fd, &values, sizeof(values)) == sizeof(values), "%m");
	return values.running_ns * FREQUENCY / 1000000000;
}

/* The rate over the last third of the samples, less the intervals in which other tasks ran */
static __u64 get_final_rate(struct event *e)
{
	__u64 total_ns = 0, interval_count = 0;

	for (struct sample *s = e->samples + e->nr * 2 / 3; s < e->samples + e->nr; s++) {
		__u64 interval_ns = s->time - s[-1].time;

		if (interval_ns < 4 * 1000000000ULL / FREQUENCY) {
			total_ns += interval_ns;
			interval_count++;
		}
	}
	CHECK(interval_count > e->nr / 4, "%llu short intervals in %zu", interval_count, e->nr);
	return interval_count * 1000000000ULL / total_ns;
}

/* The kernel follows a change in the speed of the core with a lag, so try again after one. */
TEST_F(mode, rate_settles)
{
	__u64 rate = 0;

	for (int try = 0; llabs((__s64)rate - FREQUENCY) >= FREQUENCY / 10; try++) {
		struct event e = frequency_event();

		CHECK(try < 4, "%llu samples per second, expected %d", rate, FREQUENCY);
		event_open(&e);
		RUN(START, SPIN(5000), REPEAT_FOR(1, RUN_MS), STOP);

		ASSERT_GT(event_collect(&e), get_expected_sample_count(&e) * 3 / 4);
		ASSERT_LT(e.nr, get_expected_sample_count(&e) * 3 / 2);
		rate = get_final_rate(&e);
		event_close(&e);
	}
}

TEST_F(mode, periods_sum_to_the_count)
{
	struct event e = frequency_event();

	event_open(&e);
	/* The event becomes rarer, then more frequent again. */
	RUN(START, SPIN(5000), REPEAT_FOR(1, RUN_MS / 4), TRAIL(1000), REPEAT_FOR(1, RUN_MS / 10),
	    PLAIN(5000), REPEAT_FOR(1, RUN_MS / 6), STOP);

	check_progress(&e, progress);
	check_count(&e, event_count(&e), progress);
	ASSERT_GT(e.nr, 50);
	ASSERT_LT(progress - INTR(&e.samples[e.nr - 1], AX), 2 * e.samples[e.nr - 1].period);
}

TEST_F(mode, task_that_sleeps)
{
	struct timespec pause = { .tv_nsec = 1500000 };
	struct event e = frequency_event();
	__u64 spins = spins_in(1);

	event_open(&e);
	RUN(START, SPIN(spins), SYSCALL(nanosleep, &pause, 0, 0), REPEAT(2, 60), STOP);

	check_progress(&e, progress);
	check_count(&e, event_count(&e), progress);
	ASSERT_GT(e.nr, get_expected_sample_count(&e) / 2);
	ASSERT_LT(e.nr, get_expected_sample_count(&e) * 4);
}

TEST_F(mode, beside_a_fixed_period)
{
	struct event e = frequency_event(), fixed = modest_event(CONDITIONALS, spins_in(1));

	event_open(&e);
	event_open(&fixed);
	RUN(START, SPIN(40 * fixed.attr.sample_period), STOP);

	check_progress(&e, progress);
	check_progress(&fixed, progress);
	ASSERT_GT(e.nr, get_expected_sample_count(&e) / 2);
}

/* Calls, at the highest precise level, in frequency mode */
static struct event make_rare_event(void)
{
	struct event e = frequency_event();

	e.attr.config = CALLS;
	e.attr.precise_ip = machine.max_precise;
	return e;
}

/*
 * Eight calls per millisecond are fewer than MIN_PDIST_PERIOD per tick, at any HZ.
 * A tick that restarts the counter to change its period prevents every overflow.
 */
TEST_F(mode, rare_event)
{
	const int round_count = 640, call_count = 2 * round_count;
	struct event e = make_rare_event();
	__u64 period_sum = 0, spins = spins_in(1) * SPIN_INSTRUCTIONS / 3 / 4;

	event_open(&e);
	RUN(START, TRAIL(1), PLAIN(spins), REPEAT(2, round_count), STOP);

	event_collect(&e);
	for_each_sample(s, &e)
		period_sum += s->period;
	check_count(&e, event_count(&e), call_count);
	ASSERT_GE(e.nr, call_count / (2 * MIN_PDIST_PERIOD));
	ASSERT_EQ(0, e.dropped);
	ASSERT_LE(period_sum, call_count);
	ASSERT_GT(period_sum, call_count - 2 * MIN_PDIST_PERIOD);
}

/* The task makes 20 calls in each time slice. Each period gives a sample or a reported loss. */
static void check_short_time_slices(struct event *e)
{
	const int slice_count = 160, call_count = 20 * slice_count;
	struct timespec pause = { .tv_nsec = 300000 };

	if (e->attr.precise_ip < 3)
		skip("no precise distribution");

	event_open(e);
	RUN(START, TRAIL(10), SYSCALL(nanosleep, &pause, 0, 0), REPEAT(2, slice_count), STOP);

	event_collect(e);
	check_count(e, event_count(e), call_count);
	CHECK(e->nr + e->dropped >= call_count / (2 * MIN_PDIST_PERIOD) &&
	      e->nr + e->dropped <= call_count / MIN_PDIST_PERIOD,
	      "%zu samples and %llu lost for %d events", e->nr, e->dropped, call_count);
}

TEST_F(mode, short_time_slices)
{
	struct event e = make_rare_event();

	check_short_time_slices(&e);
}

TEST_F(mode, short_time_slices_with_a_fixed_period)
{
	struct event e = precise_event(CALLS, MIN_PDIST_PERIOD);

	check_short_time_slices(&e);
}

TEST_HARNESS_MAIN
