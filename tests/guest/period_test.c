// SPDX-License-Identifier: GPL-2.0
/* Periods that the hardware cannot reload, run to their end by winding the counter on. */
#include "harness.h"
#include "model.h"

#define MSR_FULL_WIDTH_PMC0	0x4c1
#define RUN_UP			300

static void check_long_period(__u64 period)
{
	struct event e = modest_event(CONDITIONALS, period);
	__u64 near_overflow = BIT(48) - RUN_UP, count;
	int msr = open("/dev/cpu/0/msr", O_WRONLY);

	CHECK(lseek(msr, MSR_FULL_WIDTH_PMC0, SEEK_SET) > 0, "%m");
	e.attr.sample_type |= PERF_SAMPLE_READ;
	event_open(&e);
	RUN(START, SYSCALL(write, msr, &near_overflow, sizeof(near_overflow)), SPIN(RUN_UP + 10),
	    REPEAT(2, 12), READ(&e, count), STOP);

	/* An overflow ends a period or a stretch of 2^31, so a period takes at most four. */
	CHECK(event_collect(&e) >= 3 && e.nr == count / period && !e.dropped,
	      "period %#llx: %zu samples and %llu lost for %#llx", period, e.nr, e.dropped, count);
	for_each_sample(s, &e)
		CHECK(s->period == period && s->values[0] == (s - e.samples + 1) * period,
		      "period %#llx: sample %td is at %#llx, with period %#llx",
		      period, s - e.samples, s->values[0], s->period);
	event_close(&e);
	close(msr);
}

TEST_F(mode, long_periods)
{
	const __u64 periods[] = {
		BIT(31) - 1, BIT(31), BIT(31) + 1000, BIT(32), BIT(32) + 1000, BIT(40) + 7,
	};

	for (int i = 0; i < 2 * ARRAY_SIZE(periods); i++) {
		set("reload_extend=%s reload_zero=%s", i % 2 ? "sign" : "ones", i % 2 ? "skips" : "loads");
		check_long_period(periods[i / 2]);
	}
	set("reload_extend=ones reload_zero=loads");
}

TEST_HARNESS_MAIN
