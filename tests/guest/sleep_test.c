// SPDX-License-Identifier: GPL-2.0
/* Sampling goes on across suspend and hibernation. */
#include "harness.h"
#include "model.h"

static void sleep_while_sampling(const char *how, bool cpu_wide)
{
	struct event e = modest_event(CONDITIONALS, PERIOD), sibling = counting_event(CONDITIONALS);
	int state = open("/sys/power/state", O_WRONLY), hits = 0;
	struct step steps[] = {
		START, SPIN(5 * PERIOD + PERIOD / 2), SYSCALL(write, state, how, strlen(how)),
		SPIN(10 * PERIOD), STOP, END
	};

	e.pid = cpu_wide ? -1 : 0;
	e.cpu = machine.cpu;
	e.attr.sample_type |= PERF_SAMPLE_READ;
	e.attr.read_format = PERF_FORMAT_GROUP;
	sibling.pid = e.pid;
	sibling.cpu = e.cpu;
	sibling.leader = &e;
	event_open(&e);
	event_open(&sibling);
	run_steps(steps);
	CHECK(steps[2].ret > 0, "%s gave %ld", how, steps[2].ret);

	/* Other tasks run a little as they freeze and thaw. */
	event_collect(&e);
	for_each_sample(s, &e) {
		__u64 due = (s - e.samples + 1) * PERIOD;

		CHECK(s->values[0] == due && s->values[1] == due, "values %llu and %llu, not %llu",
		      s->values[0], s->values[1], due);
		hits += s->ip == (__u64)spin_branch;
	}
	CHECK(hits == 15 && !e.dropped, "%d samples, %llu dropped", hits, e.dropped);
}

/* The emulated machine wakes at once, and its PMU has lost every register. */
TEST_F_TIMEOUT(mode, suspend_with_a_task_event, 600)
{
	put("/sys/power/mem_sleep", "deep");
	sleep_while_sampling("mem", false);
}

TEST_F_TIMEOUT(mode, suspend_with_a_cpu_event, 600)
{
	put("/sys/power/mem_sleep", "deep");
	sleep_while_sampling("mem", true);
}

/* The kernel writes the image, runs on, and then replaces itself with it. */
TEST_F_TIMEOUT(pebs, hibernate, 600)
{
	put("/sys/power/disk", "test_resume");
	sleep_while_sampling("disk", true);
}

TEST_HARNESS_MAIN
