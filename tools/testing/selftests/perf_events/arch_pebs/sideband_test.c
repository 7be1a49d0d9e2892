// SPDX-License-Identifier: GPL-2.0
/* A sample reaches the ring before any younger record that changes its meaning. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "harness.h"

#define NR_WAITING	5
/* Rounds of TRAIL, which has two calls in each, for that many records of CALLS */
#define TRAIL_ROUNDS	(NR_WAITING * PERIOD / 2 + PERIOD / 4)
#define CGROUP_PATH	"/sys/fs/cgroup/arch_pebs_sideband"

static pid_t sampled_tid;

static __u64 get_head(struct event *e)
{
	return __atomic_load_n(&e->page->data_head, __ATOMIC_ACQUIRE);
}

/* No ring wraps in these tests. */
static void *get_record(struct event *e, __u64 offset)
{
	return (char *)e->page + e->page->data_offset + offset;
}

static struct event make_tracking_event(void)
{
	struct event e = precise_event(CALLS, PERIOD);

	e.attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	e.attr.sample_id_all = 1;
	return e;
}

/* How many samples @round_count runs of TRAIL_ROUNDS give at least */
static size_t get_min_samples(const struct event *e, int round_count)
{
	return round_count * NR_WAITING * PERIOD / (PERIOD + event_skid(e));
}

/* With these fields, a sample and a side-band record both end in their time. */
static __u64 get_time(const struct perf_event_header *header)
{
	return ((const __u64 *)header)[header->size / 8 - 1];
}

static void map_memory(int protection)
{
	CHECK(mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED, "%m");
}

static void map_code(void)
{
	map_memory(PROT_READ | PROT_EXEC);
}

static void map_data(void)
{
	map_memory(PROT_READ);
}

static void rename_sampled_thread(void)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%d/comm", sampled_tid ?: getpid());
	fd = open(path, O_WRONLY);
	CHECK(fd >= 0 && write(fd, "renamed", 7) == 7, "%s: %m", path);
	close(fd);
}

static void fork_child(void)
{
	if (!spawn())
		_exit(0);
}

static void sleep_briefly(void)
{
	usleep(200);
}

static void create_cgroup(void)
{
	if (mkdir(CGROUP_PATH, 0700))
		skip("cannot create %s", CGROUP_PATH);
	rmdir(CGROUP_PATH);
}

/* The first event of a software counter switches a static key, and so does the last. */
static void patch_kernel_text(void)
{
	struct event e = software_event(PERF_COUNT_SW_PAGE_FAULTS_MAJ);

	event_open(&e);
	event_close(&e);
}

/* @action writes a record of @type while samples of @e wait on the same CPU. */
static void check_local_order(struct event *e, __u32 type, void (*action)(void))
{
	const struct perf_event_header *header;
	__u64 record_time = 0;

	event_open(e);
	RUN(ENABLE(e), TRAIL(TRAIL_ROUNDS));
	action();
	RUN(TRAIL(TRAIL_ROUNDS), DISABLE(e));

	for (__u64 offset = 0; offset < get_head(e); offset += header->size) {
		header = get_record(e, offset);
		if (header->type == type)
			record_time = get_time(header);
		CHECK(header->type != PERF_RECORD_SAMPLE || get_time(header) >= record_time,
		      "a sample of %llu follows a record of %llu", get_time(header), record_time);
	}
	if (!record_time && (type == PERF_RECORD_CGROUP || type == PERF_RECORD_TEXT_POKE))
		skip("the kernel wrote no record of type %u", type);
	CHECK(record_time, "no record of type %u", type);
	CHECK(event_collect(e) >= get_min_samples(e, 2), "%zu samples", e->nr);
}

#define TEST_LOCAL_ORDER(name, bit, type, action)		\
	TEST_F(pebs, name)					\
	{							\
		struct event e = make_tracking_event();		\
								\
		e.attr.bit = 1;					\
		check_local_order(&e, type, action);		\
	}

TEST_LOCAL_ORDER(code_mapping, mmap, PERF_RECORD_MMAP, map_code)
TEST_LOCAL_ORDER(data_mapping, mmap_data, PERF_RECORD_MMAP, map_data)
TEST_LOCAL_ORDER(new_name, comm, PERF_RECORD_COMM, rename_sampled_thread)
TEST_LOCAL_ORDER(new_task, task, PERF_RECORD_FORK, fork_child)
TEST_LOCAL_ORDER(new_namespaces, namespaces, PERF_RECORD_NAMESPACES, fork_child)
TEST_LOCAL_ORDER(task_switch, context_switch, PERF_RECORD_SWITCH, sleep_briefly)
TEST_LOCAL_ORDER(new_cgroup, cgroup, PERF_RECORD_CGROUP, create_cgroup)
TEST_LOCAL_ORDER(text_patch, text_poke, PERF_RECORD_TEXT_POKE, patch_kernel_text)

