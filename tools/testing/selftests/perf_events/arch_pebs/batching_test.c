// SPDX-License-Identifier: GPL-2.0
/* Which events are batched, and that waiting records are never left behind. */
#include <time.h>

#include "harness.h"

#define MAX_WAIT_MS	20
#define SYSCTL_PATH	"/proc/sys/kernel/perf_event_batching"

/* How many samples are there before the event is stopped? */
static size_t delivered_while_running(struct event *e, __u64 spins)
{
	__u64 head;

	RUN(ENABLE(e), SPIN(spins));
	head = __atomic_load_n(&e->page->data_head, __ATOMIC_ACQUIRE);
	RUN(DISABLE(e));

	event_peek(e, e->page->data_tail, head);
	return e->nr;
}

/* fdinfo must say @verdict, and be right. */
static void check_verdict(struct event e, const char *verdict)
{
	bool batched = !strcmp(verdict, "yes");
	int tries = 3;
	size_t early;

	/* A context switch or a timer may drain a batch at any time, but not every time. */
	do {
		event_open(&e);
		CHECK(!strcmp(event_batching(&e), verdict), "fields %#llx: '%s', not '%s'",
		      e.attr.sample_type, event_batching(&e), verdict);
		early = delivered_while_running(&e, 5 * PERIOD + PERIOD / 2);
		event_close(&e);
	} while (batched && early && --tries);

	if (!e.attr.freq && e.attr.sample_period == PERIOD)
		CHECK(batched ? !early : early >= 4, "fields %#llx, '%s': %zu samples came at once",
		      e.attr.sample_type, verdict, early);
}

static struct event with_fields(__u64 fields)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	e.attr.sample_type |= fields;
	e.attr.sample_regs_user = REG(AX);
	e.attr.sample_stack_user = 64;
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	return e;
}

TEST_F(pebs, verdict_by_field)
{
	static const struct {
		__u64 fields;
		const char *verdict;
	} rows[] = {
		{ PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,	"yes" },
		{ PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT,	"yes" },
		{ PERF_SAMPLE_BRANCH_STACK,	"yes" },
		{ PERF_SAMPLE_REGS_USER,	"yes" },
		{ PERF_SAMPLE_READ,		"yes" },
		{ PERF_SAMPLE_CALLCHAIN,	"no callchain" },
		{ PERF_SAMPLE_STACK_USER,	"no user-stack" },
		{ PERF_SAMPLE_CGROUP,		"no cgroup" },
		{ PERF_SAMPLE_PHYS_ADDR,	"no page-size" },
		{ PERF_SAMPLE_DATA_PAGE_SIZE,	"no page-size" },
		{ PERF_SAMPLE_CODE_PAGE_SIZE,	"no page-size" },
		{ PERF_SAMPLE_RAW,		"no raw" },
	};

	need_groups(HAS_GPR | HAS_AUX | HAS_LBR | HAS_COUNTERS);
	for (int i = 0; i < ARRAY_SIZE(rows); i++)
		check_verdict(with_fields(rows[i].fields), rows[i].verdict);
}

TEST_F(pebs, verdict_by_register)
{
	struct event e = with_fields(PERF_SAMPLE_REGS_USER);

	need_groups(HAS_GPR | HAS_XMM);
	e.attr.exclude_kernel = 0;
	check_verdict(e, "no user-regs");

	e = with_fields(0);
	e.attr.sample_regs_intr = REG(AX) | REG(CS);
	check_verdict(e, "no segment-regs");

	/* Bit 40 is a part of XMM4 in the old layout, and SSP in the new. */
	e.attr.sample_regs_intr = REG(XMM0) | REG(XMM4);
	check_verdict(e, "yes");

	e.attr.sample_regs_intr = has_shadow_stacks() ? REG(SSP) : 0;
	e.attr.sample_simd_regs_enabled = 1;
	e.attr.sample_simd_vec_reg_qwords = 2;
	e.attr.sample_simd_vec_reg_intr = 0xffff;
	check_verdict(e, "yes");
}

TEST_F(pebs, verdict_by_attribute)
{
	struct event e = with_fields(0);

	e.attr.wakeup_events = 1;
	check_verdict(e, "no wakeup-events");
	e.attr.watermark = 1;
	e.attr.wakeup_watermark = 65536;
	check_verdict(e, "yes");

	e = with_fields(0);
	e.attr.sample_period = BIT(31);
	check_verdict(e, "yes");
	e.attr.sample_period++;
	check_verdict(e, "no period");
	e.attr.freq = 1;
	e.attr.sample_freq = 100;
	check_verdict(e, "yes");

	e = with_fields(0);
	e.attr.use_clockid = 1;
	e.attr.clockid = CLOCK_MONOTONIC;
	check_verdict(e, "yes");

	e = with_fields(0);
	e.attr.sigtrap = 1;
	e.attr.remove_on_exec = 1;
	signal(SIGTRAP, SIG_IGN);
	check_verdict(e, "no handler");
}

