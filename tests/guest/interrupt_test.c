// SPDX-License-Identifier: GPL-2.0
/* Interrupts that come late, at a bad moment, or for nothing. */
#include "harness.h"
#include "model.h"

/* Repeat @staged until it is true: a task switch or the driver's timer can get in its way. */
#define UNDISTURBED(staged)			\
	for (int tries = 1; !(staged); tries++)	\
		CHECK(tries < 20, "always disturbed")

/* The buffer fills while the interrupt is held back. */
static bool check_full_buffer(const char *reading, bool with_count)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	__u64 written = tally("written"), dropped = tally("dropped"), first, second, last = 0;
	__u64 missing;
	char release[] = "pmi_hold=off";

	e.attr.sample_type |= with_count ? PERF_SAMPLE_READ : 0;
	progress = 0;
	event_open(&e);
	set("%s pmi_hold=on", reading);
	RUN(START, SPIN(320 * PERIOD + 7), SET(release), SPIN(50), READ(&e, first),
	    SPIN(20 * PERIOD), READ(&e, second), STOP);
	set("full_record=dropped full_pmi=on full_reload=on full_blocks=on");

	event_collect(&e);
	written = tally("written") - written;
	dropped = tally("dropped") - dropped;
	if (!dropped) {
		event_close(&e);
		return false;
	}
	/* The driver estimates the loss, and adds the estimate to the count. */
	missing = progress / PERIOD - e.nr;
	CHECK(2 * e.dropped >= missing && e.dropped <= 2 * missing,
	      "%s: %llu samples are missing, %llu were reported", reading, missing, e.dropped);
	CHECK(e.nr == written, "%s: %zu samples of %llu records", reading, e.nr, written);
	CHECK(second == progress + (e.dropped - missing) * PERIOD && second - first == 20 * PERIOD,
	      "%s: counted %llu, then %llu", reading, first, second);

	for_each_sample(s, &e) {
		CHECK(INTR(s, AX) > last && s->ip == (__u64)spin_branch, "%s: %llu follows %llu",
		      reading, INTR(s, AX), last);
		last = INTR(s, AX);
		CHECK(!with_count || s == e.samples || s->values[0] > s[-1].values[0],
		      "%s: the count falls to %llu", reading, s->values[0]);
	}
	CHECK(progress - last < PERIOD, "%s: sampling ended at %llu", reading, last);
	event_close(&e);
	return true;
}

TEST_F(mode, full_buffer)
{
	static const char * const readings[] = {
		"", "full_record=cut", "full_pmi=off", "full_reload=off", "full_blocks=off",
		"full_record=cut full_pmi=off full_reload=off full_blocks=off",
	};

	for (int i = 0; i < 2 * ARRAY_SIZE(readings); i++)
		UNDISTURBED(check_full_buffer(readings[i / 2], i % 2));
}

/*
 * The read stops the counters while a record is in its skid, and that record never
 * comes. Nothing reloads the counter. A counter mask rules out precise distribution.
 */
static bool check_dropped_record(__u64 period, int periods, size_t samples)
{
	struct event e = modest_event(CONDITIONALS | BIT(24), period);
	long preemption_count;
	__u64 count;

	/* Let the timer run out: if it came within a period, the sample would only be late. */
	usleep(25000);
	progress = 0;
	event_open(&e);
	preemption_count = get_preemption_count();
	set("skid=3 skid_events=kept stopped_record=dropped");
	RUN(START, SPIN(period + 1), READ(&e, count), SPIN(periods * period + period / 2), STOP);
	set("timing=realistic skid_events=lost stopped_record=pending");
	if (get_preemption_count() != preemption_count) {
		event_close(&e);
		return false;
	}

	event_collect(&e);
	CHECK(e.dropped && e.nr >= samples && e.nr + e.dropped == progress / period,
	      "%zu samples and %llu lost of %llu", e.nr, e.dropped, progress / period);
	CHECK(event_count(&e) == progress, "counted %llu of %llu", event_count(&e), progress);
	for_each_sample(s, &e)
		CHECK(INTR(s, AX) % period == 3 && s->period == period, "a sample at %llu",
		      INTR(s, AX));
	event_close(&e);
	return true;
}

