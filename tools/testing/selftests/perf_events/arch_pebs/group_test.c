// SPDX-License-Identifier: GPL-2.0
/* Groups whose samples carry the values of all members. */
#include "harness.h"

#define MAX_MEMBERS	12
#define TOPDOWN(n)	(0x8000 + 0x100 * (n))

/*
 * A shape has a letter for each member, the leader first:
 *
 *	P, Q	precise, with the group's values; their periods differ
 *	p	precise, without the values
 *	n	sampling but not precise, with the values
 *	c	counting
 *	d	counting, but disabled
 *	i	counting instructions, on a fixed counter
 *	s	a software event
 *
 * All but i and s count CONDITIONALS.
 */
struct group {
	const char *shape;
	int size;
	struct event member[MAX_MEMBERS];
};

static struct event new_member(char kind)
{
	struct event e;

	switch (kind) {
	case 'P':
	case 'p':
		e = modest_event(CONDITIONALS, PERIOD);
		break;
	case 'Q':
		e = modest_event(CONDITIONALS, PERIOD + PERIOD / 2);
		break;
	case 'n':
		e = modest_event(CONDITIONALS, 3 * PERIOD + 77);
		e.attr.precise_ip = 0;
		break;
	case 'i':
		e = counting_event(INSTRUCTIONS);
		break;
	case 's':
		e = software_event(PERF_COUNT_SW_DUMMY);
		break;
	default:
		e = counting_event(CONDITIONALS);
	}

	if (strchr("PQn", kind))
		e.attr.sample_type |= PERF_SAMPLE_READ;
	e.attr.read_format = PERF_FORMAT_GROUP;
	return e;
}

static void group_init(struct group *g, const char *shape)
{
	g->shape = shape;
	g->size = strlen(shape);
	for (int i = 0; i < g->size; i++) {
		g->member[i] = new_member(shape[i]);
		g->member[i].leader = i ? g->member : NULL;
		g->member[i].attr.disabled = !i || shape[i] == 'd';
	}
	progress = 0;
}

static void group_open(struct group *g)
{
	for (int i = 0; i < g->size; i++)
		event_open(&g->member[i]);
}

static void group_close(struct group *g)
{
	for (int i = 0; i < g->size; i++)
		event_close(&g->member[i]);
}

/* The first @size values, taken when the count was between @low and @high */
static void check_values(struct group *g, const __u64 *values, int size, __u64 low, __u64 high)
{
	for (int i = 0; i < size; i++) {
		__u64 records = g->member[i].attr.freq ? g->member[i].nr : high / PERIOD + 1;
		__u64 skid = strchr("PQp", g->shape[i]) ? machine.skid * records : 0;

		if (strchr("ds", g->shape[i]))
			CHECK(!values[i], "%s: member %d counted %llu", g->shape, i, values[i]);
		else if (g->shape[i] != 'i')
			CHECK(values[i] + skid >= low && values[i] <= high + skid,
			      "%s: member %d counted %llu at %llu", g->shape, i, values[i], low);
	}
}

static void check_sample(struct group *g, struct event *e, struct sample *s)
{
	bool known = e->attr.precise_ip && !is_redacted(e, s);
	bool snapshot = known && !(HAS_COUNTERS & ~machine.groups);
	__u64 at, slack;

	CHECK(s->nr_values <= g->size, "%s: %llu values", g->shape, s->nr_values);
	for (int i = 0; s > e->samples && i < s->nr_values; i++)
		CHECK(s->values[i] >= s[-1].values[i], "%s: member %d fell from %llu to %llu",
		      g->shape, i, s[-1].values[i], s->values[i]);

	/* Values that are read in the interrupt are late, but all equally so. */
	at = snapshot ? INTR(s, AX) : s->values[e - g->member];
	slack = snapshot ? 0 : event_skid(e) * e->nr;
	check_values(g, s->values, s->nr_values, at > slack ? at - slack : 0, at + slack);
	if (known && !snapshot)
		CHECK(at + slack >= INTR(s, AX), "%s: %llu lags", g->shape, at);
}

static void check_group(struct group *g)
{
	__u64 words[MAX_MEMBERS + 1];

	for (struct event *e = g->member; e < g->member + g->size; e++) {
		if (!e->page)
			continue;

		if (e->attr.precise_ip)
			check_progress(e, progress);
		else
			CHECK(event_collect(e) == progress / e->attr.sample_period,
			      "%s: %zu imprecise samples", g->shape, e->nr);

		if (e->attr.sample_type & PERF_SAMPLE_READ)
			for_each_sample(s, e)
				check_sample(g, e, s);
	}

	CHECK(read(g->member->fd, words, sizeof(words)) > 0, "%m");
	check_values(g, words + 1, words[0], progress, progress);
}

