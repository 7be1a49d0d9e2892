// SPDX-License-Identifier: GPL-2.0
/* Damaged and unusual records. The third of ten is the odd one. */
#include "harness.h"
#include "model.h"

#define RECORDS		10
#define ODD		3
#define ALL		(BIT(RECORDS) - 1)
#define ALL_BUT_ODD	(ALL & ~BIT(ODD - 1))
#define BEFORE_ODD	(BIT(ODD - 1) - 1)

/* Record header bits */
#define CONTINUED	BIT(31)
#define VECTOR_GROUPS	(BIT(49) | BIT(50) | BIT(51) | BIT(53) | BIT(54) | BIT(55))
#define AUX_GROUP	BIT(62)

/* An event with registers, branches and its own count */
static struct event rich_event(void)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);

	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_READ;
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER;
	e.attr.sample_regs_intr |= REG(BX);
	return e;
}

/* Runs ten periods. Returns which became samples, having checked that each is true. */
static __u64 ten_records(struct event *e)
{
	__u64 seen = 0, least;

	RUN(ENABLE(e), SPIN(RECORDS * PERIOD), DISABLE(e));
	event_collect(e);
	for_each_sample(s, e) {
		__u64 at = INTR(s, AX), nth = at / PERIOD;

		CHECK(at % PERIOD == 0 && nth - 1 < RECORDS && BIT(nth - 1) > seen, "AX is %llu", at);
		CHECK(s->ip == (__u64)spin_branch && s->period == PERIOD &&
		      INTR(s, BX) == REG_PATTERN(PERF_REG_X86_BX), "sample %llu is false", nth);
		CHECK(s->nr_branches <= 32, "%llu branches", s->nr_branches);
		for (int i = 0; i < s->nr_branches; i++)
			CHECK(s->branches[i].from == (__u64)spin_branch &&
			      s->branches[i].to == (__u64)spin_loop,
			      "branch %d of sample %llu is from %#llx", i, nth, s->branches[i].from);

		/*
		 * A lost record takes its period with it. A sample that lacks the
		 * record's own count may have a later one.
		 */
		least = e->dropped ? (s - e->samples + 1) * PERIOD : at;
		CHECK(!(e->attr.sample_type & PERF_SAMPLE_READ) ||
		      (s->values[0] >= least && s->values[0] <= (nth == ODD ? progress : at)),
		      "the count at %llu is %llu", at, s->values[0]);
		seen |= BIT(nth - 1);
	}
	return seen;
}

static __u64 damage(struct event *e, const char *kind, __u64 value)
{
	progress = 0;
	event_open(e);
	set("damage=%s damage_value=%#llx damage_at=%d", kind, value, ODD);
	return ten_records(e);
}

/* Whatever is missing must have been reported, and sampling must go on. */
static void check_recovery(struct event *e, __u64 seen)
{
	__u64 count = event_count(e);

	CHECK(seen == ALL || e->dropped, "samples %#llx, and no loss was reported", seen);
	CHECK(count <= progress && (count == progress || e->dropped), "counted %llu", count);
	event_forget(e);

	RUN(ENABLE(e), SPIN(RECORDS * PERIOD), DISABLE(e));
	CHECK(event_collect(e) == RECORDS, "%zu samples afterwards", e->nr);
	CHECK(event_count(e) == count + RECORDS * PERIOD, "counted %llu after %llu",
	      event_count(e), count);
	event_close(e);
}

/* No record can be found behind one whose size is wrong. */
static void check_bad_size_of(struct event *e, const char *kind, __u64 value)
{
	__u64 seen = damage(e, kind, value);

	CHECK(seen == ALL_BUT_ODD || (seen == BEFORE_ODD && !e->attr.wakeup_events),
	      "%s %#llx: samples %#llx", kind, value, seen);
	check_recovery(e, seen);
}

static void check_bad_size(const char *kind, __u64 value)
{
	struct event e = rich_event();

	check_bad_size_of(&e, kind, value);
}

TEST_F(mode, size_zero)
{
	check_bad_size("size", 0);
}

TEST_F(mode, size_past_the_offset)
{
	check_bad_size("size", 0xfff0);
}

TEST_F(mode, size_not_aligned)
{
	check_bad_size("size", 8);
	check_bad_size("header", 4);
}

TEST_F(mode, size_too_small_for_the_groups)
{
	for (int size = 16; size <= 16 + 48 + 160 + 32; size += 48)
		check_bad_size("truncate", size);
}

/* Such a record takes a short cut through the decoder. */
TEST_F(mode, size_too_small_for_the_registers)
{
	for (int size = 16; size < 16 + 48 + 160; size += 48) {
		struct event e = rich_event();

		e.attr.sample_type &= ~(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_READ);
		check_bad_size_of(&e, "truncate", size);
	}
}

TEST_F(mode, continuation_never_comes)
{
	check_bad_size("header", CONTINUED);
}

TEST_F(mode, offset_beyond_the_buffer)
{
	const __u64 offsets[] = { 0x7fffff0, 0x100000, 0x10010 };

	for (int i = 0; i < ARRAY_SIZE(offsets); i++) {
		struct event e = rich_event();
		__u64 seen;

		/* Leave older records behind the new ones. */
		event_open(&e);
		RUN(ENABLE(&e), SPIN(2 * RECORDS * PERIOD), DISABLE(&e));
		event_collect(&e);
		event_forget(&e);
		event_ioctl(&e, PERF_EVENT_IOC_RESET, 0);

		progress = 0;
		set("index_offset=%#llx", offsets[i]);
		seen = ten_records(&e);
		ASSERT_NE(0, e.dropped);
		check_recovery(&e, seen);
	}
}