/* One event between stops, so that each record is still in its skid at the next. */
TEST_F(mode, every_record_stopped_in_its_skid)
{
	struct event e = modest_event(CONDITIONALS | BIT(24), 20);

	event_open(&e);
	set("skid=1");
	RUN(ENABLE(&e), SPIN(1), DISABLE(&e), REPEAT(3, 200));
	set("timing=realistic");

	ASSERT_EQ(0, event_collect(&e));
	ASSERT_EQ(10, e.dropped);
	ASSERT_EQ(200, event_count(&e));
}

/* The report of a loss has no ring buffer to go to, or one that takes nothing. */
TEST_F(pebs, loss_is_counted_without_room_for_its_report)
{
	set("skid=1");
	for (int pages = 0; pages < 2; pages++) {
		struct event e = modest_event(CONDITIONALS | BIT(24), 20);
		struct { __u64 count, lost; } values;

		e.attr.read_format = PERF_FORMAT_LOST;
		e.pages = pages;
		event_open(&e);
		if (pages)
			event_ioctl(&e, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		RUN(ENABLE(&e), SPIN(1), DISABLE(&e), REPEAT(3, 200));

		ASSERT_EQ(sizeof(values), read(e.fd, &values, sizeof(values)));
		EXPECT_EQ(10, values.lost);
		event_close(&e);
	}
	set("timing=realistic");
}

TEST_F_TIMEOUT(mode, record_dropped_in_its_skid, 600)
{
	UNDISTURBED(check_dropped_record(PERIOD, 10, 0));
	/* Sampling resumes within 20 ms, also when no task switch restarts the event. */
	UNDISTURBED(check_dropped_record(spins_in(2), 16, 1));
}

/* The other event's interrupt is still on its way when batching comes back. */
TEST_F(pebs, late_interrupt_at_a_change_of_mode)
{
	for (int delay = 1; delay < 8000; delay += 97 + delay / 4) {
		struct event e = modest_event(CONDITIONALS, PERIOD), other = e;

		other.attr.wakeup_events = 1;
		event_open(&e);
		event_open(&other);
		progress = 0;
		set("pmi_kernel_delay=%d", delay);
		RUN(ENABLE(&e), SPIN(3 * PERIOD), ENABLE(&other), SPIN(PERIOD), DISABLE(&other),
		    REPEAT(4, 2), SPIN(2 * PERIOD), DISABLE(&e));
		set("pmi_kernel_delay=0");

		check_progress(&e, progress);
		ASSERT_EQ(2, event_collect(&other));
		ASSERT_EQ(progress, event_count(&e));
		event_close(&e);
		event_close(&other);
	}
}

/* The interrupt for one task's record arrives while another has the counter. */
TEST_F(mode, counter_changes_owner)
{
	pid_t child = spawn();
	struct event e = modest_event(CONDITIONALS, PERIOD);
	char hold[] = "pmi_hold=on", release[] = "pmi_hold=off";

	event_open(&e);
	if (child)
		RUN(START, SET(hold), SPIN(PERIOD), YIELD, REPEAT(3, 20), STOP, SET(release));
	else
		RUN(START, SET(release), PLAIN(PERIOD / 2), YIELD, REPEAT(3, 20), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		CHECK(s->pid == getpid() && (char *)s->ip == (child ? spin_branch : plain_branch),
		      "%#llx in %u", s->ip, s->pid);
	if (!child)
		_exit(0);
	reap(child);
}

/* Ten records are in the buffer before the first interrupt. */
TEST_F(pebs, overflow_limit_with_a_late_interrupt)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	char hold[] = "pmi_hold=on", release[] = "pmi_hold=off";

	event_open(&e);
	RUN(IOCTL(&e, REFRESH, 3), SET(hold), SPIN(10 * PERIOD), SET(release), SPIN(10 * PERIOD),
	    STOP);
	ASSERT_EQ(3, event_collect(&e));
}

/* An NMI that nobody claims is logged, which fails the whole run. */
TEST_F(mode, interrupt_with_nothing_to_do)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	char inject[] = "pmi_at=20";
	__u64 count, pmis;

	event_open(&e);
	RUN(START, SPIN(2 * PERIOD + 9), STOP);
	pmis = tally("pmis");
	RUN(START, READ(&e, count), SET(inject), SYSCALL(getppid, 0, 0, 0), REPEAT(3, 10), STOP);
	ASSERT_EQ(10, tally("pmis") - pmis);

	RUN(START, SPIN(3 * PERIOD), STOP);
	check_progress(&e, progress);
}