static const char * const shapes[] = {
	"P", "Pc", "cP", "Pcci", "icP", "PQ", "cPQ", "Ppc", "pP", "Pn", "nPc", "PQn",
	"sPc", "Pcs", "Pdc", "Pccccccci",
};

TEST_F(mode, every_shape)
{
	for (int i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct group g;

		group_init(&g, shapes[i]);
		group_open(&g);
		RUN(ENABLE(g.member), SPIN(15 * PERIOD + 99), DISABLE(g.member));
		check_group(&g);
		group_close(&g);
	}
}

TEST_F(mode, every_shape_with_reads_and_pauses)
{
	for (int i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct timespec pause = { .tv_nsec = 100000 };
		__u64 words[MAX_MEMBERS + 1];
		struct group g;

		group_init(&g, shapes[i]);
		group_open(&g);
		RUN(ENABLE(g.member), SPIN(2 * PERIOD + 31), SYSCALL(nanosleep, &pause, 0, 0),
		    SPIN(PERIOD + 7), READ(g.member, words), SPIN(5), DISABLE(g.member),
		    REPEAT(7, 4));
		check_values(&g, words + 1, g.size, progress - 5, progress - 5);
		check_group(&g);
		group_close(&g);
	}
}

TEST_F(mode, fixed_counter_sibling)
{
	struct event *e;
	struct group g;

	need_groups(HAS_COUNTERS);
	group_init(&g, "Pi");
	group_open(&g);
	e = g.member;
	RUN(ENABLE(e), SPIN(20 * PERIOD), DISABLE(e));

	check_group(&g);
	for (struct sample *s = e->samples + 1; s < e->samples + e->nr; s++) {
		__u64 executed = SPIN_INSTRUCTIONS * (INTR(s, AX) - INTR(s - 1, AX));

		ASSERT_LE(s->values[1] - s[-1].values[1] - executed, machine.overcount);
	}
}

TEST_F(mode, fixed_counter_leader)
{
	struct event e = precise_event(INSTRUCTIONS, 1001), twin = counting_event(INSTRUCTIONS);

	e.attr.sample_type |= PERF_SAMPLE_READ;
	e.attr.read_format = PERF_FORMAT_GROUP;
	twin.leader = &e;
	event_open(&e);
	event_open(&twin);
	RUN(START, SPIN(30 * 1001 / SPIN_INSTRUCTIONS), STOP);

	ASSERT_GE(event_collect(&e), 28);
	for_each_sample(s, &e) {
		__u64 nth = s - e.samples + 1;

		ASSERT_LE(s->values[1] - s->values[0], nth * event_skid(&e));
		ASSERT_GE(s->values[0], nth * 1001);
		if (!(HAS_COUNTERS & ~machine.groups))
			ASSERT_LE(s->values[0], nth * (1001 + event_skid(&e)));
	}
}

TEST_F(mode, value_without_group_format)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	need_groups(HAS_COUNTERS);
	e.attr.sample_type |= PERF_SAMPLE_READ;
	event_open(&e);
	RUN(START, SPIN(20 * PERIOD), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e)
		check_count(&e, s->values[0], INTR(s, AX));
}

TEST_F(mode, frequency)
{
	__u64 spins = spins_in(60);
	struct group g;

	group_init(&g, "Pci");
	g.member->attr.freq = 1;
	g.member->attr.sample_freq = 2000;
	group_open(&g);
	RUN(ENABLE(g.member), SPIN(spins), DISABLE(g.member));

	ASSERT_GT(event_collect(g.member), 40);
	for_each_sample(s, g.member)
		check_sample(&g, g.member, s);
}

TEST_F(mode, two_groups)
{
	struct group a, b;

	group_init(&a, "Pc");
	group_init(&b, "cQi");
	group_open(&a);
	group_open(&b);
	RUN(START, SPIN(20 * PERIOD), STOP);

	check_group(&a);
	check_group(&b);
}

/* Records that hold the closed sibling's counter are waiting when it is reused. */
TEST_F(mode, sibling_is_replaced)
{
	struct event newcomer = counting_event(CONDITIONALS);
	struct group g;

	group_init(&g, "Pcc");
	group_open(&g);
	event_open(&newcomer);
	RUN(ENABLE(g.member), SPIN(10 * PERIOD + 9), CLOSE(&g.member[2]), ENABLE(&newcomer),
	    SPIN(7 * PERIOD), DISABLE(g.member), DISABLE(&newcomer));

	check_group(&g);
	ASSERT_EQ(7 * PERIOD, event_count(&newcomer));
}

