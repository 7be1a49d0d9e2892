// SPDX-License-Identifier: GPL-2.0
/* Events that are throttled, moved, rotated and interrupted. */
#include "harness.h"

#define SYSCTL		"/proc/sys/kernel/"

static void throttle_hard(void)
{
	/* The rate is fixed while the kernel does not watch its time in NMIs. */
	knob_set(SYSCTL "perf_cpu_time_max_percent", 25);
	knob_set(SYSCTL "perf_event_max_sample_rate", 100);
}

/* For an event that did not run all the time: a sample for each period that it counted */
static void check_against_count(struct event *e)
{
	__u64 count = event_count(e), period = e->attr.sample_period, last = 0;

	event_collect(e);
	CHECK(e->nr && e->nr <= count / period && e->nr >= count / (period + event_skid(e)),
	      "%zu samples for a count of %llu, period %llu", e->nr, count, period);
	CHECK(!e->lost && !e->dropped, "%llu lost, %llu dropped", e->lost, e->dropped);
	CHECK(e->throttles - e->unthrottles <= 1, "%llu throttles, %llu unthrottles",
	      e->throttles, e->unthrottles);

	for_each_sample(s, e) {
		CHECK(s->ip == (__u64)spin_branch, "IP %#llx", s->ip);
		CHECK(INTR(s, AX) + event_skid(e) >= last + period, "%llu follows %llu",
		      INTR(s, AX), last);
		last = INTR(s, AX);
	}
}

TEST_F(mode, throttled_group)
{
	struct event a = modest_event(CONDITIONALS, PERIOD), b = modest_event(CONDITIONALS, 301);
	__u64 spins = spins_in(40);

	/* A small watermark makes small batches, and so many interrupts. */
	a.attr.watermark = !variant->single;
	a.attr.wakeup_watermark = variant->single ? 1 : 1024;
	a.pages = 512;
	b.pages = 512;
	b.leader = &a;
	event_open(&a);
	event_open(&b);
	throttle_hard();
	RUN(START, SPIN(spins), STOP);

	check_against_count(&a);
	check_against_count(&b);
	ASSERT_GT(a.unthrottles + b.unthrottles, 1);
}

/* The pinned event needs the counter that the throttled one has. */
TEST_F(pebs, moved_while_throttled)
{
	struct event e = modest_event(CONDITIONALS, PERIOD), idle = modest_event(CONDITIONALS, 300);
	struct event pinned = precise_event(CALLS, BIT(30));
	__u64 spins = spins_in(30), moved = 10 * PERIOD;

	e.attr.wakeup_events = 1;
	e.attr.sample_regs_intr |= REG(BX);
	idle.leader = &e;
	pinned.attr.pinned = 1;
	event_open(&e);
	event_open(&idle);
	event_open(&pinned);
	throttle_hard();
	RUN(ENABLE(&e), SPIN(moved), ENABLE(&pinned), SPIN(spins), STOP);

	check_against_count(&e);
	ASSERT_GT(e.unthrottles, 1);
	ASSERT_GT(INTR(&e.samples[e.nr - 1], AX), moved);
	for_each_sample(s, &e)
		ASSERT_EQ(REG_PATTERN(PERF_REG_X86_BX), INTR(s, BX));
	ASSERT_EQ(0, event_collect(&idle) + event_count(&idle));
	ASSERT_EQ(0, event_collect(&pinned) + event_count(&pinned));
}

TEST_F(mode, more_events_than_counters)
{
	const __u64 extras[] = { 0, PERF_SAMPLE_ADDR, PERF_SAMPLE_REGS_USER, PERF_SAMPLE_READ };
	struct event sampling[20], counting[5];
	__u64 spins = spins_in(130);

	for (int i = 0; i < 20; i++) {
		sampling[i] = modest_event(CONDITIONALS, spins / 60 + i);
		sampling[i].attr.sample_type |= extras[i % 4];
		sampling[i].attr.sample_regs_user = BIT(PERF_REG_X86_R8 + i % 7);
		sampling[i].pages = 4;
		event_open(&sampling[i]);
		if (i % 4)
			continue;

		counting[i / 4] = counting_event(CONDITIONALS);
		counting[i / 4].attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
						   PERF_FORMAT_TOTAL_TIME_RUNNING;
		event_open(&counting[i / 4]);
	}
	RUN(START, SPIN(spins), STOP);

	for (int i = 0; i < 20; i++) {
		check_against_count(&sampling[i]);
		for_each_sample(s, &sampling[i])
			if (s->user.abi)
				ASSERT_EQ(REG_PATTERN(PERF_REG_X86_R8 + i % 7), s->user.scalars[0]);
	}

	/* Scaled for the time that it ran, a count is about the whole. */
	for (int i = 0; i < 5; i++) {
		__u64 words[3];

		ASSERT_EQ(sizeof(words), read(counting[i].fd, words, sizeof(words)));
		ASSERT_LT(words[2], words[1]);
		ASSERT_GT(words[0] * words[1] / words[2], spins / 2);
		ASSERT_LT(words[0] * words[1] / words[2], spins * 2);
	}
}

