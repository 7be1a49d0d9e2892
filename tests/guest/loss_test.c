// SPDX-License-Identifier: GPL-2.0
/* What the driver reports and counts for the records that a full buffer drops. */
#include "harness.h"
#include "model.h"

/* The buffer holds 292 records of these events. */
constexpr __u64 BRANCH_COUNT = 2000 * PERIOD;

static struct event open_counted_event(__u64 period)
{
	struct event e = modest_event(CONDITIONALS, period);

	e.attr.read_format = PERF_FORMAT_LOST;
	event_open(&e);
	return e;
}

/* The guide promises a factor of 2. A steady workload is within a tenth. */
static void check_estimate(struct event *e, const char *variant)
{
	struct { __u64 count, lost; } values;
	__s64 missing = progress / e->attr.sample_period - event_collect(e);

	CHECK(read(e->fd, &values, sizeof(values)) == sizeof(values), "%m");
	CHECK(missing >= 20 && llabs((__s64)e->dropped - missing) <= missing / 10 + 1,
	      "'%s': %lld samples are missing, %llu were reported", variant, missing, e->dropped);
	CHECK(values.lost == e->dropped, "'%s': PERF_FORMAT_LOST is %llu, the records say %llu",
	      variant, values.lost, e->dropped);
	CHECK(llabs((__s64)(values.count - progress)) <= (__s64)progress / 10,
	      "'%s': counted %llu of %llu", variant, values.count, progress);
	event_close(e);
}

TEST_F(mode, full_buffer_of_two_events)
{
	static const char *const variants[] = {
		"full_reload=off", "full_reload=on full_record=cut", "full_record=dropped",
	};
	char release[] = "pmi_hold=off";

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		struct event frequent = open_counted_event(PERIOD);
		struct event rare = open_counted_event(37 * PERIOD + 1);

		progress = 0;
		set("%s pmi_hold=on", variants[i]);
		RUN(START, SPIN(BRANCH_COUNT), SET(release), SPIN(10 * PERIOD), STOP);

		check_estimate(&frequent, variants[i]);
		check_estimate(&rare, variants[i]);
	}
}

/* The rare event is overdue in most of the drains, and has lost a record in few. */
TEST_F(pebs, repeated_losses_of_a_rare_event)
{
	struct event frequent = open_counted_event(20), rare = open_counted_event(50'021);
	char hold[] = "pmi_hold=on", release[] = "pmi_hold=off";
	__u64 expected;

	/* A throttled event would stop, and the buffer would not fill. */
	knob_set("/proc/sys/kernel/perf_cpu_time_max_percent", 0);
	RUN(START, SPIN(1'500'000), SET(hold), SPIN(12'000), SET(release), SPIN(200),
	    REPEAT(4, 60), STOP);

	expected = progress / rare.attr.sample_period - event_collect(&rare);
	ASSERT_GE(expected, 4);
	ASSERT_GE(rare.dropped, expected / 2);
	ASSERT_LE(rare.dropped, expected * 2);
	event_close(&frequent);
}

TEST_HARNESS_MAIN