TEST_F(mode, record_for_nobody)
{
	/* Counter 0 is the event's, and counter 1 that of an event without PEBS. */
	const __u64 masks[] = { 0, BIT(1), BIT(5), BIT(31), BIT(35), BIT(48), BIT(63), ~1ULL };

	for (int i = 0; i < ARRAY_SIZE(masks); i++) {
		struct event e = rich_event(), other = precise_event(CONDITIONALS, BIT(20));

		other.attr.precise_ip = 0;
		other.attr.disabled = 0;
		other.leader = &e;
		progress = 0;
		event_open(&e);
		event_open(&other);
		set("damage=applicable damage_value=%#llx damage_at=%d", masks[i], ODD);
		RUN(ENABLE(&e), SPIN(RECORDS * PERIOD), DISABLE(&e));

		ASSERT_EQ(RECORDS - 1, event_collect(&e));
		for_each_sample(s, &e) {
			int nth = s - e.samples + 1;

			ASSERT_EQ((nth + (nth >= ODD)) * PERIOD, INTR(s, AX));
		}
		ASSERT_EQ(0, event_collect(&other));
		ASSERT_EQ(progress, event_count(&other));
		event_close(&other);
		event_close(&e);
	}
}

/* Its counter was reloaded all the same, and is now behind where it was last read. */
TEST_F(mode, count_does_not_fall_after_a_record_for_nobody)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	__u64 before, after;

	event_open(&e);
	set("damage=applicable damage_value=0 damage_at=1");
	RUN(START, SPIN(PERIOD - 10), READ(&e, before), SPIN(20), READ(&e, after), STOP);

	ASSERT_EQ(PERIOD - 10, before);
	ASSERT_GE(after, before);
	ASSERT_LE(after, progress);
}

TEST_F(mode, record_for_everybody)
{
	struct event e = rich_event();

	ASSERT_EQ(ALL, damage(&e, "applicable", ~0ULL));
	check_recovery(&e, ALL);
}

TEST_F(mode, groups_that_were_not_asked_for)
{
	const __u64 groups[] = { AUX_GROUP, BIT(49), BIT(51), BIT(55), VECTOR_GROUPS | AUX_GROUP };

	for (int i = 0; i < ARRAY_SIZE(groups); i++) {
		struct event e = rich_event();

		ASSERT_EQ(ALL, damage(&e, "groups", groups[i]));
		ASSERT_EQ(32, e.samples[ODD - 1].nr_branches);
		ASSERT_EQ(ODD * PERIOD, e.samples[ODD - 1].values[0]);
		check_recovery(&e, ALL);
	}
}

TEST_F(mode, unknown_group)
{
	for (int bytes = 16; bytes <= 256; bytes *= 4) {
		struct event e = rich_event();

		ASSERT_EQ(ALL, damage(&e, "unknown_group", bytes));
		check_recovery(&e, ALL);
	}
}

TEST_F(mode, short_branch_group)
{
	for (int code = 0; code <= 2; code++) {
		struct event e = rich_event();

		ASSERT_EQ(ALL, damage(&e, "lbr_entries", code));
		ASSERT_EQ(8 * code, e.samples[ODD - 1].nr_branches);
		ASSERT_EQ(32, e.samples[ODD].nr_branches);
		check_recovery(&e, ALL);
	}
}

TEST_F(mode, impossible_branch_depth)
{
	const __u64 depths[] = { 0, 33, 255, BIT(32) + 8, ~0ULL };

	for (int i = 0; i < ARRAY_SIZE(depths); i++) {
		struct event e = rich_event();

		ASSERT_EQ(ALL, damage(&e, "lbr_depth", depths[i]));
		if (!depths[i])
			ASSERT_EQ(0, e.samples[ODD - 1].nr_branches);
		check_recovery(&e, ALL);
	}
}

TEST_F(mode, unknown_data_source)
{
	bool p_core = pmu_has("events/slots");
	struct event e = modest_event(p_core ? 0x01cd : 0x05d0, 101);
	static char hot[64];

	e.attr.config1 = 3;
	e.attr.sample_type |= PERF_SAMPLE_DATA_SRC;
	event_open(&e);

	/* Every code is decoded within its table. Only P-cores have unknown ones. */
	for (int code = 0; code < 256; code += p_core ? 15 : 5) {
		set("damage=data_source damage_value=%d damage_at=1", code);
		/* The event counts one load in eight. */
		RUN(ENABLE(&e), LOAD(16 * 101, hot, 0), DISABLE(&e));
		ASSERT_NE(0, event_collect(&e));
		ASSERT_TRUE(e.samples->data_src.mem_op == PERF_MEM_OP_LOAD);
		if (p_core && code > 0x11)
			ASSERT_TRUE(!e.samples->data_src.mem_lvl_num ||
				    e.samples->data_src.mem_lvl_num == PERF_MEM_LVLNUM_NA)
				TH_LOG("code %#x gives %#llx", code, e.samples->data_src.val);
		event_forget(&e);
	}
}

TEST_HARNESS_MAIN
