// SPDX-License-Identifier: GPL-2.0
/* The branch trace store, which still uses the DS area, beside architectural PEBS. */
#include "harness.h"

#define ROUNDS	(10 * PERIOD + 17)

/* Every branch with period 1 selects BTS. Its samples hold both ends. */
static struct event bts_event(void)
{
	struct event e = counting_event(BRANCHES);

	e.attr.sample_period = 1;
	e.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR;
	e.pages = 256;
	return e;
}

static void check_trace(struct event *bts)
{
	size_t seen = 0;

	event_collect(bts);
	for_each_sample(s, bts) {
		const struct trail_branch *next = &trail[seen % TRAIL_LENGTH];

		if (seen == ROUNDS * TRAIL_LENGTH - 1 || (!seen && s->ip != next->from))
			continue;
		CHECK(s->ip == next->from && s->addr == next->to,
		      "branch %zu is %#llx -> %#llx", seen, s->ip, s->addr);
		seen++;
	}
	/* The last round falls out of the loop. */
	CHECK(seen == ROUNDS * TRAIL_LENGTH - 1, "%zu branches", seen);
}

TEST_F(pebs, bts_alone)
{
	struct event bts = bts_event();

	event_open(&bts);
	RUN(START, TRAIL(ROUNDS), STOP);
	check_trace(&bts);
}

TEST_F(mode, bts_beside_precise_sampling)
{
	struct event bts = bts_event(), e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	event_open(&bts);
	RUN(START, TRAIL(ROUNDS), STOP);

	check_trace(&bts);
	check_progress(&e, ROUNDS);
	ASSERT_EQ(ROUNDS, event_count(&e));
}

TEST_HARNESS_MAIN
