// SPDX-License-Identifier: GPL-2.0
/* A sample's time is that of its record, not of the drain. */
#include <sys/timex.h>
#include <time.h>

#include "harness.h"

#define SAMPLES		24
#define LONG_PERIOD	10000
#define TOLERANCE_NS	1000
#define NOTHING		REPEAT(0, 1)

static __u64 ns(const struct timespec *ts)
{
	return ts->tv_sec * 1000000000ULL + ts->tv_nsec;
}

static void check_between(struct event *e, int i, __u64 before, __u64 after)
{
	__u64 time = e->samples[i].time;

	CHECK(time + TOLERANCE_NS >= before && time <= after + TOLERANCE_NS,
	      "sample %d is at %llu, not between %llu and %llu", i, time, before, after);
	CHECK(!i || time > e->samples[i - 1].time, "sample %d goes back in time", i);
}

static struct event timed_event(void)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	if (event_skid(&e))
		skip("no precise distribution");
	return e;
}

/* Reads @clock on both sides of each overflow. @adjust[] is applied in turn between them. */
static void check_clock(clockid_t clock, const struct timex *adjust, int nr_adjust)
{
	struct step steps[6 * SAMPLES + 3], *step = steps;
	struct timespec before[SAMPLES], after[SAMPLES];
	struct event e = timed_event();
	struct timex timex[SAMPLES];

	if (nr_adjust)
		need_own_machine();

	e.attr.use_clockid = 1;
	e.attr.clockid = clock;
	event_open(&e);

	*step++ = START;
	for (int i = 0; i < SAMPLES; i++) {
		bool due = nr_adjust && i % 3 == 2;

		if (due)
			timex[i] = adjust[i / 3 % nr_adjust];
		*step++ = SPIN(LONG_PERIOD - 1);
		*step++ = SYSCALL(clock_gettime, clock, &before[i], 0);
		*step++ = SPIN(1);
		*step++ = SYSCALL(clock_gettime, clock, &after[i], 0);
		*step++ = due ? SYSCALL(clock_adjtime, CLOCK_REALTIME, &timex[i], 0) : NOTHING;
	}
	*step++ = STOP;
	*step = END;
	run_steps(steps);

	for (step = steps; step->code != step_end; step++)
		CHECK(step->ret >= 0, "step %td failed with %ld", step - steps, step->ret);
	CHECK(event_collect(&e) == SAMPLES, "%zu samples", e.nr);
	for (int i = 0; i < SAMPLES; i++)
		check_between(&e, i, ns(&before[i]), ns(&after[i]));
	event_close(&e);
}

TEST_F(mode, monotonic)
{
	check_clock(CLOCK_MONOTONIC, NULL, 0);
}

TEST_F(mode, monotonic_raw)
{
	check_clock(CLOCK_MONOTONIC_RAW, NULL, 0);
}

/* The adjustments cancel out, and the last puts the rate back. */
TEST_F(mode, slewed)
{
	struct timex now = {}, adjust[4];

	ASSERT_GE(adjtimex(&now), 0);
	adjust[0] = (struct timex) { .modes = ADJ_TICK, .tick = now.tick + 900 };
	adjust[1] = (struct timex) { .modes = ADJ_TICK, .tick = now.tick - 900 };
	adjust[2] = (struct timex) { .modes = ADJ_TICK | ADJ_FREQUENCY, .tick = now.tick,
				     .freq = 400 << 16 };
	adjust[3] = (struct timex) { .modes = ADJ_FREQUENCY, .freq = now.freq };

	check_clock(CLOCK_MONOTONIC, adjust, 4);
	check_clock(CLOCK_MONOTONIC_RAW, adjust, 4);
}

TEST_F(mode, stepped)
{
	static const struct timex adjust[] = {
		{ .modes = ADJ_SETOFFSET, .time = { 1, 250000 } },
		{ .modes = ADJ_SETOFFSET, .time = { -2, 750000 } },
	};

	check_clock(CLOCK_MONOTONIC, adjust, 2);
}

/* An NMI cannot read these. */
TEST_F(pebs, other_clocks_are_refused)
{
	const clockid_t clocks[] = { CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI };
	struct event e = precise_event(CONDITIONALS, PERIOD);

	e.attr.use_clockid = 1;
	for (int i = 0; i < ARRAY_SIZE(clocks); i++) {
		e.attr.clockid = clocks[i];
		EXPECT_EQ(EINVAL, event_probe(&e));
	}
}

static __u64 perf_time(const struct perf_event_mmap_page *page, __u64 tsc)
{
	return page->time_zero + ((__uint128_t)tsc * page->time_mult >> page->time_shift);
}

TEST_F(mode, perf_clock)
{
	struct step steps[4 * SAMPLES + 3], *step = steps;
	struct event e = timed_event();

	event_open(&e);
	*step++ = START;
	for (int i = 0; i < SAMPLES; i++) {
		*step++ = SPIN(LONG_PERIOD - 1);
		*step++ = TSC;
		*step++ = SPIN(1);
		*step++ = TSC;
	}
	*step++ = STOP;
	*step = END;
	run_steps(steps);

	if (!e.page->cap_user_time_zero)
		skip("the TSC is not stable");
	ASSERT_EQ(SAMPLES, event_collect(&e));
	for (int i = 0; i < SAMPLES; i++)
		check_between(&e, i, perf_time(e.page, steps[4 * i + 2].ret),
			      perf_time(e.page, steps[4 * i + 4].ret));
}

TEST_HARNESS_MAIN
