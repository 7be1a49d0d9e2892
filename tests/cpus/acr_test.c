// SPDX-License-Identifier: GPL-2.0
/*
 * Auto counter reload. Conditional branches reload the counter of calls, so that
 * calls are sampled only where they are frequent: TRAIL has two for each
 * conditional branch, and PLAIN has none.
 */
#include <sys/ioctl.h>

#include "harness.h"

#define CALL_PERIOD	300
#define WINDOW		1000
/* The counters that Darkmont can reload */
#define TARGETS		6

FIXTURE(acr) {
	struct event calls, window;
};

FIXTURE_VARIANT(acr) {
	int precise_ip;
};

FIXTURE_VARIANT_ADD(acr, plain) {
	.precise_ip = 0,
};

FIXTURE_VARIANT_ADD(acr, precise) {
	.precise_ip = 2,
};

static struct event reloaded_event(__u64 config, __u64 period, __u64 causes, int precise_ip)
{
	struct event e = precise_event(config, period);

	e.attr.precise_ip = precise_ip;
	e.attr.config2 = causes;
	return e;
}

FIXTURE_SETUP(acr)
{
	setup(_metadata);
	self->calls = reloaded_event(CALLS, CALL_PERIOD, BIT(1), variant->precise_ip);
	self->window = reloaded_event(CONDITIONALS, WINDOW, BIT(0) | BIT(1), 0);
	self->window.leader = &self->calls;
}

FIXTURE_TEARDOWN_PARENT(acr)
{
	machine_restore();
}

/* 200 calls in each window: never a sample while the reload works. */
#define SPARSE(windows)	TRAIL(100), PLAIN(WINDOW - 100), REPEAT(2, windows)
#define DENSE(samples)	TRAIL((samples) * CALL_PERIOD / 2 + 50)

static void open_pair(FIXTURE_DATA(acr) *self)
{
	event_open(&self->calls);
	event_open(&self->window);
}

TEST_F(acr, samples_only_where_the_ratio_is_high)
{
	open_pair(self);
	RUN(START, SPARSE(20), DENSE(10), PLAIN(2 * WINDOW), SPARSE(20), STOP);

	ASSERT_EQ(10, event_collect(&self->calls));
	for_each_sample(s, &self->calls) {
		ASSERT_GT(INTR(s, AX), 20 * WINDOW);
		ASSERT_LE(INTR(s, AX), 20 * WINDOW + 10 * CALL_PERIOD / 2 + 50);
		ASSERT_EQ(CALL_PERIOD, s->period);
	}
	/* It reloads itself, so it never interrupts. */
	ASSERT_EQ(0, event_collect(&self->window));
}

TEST_F(acr, a_cause_need_not_be_a_target)
{
	self->window.attr.config2 = 0;
	open_pair(self);
	RUN(START, SPARSE(20), PLAIN(100), STOP);

	ASSERT_EQ(0, event_collect(&self->calls));
	ASSERT_EQ(20, event_collect(&self->window));
	ASSERT_EQ(20 * WINDOW + 100, event_count(&self->window));
}

TEST_F(acr, the_count_is_a_lower_bound_and_never_falls)
{
	__u64 before, after;

	open_pair(self);
	RUN(START, TRAIL(100), READ(&self->calls, before), PLAIN(WINDOW), TRAIL(10),
	    READ(&self->calls, after), STOP);

	ASSERT_EQ(200, before);
	ASSERT_GE(after, before);
	ASSERT_LE(after, 220);
	ASSERT_LE(event_count(&self->window), progress);
	ASSERT_TRUE(!self->calls.page->cap_user_rdpmc);
}