TEST_F(pebs, verdict_of_a_group)
{
	struct event e = with_fields(PERF_SAMPLE_READ);
	struct event software = software_event(PERF_COUNT_SW_PAGE_FAULTS);
	struct event hardware = counting_event(INSTRUCTIONS);

	need_groups(HAS_COUNTERS);
	e.attr.read_format = PERF_FORMAT_GROUP;
	hardware.leader = &e;
	software.leader = &e;
	event_open(&e);
	event_open(&hardware);
	ASSERT_STREQ("yes", event_batching(&e));
	ASSERT_STREQ("", event_batching(&hardware));

	/* No record holds the value of a software event. */
	event_open(&software);
	ASSERT_STREQ("no read", event_batching(&e));
}

TEST_F(pebs, batching_comes_back)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	struct event other = modest_event(CONDITIONALS, PERIOD + 1);
	int tries = 3;

	other.attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	event_open(&e);
	event_open(&other);
	RUN(ENABLE(&e), SPIN(5 * PERIOD + 3), ENABLE(&other), SPIN(3 * (PERIOD + 1)),
	    DISABLE(&other), REPEAT(4, 10), DISABLE(&e));

	check_progress(&e, progress);
	event_collect(&other);
	check_count(&other, event_count(&other), 30 * (PERIOD + 1));
	ASSERT_LE(other.nr, 30);
	ASSERT_GE(other.nr, 30 * (PERIOD + 1) / (PERIOD + 1 + event_skid(&other)));

	do {
		event_collect(&e);
		event_forget(&e);
	} while (delivered_while_running(&e, 5 * PERIOD) && --tries);
	ASSERT_GT(tries, 0);
}

TEST_F(mode, close_delivers_waiting_records)
{
	struct event e = precise_event(CONDITIONALS, PERIOD), owner = e;

	/* A mapped event lives on after close(), so another one owns the ring. */
	e.pages = 0;
	event_open(&owner);
	event_open(&e);
	event_ioctl(&e, PERF_EVENT_IOC_SET_OUTPUT, owner.fd);
	RUN(ENABLE(&e), SPIN(5 * PERIOD + PERIOD / 2), CLOSE(&e));

	check_progress(&owner, progress);
}

/* What happens to the ring buffer later does not reach back to waiting records. */
TEST_F(mode, pause_keeps_waiting_records)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	RUN(START, SPIN(5 * PERIOD + PERIOD / 2), IOCTL(&e, PAUSE_OUTPUT, 1), SPIN(3 * PERIOD),
	    IOCTL(&e, PAUSE_OUTPUT, 0), SPIN(2 * PERIOD), STOP);

	ASSERT_EQ(5 + 2, event_collect(&e));
	ASSERT_EQ(3, e.lost);
	ASSERT_EQ(5, INTR(&e.samples[4], AX) / PERIOD);
	ASSERT_EQ(9, INTR(&e.samples[5], AX) / PERIOD);
}

TEST_F(mode, redirection_keeps_waiting_records)
{
	struct event e = precise_event(CONDITIONALS, PERIOD), first = e, second = e;

	e.pages = 0;
	event_open(&e);
	event_open(&first);
	event_open(&second);
	RUN(IOCTL(&e, SET_OUTPUT, first.fd), ENABLE(&e), SPIN(5 * PERIOD + PERIOD / 2),
	    IOCTL(&e, SET_OUTPUT, second.fd), SPIN(3 * PERIOD), IOCTL(&e, SET_OUTPUT, -1),
	    SPIN(PERIOD), STOP);

	ASSERT_EQ(5, event_collect(&first));
	ASSERT_EQ(3, event_collect(&second));
}

/* The task makes a few records, then runs on without a system call or an event. */
TEST_F(pebs, records_wait_at_most_20_ms)
{
	struct event e = precise_event(CALLS, PERIOD);
	__u64 start = now_ns(), tsc = __builtin_ia32_rdtsc(), timeout, head;

	usleep(10000);
	timeout = (__builtin_ia32_rdtsc() - tsc) * 1000000 / (now_ns() - start) * MAX_WAIT_MS;
	event_open(&e);

	/* The second round starts just after the driver's timer has run. */
	RUN(START);
	for (int round = 1; round <= 2; round++) {
		tsc = __builtin_ia32_rdtsc();
		RUN(TRAIL(5 * PERIOD / 2 + PERIOD / 8));
		do
			head = __atomic_load_n(&e.page->data_head, __ATOMIC_ACQUIRE);
		while (head < round * 5 * 56 && __builtin_ia32_rdtsc() - tsc < timeout);

		head = __atomic_load_n(&e.page->data_head, __ATOMIC_ACQUIRE);
		ASSERT_EQ(round * 5 * 56, head);
	}
}