/*
 * An interrupt at one instruction of @flush after another, with records waiting.
 * $ARCH_PEBS_ROUNDS is how many points to try; with enough, each is.
 */
static void sweep(struct event *e, struct step flush, struct step undo)
{
	__u64 length = ~0ULL, stride;
	char inject[32] = "";

	/* The shortest of a few runs has no page fault or tick in it. */
	for (int i = 0; i < 4; i++) {
		__u64 used = tally("kernel_instructions");

		RUN(ENABLE(e), SPIN(2 * PERIOD + 1), flush, undo, DISABLE(e));
		used = tally("kernel_instructions") - used;
		length = used < length ? used : length;
	}
	stride = length / rounds(60) + 1;

	for (__u64 at = 1; at < length; at += stride) {
		size_t before = event_collect(e);

		snprintf(inject, sizeof(inject), "pmi_at=%llu", at);
		RUN(ENABLE(e), SPIN(2 * PERIOD + 1), SET(inject), flush, undo, SPIN(PERIOD),
		    DISABLE(e));
		set("pmi_at=0");

		CHECK(event_collect(e) == progress / PERIOD && event_count(e) == progress,
		      "at %llu: %zu samples and a count of %llu for %llu",
		      at, e->nr, event_count(e), progress);
		for (struct sample *s = e->samples + before; s < e->samples + e->nr; s++)
			CHECK(INTR(s, AX) == (s - e->samples + 1) * PERIOD &&
			      (!s->nr_values || s->values[0] == INTR(s, AX)),
			      "at %llu: sample %td is of %llu", at, s - e->samples, INTR(s, AX));
	}
}

static struct event swept_event(bool with_count)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);

	e.attr.sample_type |= with_count ? PERF_SAMPLE_READ : 0;
	progress = 0;
	event_open(&e);
	return e;
}

TEST_F_TIMEOUT(pebs, interrupt_in_read, 600)
{
	for (int with_count = 0; with_count < 2; with_count++) {
		struct event e = swept_event(with_count);
		__u64 count;

		sweep(&e, READ(&e, count), READ(&e, count));
	}
}

TEST_F_TIMEOUT(pebs, interrupt_in_disable_and_enable, 600)
{
	for (int with_count = 0; with_count < 2; with_count++) {
		struct event e = swept_event(with_count);

		sweep(&e, DISABLE(&e), ENABLE(&e));
	}
}

TEST_F_TIMEOUT(pebs, interrupt_in_a_context_switch, 600)
{
	struct event e = swept_event(false);
	pid_t child = spawn();

	if (!child)
		for (;;)
			RUN(YIELD, REPEAT(1, 1000));
	sweep(&e, YIELD, YIELD);
	kill(child, SIGKILL);
}

TEST_F_TIMEOUT(pebs, interrupt_in_close, 600)
{
	struct event owner = modest_event(CONDITIONALS, PERIOD);
	char inject[32];

	event_open(&owner);
	for (int at = 1; at < 6000; at += 6000 / rounds(60) + 1) {
		struct event e = modest_event(CONDITIONALS, PERIOD);

		e.pages = 0;
		event_open(&e);
		event_ioctl(&e, PERF_EVENT_IOC_SET_OUTPUT, owner.fd);
		snprintf(inject, sizeof(inject), "pmi_at=%d", at);
		RUN(ENABLE(&e), SPIN(3 * PERIOD), SET(inject), CLOSE(&e));
		set("pmi_at=0");
		event_collect(&owner);
	}
	check_progress(&owner, progress);
}

/* Switching tasks touches no PEBS register, before a precise event or after. */
TEST_F(pebs, no_cost_without_a_precise_event)
{
	struct event counting = counting_event(CONDITIONALS), e = precise_event(CONDITIONALS, PERIOD);
	struct timespec pause = { .tv_nsec = 100000 };

	event_open(&counting);
	for (int i = 0; i < 2; i++) {
		__u64 before = tally("pebs_msr_accesses");

		RUN(ENABLE(&counting), SYSCALL(nanosleep, &pause, 0, 0), REPEAT(1, 20), STOP);
		ASSERT_EQ(before, tally("pebs_msr_accesses"));

		event_open(&e);
		RUN(ENABLE(&e), SPIN(PERIOD), STOP);
		ASSERT_GT(tally("pebs_msr_accesses"), before);
		event_close(&e);
	}
}

TEST_HARNESS_MAIN