/* As with perf's :S, both members have PERF_SAMPLE_READ. */
TEST_F(acr, a_counter_group_samples_a_reloaded_count)
{
	__u64 previous = 0, previous_progress = 0;

	self->calls.attr.sample_type |= PERF_SAMPLE_READ;
	self->calls.attr.read_format = PERF_FORMAT_GROUP;
	self->window.attr.sample_type = self->calls.attr.sample_type;
	self->window.attr.read_format = PERF_FORMAT_GROUP;
	if (!variant->precise_ip) {
		ASSERT_EQ(EINVAL, event_probe(&self->calls));
		return;
	}

	open_pair(self);
	RUN(START, SPARSE(3), DENSE(10), STOP);

	ASSERT_EQ(10, event_collect(&self->calls));
	for_each_sample(s, &self->calls) {
		__u64 elapsed = INTR(s, AX) - previous_progress, counted = s->values[1] - previous;

		ASSERT_EQ(2, s->nr_values);
		ASSERT_LE(counted, elapsed);
		/* A record that skids has the value from after the reload. */
		if (s != self->calls.samples && !machine.skid)
			ASSERT_EQ(elapsed, counted);
		previous = s->values[1];
		previous_progress = INTR(s, AX);
	}
}

TEST_F(acr, a_member_that_does_not_exist_reloads_nothing)
{
	self->calls.attr.config2 = BIT(2) | BIT(63);
	self->window.attr.config2 = 0;
	open_pair(self);
	RUN(START, SPARSE(16), STOP);

	ASSERT_EQ(16 * 200 / CALL_PERIOD, event_collect(&self->calls));
}

TEST_F(acr, a_software_member_has_a_bit_too)
{
	struct event clock = software_event(PERF_COUNT_SW_TASK_CLOCK);

	self->calls.attr.config2 = BIT(1) | BIT(2);
	self->window.attr.config2 = BIT(2);
	clock.leader = &self->calls;
	event_open(&self->calls);
	event_open(&clock);
	event_open(&self->window);
	RUN(START, SPARSE(20), STOP);

	ASSERT_EQ(0, event_collect(&self->calls));
	ASSERT_EQ(0, event_collect(&self->window));
}

TEST_F(acr, closing_a_member_does_not_shift_the_bits)
{
	struct event other = counting_event(BRANCHES);

	self->calls.attr.config2 = BIT(2);
	self->window.attr.config2 = BIT(2);
	other.leader = &self->calls;
	event_open(&self->calls);
	event_open(&other);
	event_open(&self->window);
	event_close(&other);
	RUN(START, SPARSE(20), STOP);

	ASSERT_EQ(0, event_collect(&self->calls));
}

TEST_F(acr, the_next_user_of_a_cause_reloads_nothing)
{
	struct event next[TARGETS + 1];

	open_pair(self);
	RUN(START, SPARSE(2));
	event_close(&self->window);
	for (int i = 0; i < ARRAY_SIZE(next); i++) {
		next[i] = reloaded_event(CONDITIONALS, WINDOW, 0, 0);
		event_open(&next[i]);
	}
	event_collect(&self->calls);
	event_forget(&self->calls);
	RUN(START, SPARSE(15), TRAIL(10), STOP);

	ASSERT_GE(event_collect(&self->calls), 15 * 200 / CALL_PERIOD);
}

TEST_F(acr, the_next_user_of_a_target_counts_exactly)
{
	struct event next[TARGETS + 1], cause = reloaded_event(CONDITIONALS, WINDOW, 0, 0);

	self->window = cause;
	self->window.leader = &self->calls;
	open_pair(self);
	RUN(START, SPARSE(2));
	/* The cause lives on, and keeps overflowing. */
	event_close(&self->calls);
	for (int i = 0; i < ARRAY_SIZE(next); i++) {
		next[i] = counting_event(CONDITIONALS);
		event_open(&next[i]);
	}
	RUN(START, PLAIN(5 * WINDOW), STOP);

	for (int i = 0; i < ARRAY_SIZE(next); i++)
		ASSERT_EQ(5 * WINDOW, event_count(&next[i]));
}

