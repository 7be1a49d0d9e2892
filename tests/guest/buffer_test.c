// SPDX-License-Identifier: GPL-2.0
/* The hardware's buffer: when it exists, where, and when there is no memory for it. */
#include "harness.h"
#include "model.h"
#include "pebs-msr.h"

#define MSR_PEBS_BASE	0x3f4
#define DEBUGFS		"/sys/kernel/debug/"

static __u64 buffer_base(void)
{
	__u64 value;

	CHECK(msr_read(MSR_PEBS_BASE, &value), "%m");
	return value;
}

static void check_sampling(struct event *e)
{
	progress = 0;
	RUN(ENABLE(e), SPIN(5 * PERIOD), DISABLE(e));
	check_progress(e, progress);
}

static void check_imprecise_sampling(void)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	e.attr.precise_ip = 0;
	event_open(&e);
	/* Each sample is as late as its interrupt, by up to half a period. */
	RUN(ENABLE(&e), SPIN(5 * PERIOD + 3 * PERIOD / 4), DISABLE(&e));
	CHECK(event_collect(&e) == 5, "%zu samples", e.nr);
	event_close(&e);
}

TEST_F(pebs, held_only_while_in_use)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	check_imprecise_sampling();
	ASSERT_EQ(0, buffer_base());

	event_open(&e);
	check_sampling(&e);
	/* 64 KiB, naturally aligned */
	ASSERT_EQ(4, buffer_base() & 0xffff);

	event_close(&e);
	ASSERT_EQ(0, buffer_base());
}

static void allow_faults(const char *min_order)
{
	put(DEBUGFS "failslab/ignore-gfp-wait", "N");
	put(DEBUGFS "failslab/verbose", "0");
	put(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N");
	put(DEBUGFS "fail_page_alloc/verbose", "0");
	put(DEBUGFS "fail_page_alloc/min-order", min_order);
}

/* Each allocation of the call fails in turn, the buffer and the vector save area among them. */
TEST_F_TIMEOUT(pebs, no_memory_at_open, 600)
{
	char text[16] = "0";
	int refused = 0, fd;

	allow_faults("1");
	fd = open("/proc/thread-self/fail-nth", O_RDWR);
	ASSERT_GE(fd, 0);

	for (int nth = 1; !atoi(text); nth++) {
		struct event e = precise_event(CONDITIONALS, PERIOD);
		int err;

		e.attr.sample_simd_regs_enabled = 1;
		e.attr.sample_simd_vec_reg_qwords = 2;
		e.attr.sample_simd_vec_reg_intr = 0xffff;
		e.pages = 0;
		dprintf(fd, "%d", nth);
		err = event_try_open(&e);
		ASSERT_GT(pread(fd, text, sizeof(text) - 1, 0), 0);
		dprintf(fd, "0");

		if (err) {
			ASSERT_EQ(ENOMEM, err);
			refused++;
		} else {
			__u64 records = tally("records");

			RUN(START, SPIN(5 * PERIOD), STOP);
			ASSERT_EQ(5, tally("records") - records);
			event_close(&e);
		}
	}
	ASSERT_GT(refused, 3);
}

static void fail_large_allocations(bool fail)
{
	allow_faults("4");
	put(DEBUGFS "fail_page_alloc/times", "-1");
	put(DEBUGFS "fail_page_alloc/probability", fail ? "100" : "0");
}

TEST_F(pebs, no_memory_for_the_buffer)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	int err;

	fail_large_allocations(true);
	err = event_probe(&e);
	check_imprecise_sampling();
	fail_large_allocations(false);
	ASSERT_EQ(ENOMEM, err);

	event_open(&e);
	check_sampling(&e);
}

/* The task's event has its buffer there already. */
TEST_F_TIMEOUT(pebs, no_memory_at_cpu_online, 600)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	int cpu = other_cpu();

	cpu_set_online(cpu, false);
	event_open(&e);
	fail_large_allocations(true);
	cpu_set_online(cpu, true);
	fail_large_allocations(false);

	move_to(cpu);
	check_imprecise_sampling();
	check_sampling(&e);
}

TEST_F_TIMEOUT(pebs, no_memory_for_one_cpu, 600)
{
	struct event here = precise_event(CONDITIONALS, PERIOD), also_here = here, there = here;
	struct event anywhere = here;

	here.cpu = machine.cpu;
	also_here.cpu = machine.cpu;
	there.cpu = other_cpu();
	event_open(&here);

	fail_large_allocations(true);
	EXPECT_EQ(ENOMEM, event_probe(&there));
	EXPECT_EQ(ENOMEM, event_probe(&anywhere));
	EXPECT_EQ(0, event_probe(&also_here));
	fail_large_allocations(false);
	check_sampling(&here);

	event_open(&there);
	move_to(there.cpu);
	check_sampling(&there);
}

static bool is_on_node(__u64 address, unsigned int node)
{
	FILE *zones = fopen("/proc/zoneinfo", "r");
	__u64 pfn = address / getpagesize(), spanned = 0, start;
	unsigned int zone_node = 0;
	bool found = false;
	char line[256];

	CHECK(zones, "%m");
	while (fgets(line, sizeof(line), zones)) {
		if (sscanf(line, "Node %u", &zone_node) || sscanf(line, " spanned %llu", &spanned))
			continue;
		if (sscanf(line, " start_pfn: %llu", &start) && pfn - start < spanned)
			found |= zone_node == node;
	}
	fclose(zones);
	return found;
}

/* One CPU opens the event, and so allocates for both. */
TEST_F(pebs, on_the_node_of_its_cpu)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	unsigned int nodes[2];

	event_open(&e);
	for (int i = 0; i < 2; i++) {
		move_to(other_cpu());
		ASSERT_EQ(0, getcpu(NULL, &nodes[i]));
		event_forget(&e);
		progress = 0;
		RUN(ENABLE(&e), SPIN(PERIOD), DISABLE(&e));
		ASSERT_EQ(1, event_collect(&e));
		ASSERT_TRUE(is_on_node(buffer_base(), nodes[i]));
		ASSERT_FALSE(is_on_node(buffer_base(), !nodes[i]));
	}
	ASSERT_NE(nodes[0], nodes[1]);
}

TEST_HARNESS_MAIN