TEST_F(mode, sibling_is_paused)
{
	const __u64 paused = 5 * PERIOD + 9, resumed = 10 * PERIOD + 18;
	struct group g;

	need_groups(HAS_COUNTERS);
	group_init(&g, "Pc");
	group_open(&g);
	RUN(ENABLE(g.member), SPIN(paused), DISABLE(&g.member[1]), SPIN(resumed - paused),
	    ENABLE(&g.member[1]), SPIN(5 * PERIOD), DISABLE(g.member));

	check_progress(g.member, progress);
	for_each_sample(s, g.member) {
		__u64 at;

		if (is_redacted(g.member, s))
			continue;

		at = INTR(s, AX);
		ASSERT_EQ(at <= paused ? at : at <= resumed ? paused : at - (resumed - paused),
			  s->values[1]);
	}
}

TEST_F(mode, group_is_reset)
{
	const __u64 reset = 5 * PERIOD + 9;
	struct group g;

	need_groups(HAS_COUNTERS);
	group_init(&g, "Pc");
	group_open(&g);
	RUN(ENABLE(g.member), SPIN(reset), IOCTL(g.member, RESET, PERF_IOC_FLAG_GROUP),
	    SPIN(5 * PERIOD), DISABLE(g.member));

	check_progress(g.member, progress);
	for_each_sample(s, g.member) {
		__u64 at;

		if (is_redacted(g.member, s))
			continue;

		at = INTR(s, AX) - (INTR(s, AX) > reset ? reset : 0);
		check_values(&g, s->values, 2, at, at);
	}
}

/* Without a call, which the events would count. Returns false if RDPMC is not allowed. */
static __always_inline bool read_in_user_mode(struct perf_event_mmap_page *page, __u64 *count)
{
	__u32 sequence, shift = 64 - page->pmc_width;

	do {
		sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		if (!page->cap_user_rdpmc || !page->index)
			return false;
		*count = page->offset +
			 ((__s64)(__builtin_ia32_rdpmc(page->index - 1) << shift) >> shift);
	} while (__atomic_load_n(&page->lock, __ATOMIC_ACQUIRE) != sequence);
	return true;
}

/* A counter that the hardware reloads behind the kernel's back must not be offered. */
TEST_F(mode, rdpmc)
{
	struct event e = modest_event(CALLS, PERIOD), sibling = counting_event(CALLS);
	__u64 own = 0, other = 0;
	bool has_own, has_other;

	e.attr.sample_type |= PERF_SAMPLE_READ;
	e.attr.read_format = PERF_FORMAT_GROUP;
	sibling.leader = &e;
	sibling.pages = 1;
	event_open(&e);
	event_open(&sibling);

	RUN(START, TRAIL(5 * PERIOD + 7));
	has_own = read_in_user_mode(e.page, &own);
	has_other = read_in_user_mode(sibling.page, &other);
	RUN(STOP);

	event_collect(&e);
	if (has_own)
		check_count(&e, own, 2 * progress);
	if (!has_other)
		skip("RDPMC is not allowed");
	ASSERT_EQ(2 * progress, other);
}

/* The four metrics share out the slots, in 255ths. */
TEST_F(mode, topdown)
{
	struct event slots = counting_event(SLOTS), metric[4];
	struct event e = modest_event(CONDITIONALS, 5 * PERIOD);
	__u64 words[7], step;

	if (!pmu_has("events/slots"))
		skip("no topdown metrics");
	need_groups(HAS_COUNTERS | HAS_METRICS);

	slots.attr.read_format = PERF_FORMAT_GROUP;
	event_open(&slots);
	for (int i = 0; i < 4; i++) {
		metric[i] = counting_event(TOPDOWN(i));
		metric[i].leader = &slots;
		metric[i].attr.disabled = 0;
		event_open(&metric[i]);
	}
	e.leader = &slots;
	e.attr.disabled = 0;
	e.attr.sample_type |= PERF_SAMPLE_READ;
	e.attr.read_format = PERF_FORMAT_GROUP;
	event_open(&e);
	RUN(ENABLE(&slots), SPIN(54 * PERIOD), READ(&slots, words), SPIN(50 * PERIOD),
	    DISABLE(&slots));

	check_progress(&e, progress);
	step = e.samples[e.nr - 1].values[0] / e.nr;
	for_each_sample(s, &e) {
		const __u64 *v = s->values;

		check_count(&e, v[5], INTR(s, AX));
		ASSERT_LE(llabs((__s64)(v[1] + v[2] + v[3] + v[4] - v[0])), v[0] / 50);
		ASSERT_GT(v[1], 0);
		if (s == e.samples)
			continue;

		/* Slots that were read at the drain would not advance evenly. */
		ASSERT_GT(v[0], s[-1].values[0] + step / 4);
		for (int i = 1; i <= 4; i++)
			ASSERT_GE(v[i], s[-1].values[i]);
	}
	ASSERT_GE(words[1], e.samples[9].values[0]);
	ASSERT_LE(words[1], e.samples[10].values[0]);
}

TEST_HARNESS_MAIN
