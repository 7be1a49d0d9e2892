// SPDX-License-Identifier: GPL-2.0
/* What batching may cost the rest of the machine: the sample rate, CPU time and IPIs. */
#include <pthread.h>
#include <sys/mman.h>

#include "harness.h"
#include "model.h"

#define RATE_PATH	"/proc/sys/kernel/perf_event_max_sample_rate"

constexpr long DEFAULT_RATE = 100'000;
constexpr long DEFAULT_PERCENT = 25;
/* IPIs for other reasons, such as the TLB flush when the C library grows its heap */
constexpr long OTHER_IPI_COUNT = 3;

/* An event whose ring is overwritten, under the kernel's default limits */
static struct event open_limited_event(__u64 period)
{
	struct event e = modest_event(CONDITIONALS, period);

	knob_set("/proc/sys/kernel/perf_cpu_time_max_percent", DEFAULT_PERCENT);
	knob_set(RATE_PATH, DEFAULT_RATE);
	e.attr.sample_type = BASIC_FIELDS;
	e.overwrite = true;
	event_open(&e);
	return e;
}

TEST_F(pebs, long_drains_keep_the_sample_rate)
{
	struct event e = open_limited_event(PERIOD);
	__u64 pmi_count = tally("pmis");

	RUN(ENABLE(&e), SPIN(20'000 * PERIOD), DISABLE(&e));

	ASSERT_GT(tally("pmis") - pmi_count, 30);
	ASSERT_EQ(DEFAULT_RATE, read_value(RATE_PATH));
	/* Nothing was throttled. */
	ASSERT_GE(e.page->data_head / 40, 19'000);
}

/* Unthrottled, the drains would take three quarters of the CPU. */
TEST_F(pebs, drains_are_throttled_at_their_share_of_the_cpu)
{
	struct event e = open_limited_event(8);
	__u64 spin_count = spins_in(12), kernel_count, user_count;

	kernel_count = tally("kernel_instructions");
	user_count = tally("user_instructions");
	RUN(ENABLE(&e), SPIN(spin_count), DISABLE(&e));
	kernel_count = tally("kernel_instructions") - kernel_count;
	user_count = tally("user_instructions") - user_count;

	ASSERT_GT(100 * kernel_count / (kernel_count + user_count), DEFAULT_PERCENT / 2);
	ASSERT_LT(100 * kernel_count / (kernel_count + user_count), 2 * DEFAULT_PERCENT);
}

static struct event remote_event;
static bool is_remote_event_open;

static void *run_remote_event(void *cpu)
{
	move_to((long)cpu);
	remote_event.attr.disabled = 0;
	event_open(&remote_event);
	__atomic_store_n(&is_remote_event_open, true, __ATOMIC_RELEASE);
	for (;;)
		;
	return nullptr;
}

/* The IPIs for function calls that CPU 1 has taken */
static long count_remote_calls()
{
	FILE *file = fopen("/proc/interrupts", "r");
	long count = -1;
	char line[256];

	CHECK(file, "%m");
	while (fgets(line, sizeof(line), file))
		sscanf(line, " CAL: %*d %ld", &count);
	fclose(file);
	CHECK(count >= 0, "/proc/interrupts has no CAL line");
	return count;
}

/* How many IPIs 20 flushes of each kind send to a thread on CPU 1 that runs @e. */
static long count_flush_calls(struct event e)
{
	struct event tracker = software_event(PERF_COUNT_SW_DUMMY);
	pthread_t thread;
	long count;

	tracker.attr.mmap = 1;
	event_open(&tracker);
	remote_event = e;
	CHECK(!pthread_create(&thread, nullptr, run_remote_event, (void *)1L), "%m");
	while (!__atomic_load_n(&is_remote_event_open, __ATOMIC_ACQUIRE))
		usleep(100);

	count = count_remote_calls();
	for (int i = 0; i < 20; i++) {
		event_ioctl(&remote_event, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
		mmap(nullptr, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		/* Nobody asks for records of data mappings. */
		mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	}
	return count_remote_calls() - count;
}

TEST_F(pebs, remote_batched_event_gets_one_ipi_for_each_flush)
{
	ASSERT_LE(labs(count_flush_calls(modest_event(CALLS, PERIOD)) - 40), OTHER_IPI_COUNT);
}

TEST_F(pebs, remote_lbr_event_gets_no_ipi)
{
	struct event e = modest_event(CALLS, PERIOD);

	e.attr.precise_ip = 0;
	e.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	ASSERT_LE(count_flush_calls(e), OTHER_IPI_COUNT);
}

TEST_HARNESS_MAIN