/* Pinned events push the pair from counter to counter. */
TEST_F(acr, the_mask_follows_a_rescheduled_group)
{
	struct event pinned[TARGETS];

	open_pair(self);
	for (int i = 0; i < ARRAY_SIZE(pinned); i++) {
		pinned[i] = reloaded_event(STORES, BIT(30), i < TARGETS - 2 ? BIT(0) : 0, 0);
		pinned[i].attr.pinned = 1;
		event_open(&pinned[i]);
	}
	for (int i = 0; i < ARRAY_SIZE(pinned); i++)
		RUN(ENABLE(&self->window), ENABLE(&self->calls), SPARSE(3), ENABLE(&pinned[i]),
		    SPARSE(3), DISABLE(&self->calls));
	ASSERT_EQ(0, event_collect(&self->calls));

	RUN(START, DENSE(4), STOP);
	ASSERT_EQ(4, event_collect(&self->calls));
}

TEST_F(acr, a_child_inherits_the_masks)
{
	pid_t pid;

	self->calls.attr.inherit = 1;
	self->window.attr.inherit = 1;
	self->calls.cpu = machine.cpu;
	self->window.cpu = machine.cpu;
	open_pair(self);
	pid = spawn();
	if (!pid) {
		RUN(ENABLE(&self->window), ENABLE(&self->calls), SPARSE(20), DENSE(3),
		    DISABLE(&self->calls));
		_exit(0);
	}
	reap(pid);

	ASSERT_EQ(3, event_collect(&self->calls));
}

TEST_F(acr, a_new_period_becomes_the_reload_value)
{
	__u64 period = 150, too_long = BIT(31) + 1;

	self->window.attr.config2 = BIT(1);
	open_pair(self);
	RUN(START, SPARSE(3), IOCTL(&self->calls, PERIOD, &period), SPARSE(10), STOP);

	ASSERT_EQ(10, event_collect(&self->calls));
	ASSERT_EQ(-1, ioctl(self->calls.fd, PERF_EVENT_IOC_PERIOD, &too_long));
	ASSERT_EQ(-1, ioctl(self->window.fd, PERF_EVENT_IOC_PERIOD, &too_long));
}

static void check_refusals(struct event good)
{
	struct event bad[] = { good, good, good, good, good };

	bad[0].attr.freq = 1;
	bad[1].attr.sample_period = 0;
	bad[2].attr.sample_period = BIT(31) + 1;
	bad[3].attr.precise_ip = 3;
	bad[4].attr.sample_type |= PERF_SAMPLE_READ;
	/* A precise event that reads its group has the counts in its records. */
	bad[4].attr.read_format = good.attr.precise_ip ? 0 : PERF_FORMAT_GROUP;

	CHECK(!event_probe(&good), "the unchanged event");
	for (int i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK(event_probe(&bad[i]) == EINVAL, "case %d", i);
}

TEST_F(acr, what_cannot_work_is_refused)
{
	check_refusals(self->calls);

	event_open(&self->calls);
	self->window.attr.config2 = 0;
	check_refusals(self->window);
}

TEST_F(acr, a_group_needs_counters_that_can_take_part)
{
	struct event members[TARGETS];

	self->calls.attr.config2 = ~BIT(0);
	event_open(&self->calls);
	for (int i = 0; i < TARGETS; i++) {
		members[i] = reloaded_event(CONDITIONALS, WINDOW, 0, 0);
		members[i].leader = &self->calls;
		members[i].attr.disabled = 0;
		ASSERT_EQ(i < TARGETS - 1 ? 0 : EINVAL, event_try_open(&members[i]));
	}
}

TEST_F(acr, fixed_counters_take_part)
{
	/* A window of 400 instructions, against two calls in at least 13 */
	self->window = reloaded_event(0x0100, 400, BIT(1), 0);
	self->window.leader = &self->calls;
	open_pair(self);
	RUN(START, DENSE(10), STOP);

	ASSERT_EQ(0, event_collect(&self->calls));
	ASSERT_EQ(0, event_collect(&self->window));
}

/* The fixed counter of instructions has precise distribution, which ACR cannot use. */
TEST_F(acr, precise_events_avoid_precise_distribution)
{
	struct event e = reloaded_event(0x0100, WINDOW, BIT(1), variant->precise_ip);

	ASSERT_EQ(variant->precise_ip ? EINVAL : 0, event_probe(&e));
}

TEST_HARNESS_MAIN