static struct event remote_event;
static int requested_round, finished_round;

/* In each round, leave records in the buffer, then wait without a call or a system call. */
static void *run_sampled_thread(void *cpu)
{
	move_to((long)cpu);
	sampled_tid = gettid();
	remote_event = make_tracking_event();
	event_open(&remote_event);
	RUN(ENABLE(&remote_event));

	for (int round = 1;; round++) {
		RUN(TRAIL(TRAIL_ROUNDS));
		__atomic_store_n(&finished_round, round, __ATOMIC_RELEASE);
		while (__atomic_load_n(&requested_round, __ATOMIC_ACQUIRE) == round - 1)
			;
	}
	return NULL;
}

/* @action writes a record for @tracker while samples wait on another CPU. */
static void check_remote_order(struct event *tracker, void (*action)(void))
{
	long cpu = other_cpu();
	pthread_t thread;

	event_open(tracker);
	RUN(ENABLE(tracker));
	CHECK(!pthread_create(&thread, NULL, run_sampled_thread, (void *)cpu), "%m");

	/* The driver's timer can empty the buffer in one round, but not in each. */
	for (int round = 1; round <= 4; round++) {
		while (__atomic_load_n(&finished_round, __ATOMIC_ACQUIRE) < round)
			usleep(100);
		action();
		CHECK(event_collect(&remote_event) >= get_min_samples(&remote_event, round),
		      "%zu samples after round %d", remote_event.nr, round);
		__atomic_store_n(&requested_round, round, __ATOMIC_RELEASE);
	}
}

#define TEST_REMOTE_ORDER(name, bit, action)				\
	TEST_F(pebs, name)						\
	{								\
		struct event e = software_event(PERF_COUNT_SW_DUMMY);	\
									\
		e.attr.bit = 1;						\
		check_remote_order(&e, action);				\
	}

TEST_REMOTE_ORDER(remote_code_mapping, mmap, map_code)
TEST_REMOTE_ORDER(remote_new_name, comm, rename_sampled_thread)
TEST_REMOTE_ORDER(remote_text_patch, text_poke, patch_kernel_text)

static void *run_counted_thread(void *cpu)
{
	move_to((long)cpu);
	sampled_tid = gettid();
	RUN(SPIN(100 * PERIOD));
	/* The ring is that of the CPU on which the thread no longer runs. */
	move_to(other_cpu());
	return NULL;
}

/* What "perf record -s" relies on */
TEST_F(pebs, remote_thread_count_at_exit)
{
	struct event e = counting_event(CONDITIONALS), own = software_event(PERF_COUNT_SW_DUMMY);
	struct { struct perf_event_header header; __u32 pid, tid; __u64 count, id; } *record;
	pthread_t thread;

	e.cpu = other_cpu();
	move_to(e.cpu);
	e.attr.type = machine.type;
	e.attr.disabled = 0;
	e.attr.inherit = 1;
	e.attr.inherit_stat = 1;
	e.attr.sample_id_all = 1;
	e.attr.sample_type = PERF_SAMPLE_TID;
	e.pages = 1;
	event_open(&e);
	/* An event that is not inherited keeps the two threads from swapping contexts. */
	event_open(&own);

	ASSERT_EQ(0, pthread_create(&thread, NULL, run_counted_thread, (void *)(long)e.cpu));
	pthread_join(thread, NULL);
	for (int ms = 0; !get_head(&e) && ms < 1000; ms++)
		usleep(1000);

	record = get_record(&e, 0);
	ASSERT_EQ(sizeof(*record), get_head(&e));
	ASSERT_EQ(PERF_RECORD_READ, record->header.type);
	ASSERT_EQ(sampled_tid, record->tid);
	ASSERT_EQ(sampled_tid, record->id >> 32);
	/* move_to() adds branches of its own. */
	ASSERT_GE(record->count, 100 * PERIOD);
	ASSERT_LT(record->count, 200 * PERIOD);
}

TEST_HARNESS_MAIN