TEST_F(mode, counting_inherits_a_precise_counter)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	struct event counting = counting_event(CONDITIONALS), imprecise = e;

	imprecise.attr.precise_ip = 0;
	imprecise.attr.sample_period = 3 * PERIOD;
	event_open(&e);
	event_open(&counting);
	event_open(&imprecise);
	RUN(ENABLE(&e), SPIN(3 * PERIOD), DISABLE(&e),
	    ENABLE(&counting), SPIN(5 * PERIOD), DISABLE(&counting),
	    ENABLE(&imprecise), SPIN(7 * PERIOD), DISABLE(&imprecise), REPEAT(9, 6));

	check_against_count(&e);
	ASSERT_EQ(30 * PERIOD, event_count(&counting));
	ASSERT_EQ(42 * PERIOD, event_count(&imprecise));
	ASSERT_EQ(14, event_collect(&imprecise));
	for_each_sample(s, &imprecise)
		ASSERT_FALSE(s->header->misc & PERF_RECORD_MISC_EXACT_IP);
}

/* The interrupts come at ever different points of reading and stopping. */
TEST_F(mode, interrupts_during_a_flush)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	struct event noise = counting_event(INSTRUCTIONS);
	__u64 count;

	noise.attr.sample_period = 2003;
	noise.attr.exclude_kernel = 0;
	event_open(&e);
	event_open(&noise);
	RUN(ENABLE(&noise), ENABLE(&e), SPIN(2 * PERIOD + 1), READ(&e, count), SPIN(PERIOD),
	    DISABLE(&e), REPEAT(5, 60), STOP);

	check_progress(&e, progress);
	check_count(&e, count, progress - PERIOD);
}

/* A group is refused, or every member gets a counter that suits it. */
TEST_F(pebs, counter_limits_add_up)
{
	for (int level = 2; level <= machine.max_precise; level++) {
		struct event e[33];
		int nr, err = 0;

		for (nr = 0; nr <= machine.counters; nr++) {
			e[nr] = modest_event(CONDITIONALS, PERIOD + nr);
			e[nr].attr.precise_ip = level;
			e[nr].attr.disabled = !nr;
			e[nr].leader = nr ? e : NULL;
			err = event_try_open(&e[nr]);
			if (err)
				break;
		}
		ASSERT_EQ(EINVAL, err);
		ASSERT_GE(nr, level == 2 ? machine.counters : 1);

		progress = 0;
		RUN(START, SPIN(10 * PERIOD), STOP);
		while (nr--) {
			check_progress(&e[nr], progress);
			event_close(&e[nr]);
		}
	}
}

/* The kernel may refuse these. If not, it must survive them and go on sampling. */
TEST_F(pebs, odd_requests)
{
	const __u64 configs[] = {
		0, 0x0100, 0x0200, REF_CYCLES, SLOTS, 0x0500, 0x0700, 0x0800, 0x1b00, 0x8000,
		0x8700, 0xffff, CONDITIONALS | BIT(19), CONDITIONALS | BIT(21),
		CONDITIONALS | BIT(32) | BIT(33), CONDITIONALS | BIT(34), CONDITIONALS | BIT(35),
		CONDITIONALS | BIT(36) | BIT(24), CONDITIONALS | ~0ULL << 48, ~0ULL,
	};
	struct event e;

	for (int i = 0; i < 2 * ARRAY_SIZE(configs); i++) {
		e = precise_event(configs[i / 2], 5003);
		e.attr.precise_ip = i % 2 ? machine.max_precise : 1;
		e.pages = 1;
		if (event_try_open(&e))
			continue;
		RUN(START, SPIN(3000), STOP);
		event_close(&e);
	}

	e = precise_event(CONDITIONALS, PERIOD);
	e.attr.aux_output = 1;
	ASSERT_NE(0, event_probe(&e));

	e.attr.aux_output = 0;
	event_open(&e);
	progress = 0;
	RUN(START, SPIN(10 * PERIOD), STOP);
	check_progress(&e, progress);
}

TEST_HARNESS_MAIN
