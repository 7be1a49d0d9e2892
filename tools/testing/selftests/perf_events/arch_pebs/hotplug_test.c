// SPDX-License-Identifier: GPL-2.0
/* CPUs that go offline and come back. */
#include <fcntl.h>

#include "harness.h"

/* Moves to a CPU that can go offline, and returns it. */
static int move_to_victim(void)
{
	int other = other_cpu();

	move_to(machine.cpu ?: other);
	need_pebs();
	cpu_set_online(machine.cpu, true);
	return machine.cpu;
}

TEST_F(mode, task_event_survives)
{
	int victim = move_to_victim();
	struct event e = precise_event(CONDITIONALS, PERIOD);

	event_open(&e);
	for (int i = 0; i <= rounds(1); i++) {
		if (i) {
			cpu_set_online(victim, false);
			cpu_set_online(victim, true);
			move_to(victim);
		}
		RUN(START, SPIN(5 * PERIOD + 7), STOP);
		check_progress(&e, progress);
	}
}

TEST_F(pebs, opened_while_offline)
{
	int victim = move_to_victim();
	struct event e = precise_event(CONDITIONALS, PERIOD);
	struct event counting = counting_event(CONDITIONALS);

	cpu_set_online(victim, false);
	if (event_probe(&counting))
		skip("no other CPU is of this type");
	event_open(&e);
	cpu_set_online(victim, true);
	move_to(victim);
	RUN(START, SPIN(5 * PERIOD + PERIOD / 2), STOP);

	check_progress(&e, progress);
}

/* The task takes its own CPU down, with the event running and records waiting. */
TEST_F_TIMEOUT(pebs, offline_with_records_waiting, 600)
{
	int victim = move_to_victim(), online;
	char path[64];

	/* Once through the library, which checks that this may be done and undoes it. */
	cpu_set_online(victim, false);
	cpu_set_online(victim, true);
	move_to(victim);

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", victim);
	online = open(path, O_WRONLY);
	ASSERT_GE(online, 0);

	for (int i = 0; i < rounds(2); i++) {
		struct event e = precise_event(CONDITIONALS, PERIOD);
		int hits = 0;

		e.pid = -1;
		e.cpu = victim;
		event_open(&e);
		RUN(START, SPIN(5 * PERIOD + PERIOD / 2), SYSCALL(write, online, "0", 1));
		ASSERT_NE(victim, sched_getcpu());

		event_collect(&e);
		for_each_sample(s, &e)
			hits += s->ip == (__u64)spin_branch && s->pid == getpid();
		ASSERT_EQ(5, hits);

		/* The event may go before its CPU is back, or after. */
		if (i % 2)
			cpu_set_online(victim, true);
		event_close(&e);
		cpu_set_online(victim, true);
		move_to(victim);
	}
}

TEST_HARNESS_MAIN
