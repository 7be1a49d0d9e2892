// SPDX-License-Identifier: GPL-2.0
/*
 * Equal precise events on counters with and without precise distribution raise a second
 * NMI, whose status is empty. The kernel must not take it for one of unknown origin.
 */
#include <sys/klog.h>

#include "harness.h"
#include "model.h"

#define SYSLOG_ACTION_READ_ALL	3
/* At most two general-purpose counters have precise distribution. */
#define EVENT_COUNT		3

static int count_unknown_nmis()
{
	static char log[1 << 17];
	int size = klogctl(SYSLOG_ACTION_READ_ALL, log, sizeof(log) - 1), count = 0;

	CHECK(size > 0, "klogctl: %m");
	log[size] = '\0';
	for (const char *match = log; (match = strstr(match, "NMI received for unknown")); match++)
		count++;
	return count;
}

static void open_equal_events(struct event events[EVENT_COUNT], __u64 period)
{
	/* Events that are lost in the skid would move the counters apart. */
	set("skid_events=kept");
	progress = 0;
	for (int i = 0; i < EVENT_COUNT; i++) {
		events[i] = modest_event(CONDITIONALS, period);
		event_open(&events[i]);
	}
}

static void close_equal_events(struct event events[EVENT_COUNT])
{
	for (int i = 0; i < EVENT_COUNT; i++) {
		check_progress(&events[i], progress);
		event_close(&events[i]);
	}
	set("skid_events=lost");
}

static void sample_equal_events(__u64 period, int period_count, __u64 min_second_nmi_count)
{
	__u64 second_nmi_count = tally("second_nmis");
	int unknown_count = count_unknown_nmis();
	struct event events[EVENT_COUNT];

	open_equal_events(events, period);
	RUN(START, SPIN(period_count * period + period / 2), STOP);
	close_equal_events(events);

	second_nmi_count = tally("second_nmis") - second_nmi_count;
	CHECK(second_nmi_count >= min_second_nmi_count, "%llu second NMIs", second_nmi_count);
	CHECK(count_unknown_nmis() == unknown_count, "%d of %llu second NMIs were logged",
	      count_unknown_nmis() - unknown_count, second_nmi_count);
}

TEST_F(mode, second_nmi_is_not_logged)
{
	/* In a batch, the next pair of records must come within the delay of the threshold PMI. */
	if (variant->single)
		sample_equal_events(PERIOD, 50, 50);
	else
		sample_equal_events(32, 1000, 1);
}

/* Both NMIs arrive during or after the system call of @step, which drains the buffer. */
static void sweep_kernel_delay(struct step step)
{
	__u64 second_nmi_count = tally("second_nmis");
	int trial_count = 0;

	default_wakeup_events = 1;
	for (int delay = 1; delay < 12000; delay += 61 + delay / 8, trial_count++) {
		int unknown_count = count_unknown_nmis();
		struct event events[EVENT_COUNT];

		open_equal_events(events, PERIOD);
		set("pmi_kernel_delay=%d", delay);
		RUN(START, SPIN(PERIOD + 10), step, STOP);
		close_equal_events(events);
		set("pmi_kernel_delay=0");
		CHECK(count_unknown_nmis() == unknown_count, "unknown NMI with a delay of %d", delay);
	}
	second_nmi_count = tally("second_nmis") - second_nmi_count;
	CHECK(2 * second_nmi_count > trial_count, "%llu second NMIs in %d trials", second_nmi_count,
	      trial_count);
}

TEST_F(pebs, second_nmi_after_a_stop)
{
	sweep_kernel_delay(STOP);
}

TEST_F(pebs, second_nmi_after_a_context_switch)
{
	static const struct timespec pause = { .tv_nsec = 100000 };

	sweep_kernel_delay(SYSCALL(nanosleep, &pause, 0, 0));
}

/* This is the last test, because its failure ends the guest. */
TEST_F(pebs, second_nmi_does_not_panic)
{
	knob_set("/proc/sys/kernel/unknown_nmi_panic", 1);
	default_wakeup_events = 1;
	sample_equal_events(PERIOD, 50, 50);
}

TEST_HARNESS_MAIN