TEST_F(pebs, sysctl_turns_batching_off)
{
	struct event e = precise_event(CALLS, PERIOD);
	__u64 head;

	event_open(&e);
	knob_set(SYSCTL_PATH, 1);
	RUN(START, TRAIL(5 * PERIOD / 2 + PERIOD / 8));

	/* It delivers the waiting records, and applies to the running event. */
	knob_set(SYSCTL_PATH, 0);
	head = __atomic_load_n(&e.page->data_head, __ATOMIC_ACQUIRE);
	ASSERT_GE(head, 5 * 56);
	RUN(TRAIL(5 * PERIOD / 2));
	ASSERT_GE(__atomic_load_n(&e.page->data_head, __ATOMIC_ACQUIRE), head + 4 * 56);
	ASSERT_STREQ("no sysctl", event_batching(&e));
	event_close(&e);

	knob_set(SYSCTL_PATH, 1);
	check_verdict(with_fields(0), "yes");
}

/* A reader that wakes at the watermark has only the space above it left. */
TEST_F(pebs, batch_fits_above_the_watermark)
{
	struct event e = precise_event(CALLS, PERIOD);
	__u64 size = 16 * getpagesize(), head, largest = 0;

	e.pages = 16;
	e.attr.watermark = 1;
	e.attr.wakeup_watermark = size * 4 / 5;
	e.attr.sample_type = BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID |
			     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	event_open(&e);

	RUN(START);
	for (int i = 0; i < 1000; i++) {
		RUN(TRAIL(PERIOD / 2));
		head = __atomic_load_n(&e.page->data_head, __ATOMIC_ACQUIRE);
		if (head - e.page->data_tail > largest)
			largest = head - e.page->data_tail;
		__atomic_store_n(&e.page->data_tail, head, __ATOMIC_RELEASE);
	}
	RUN(STOP);

	ASSERT_LE(largest, size - e.attr.wakeup_watermark);
	ASSERT_GE(largest, (size - e.attr.wakeup_watermark) / 8);
}

/* While the task runs, its times advance exactly as the time stamps do. */
static void check_read_times(__u64 read_format)
{
	struct event e = with_fields(PERF_SAMPLE_READ), sibling = counting_event(INSTRUCTIONS);
	size_t nr_exact = 0;

	e.attr.read_format = read_format;
	sibling.leader = &e;
	sibling.attr.disabled = 0;
	event_open(&e);
	event_open(&sibling);
	RUN(ENABLE(&e), SPIN(40 * PERIOD), DISABLE(&e));

	CHECK(event_collect(&e) >= 30, "%zu samples", e.nr);
	for (struct sample *s = e.samples + 1; s < e.samples + e.nr; s++) {
		__u64 elapsed = s->time - s[-1].time;
		__u64 enabled = s->read.time_enabled - s[-1].read.time_enabled;
		__u64 running = s->read.time_running - s[-1].read.time_running;

		CHECK(enabled <= elapsed && running <= elapsed, "%llu and %llu ns in %llu",
		      enabled, running, elapsed);
		nr_exact += running == elapsed &&
			    (enabled == elapsed || !(read_format & PERF_FORMAT_TOTAL_TIME_ENABLED));
	}
	/* The others span a task switch. */
	CHECK(nr_exact >= e.nr - 4, "format %#llx: %zu of %zu", read_format, nr_exact, e.nr);
	CHECK(e.samples->read.time_running < 1000000000, "the first sample has run for %llu ns",
	      e.samples->read.time_running);
	event_close(&sibling);
	event_close(&e);
}

TEST_F(mode, read_times_are_those_of_the_record)
{
	need_groups(HAS_COUNTERS);
	check_read_times(PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID);
	check_read_times(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			 PERF_FORMAT_GROUP);
}

/* The hardware reloads the counter before the kernel can update the page. */
TEST_F(mode, no_rdpmc_of_a_precise_counter)
{
	struct event e = with_fields(0);

	e.attr.disabled = 0;
	event_open(&e);
	ASSERT_EQ(0, (int)e.page->cap_user_rdpmc);
	ASSERT_EQ(0, e.page->index);
}

/* Every counter fires at once, with the largest record that they can share. */
TEST_F(pebs, largest_records)
{
	struct event e[32];

	need_groups(HAS_GPR | HAS_AUX | HAS_LBR | HAS_XMM);
	for (int i = 0; i < machine.counters - 1; i++) {
		e[i] = with_fields(PERF_SAMPLE_ADDR | PERF_SAMPLE_BRANCH_STACK);
		e[i].attr.precise_ip = 2;
		e[i].attr.sample_regs_intr = GENERAL_REGS | REG(XMM0);
		e[i].pages = 64;
		event_open(&e[i]);
	}
	RUN(START, SPIN(80 * PERIOD), STOP);

	for (int i = 0; i < machine.counters - 1; i++)
		check_progress(&e[i], progress);
}

TEST_HARNESS_MAIN
