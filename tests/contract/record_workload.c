// SPDX-License-Identifier: GPL-2.0
/*
 * record_workload SCENARIO: the workloads of perf_record.sh. Each runs on CPU 1,
 * and most leave records in the PEBS buffer when they make perf, on CPU 0, stop.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plan.h"
#include "scheduling.h"

constexpr long BRANCH_COUNT = 50000;

extern const char loop_table[];

static void run_loop(int loop_index, long branch_count)
{
	((void (*)(long))(loop_table + loop_index * LOOP_SIZE))(branch_count);
}

static void signal_perf(int signal_number)
{
	run_loop(1, BRANCH_COUNT);
	kill(getppid(), signal_number);
	stall_cpu(50000);
}

static void send_sigint(void)
{
	signal_perf(SIGINT);
}

static void send_sigterm(void)
{
	signal_perf(SIGTERM);
}

static void switch_output(void)
{
	signal_perf(SIGUSR2);
	run_loop(2, BRANCH_COUNT);
}

static void send_stop_command(void)
{
	int fd = open("/tmp/control", O_WRONLY);

	run_loop(1, BRANCH_COUNT);
	if (write(fd, "stop\n", 5) != 5)
		err(1, "/tmp/control");
	stall_cpu(50000);
}

/* perf stops when its child exits, though a grandchild still runs. */
static void exit_before_child(void)
{
	int fds[2];
	char byte;

	if (pipe(fds))
		err(1, "pipe");
	if (fork()) {
		pin_to_cpu(0);
		_exit(read(fds[0], &byte, 1) != 1);
	}
	usleep(1000);
	run_loop(1, BRANCH_COUNT);
	if (write(fds[1], "", 1) != 1)
		err(1, "write");
	stall_cpu(10000);
}

/* The samples of a second event, page-faults, make the file too large. */
static void cause_page_faults(void)
{
	constexpr size_t size = 1000 * 4096;
	volatile char *pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	run_loop(1, BRANCH_COUNT);
	for (size_t offset = 0; offset < size; offset += 4096)
		(void)pages[offset];
	stall_cpu(50000);
}

static void run_slowly(void)
{
	for (int i = 0; i < 50; i++) {
		run_loop(1, BRANCH_COUNT / 50);
		stall_cpu(1000);
	}
}

static void migrate_often(void)
{
	for (int i = 0; i < 1000; i++) {
		run_loop(1, BRANCH_COUNT / 1000);
		pin_to_cpu(1 + i % 2);
	}
}

static void overflow_ring(void)
{
	kill(getppid(), SIGSTOP);
	run_loop(1, 4 * BRANCH_COUNT);
	kill(getppid(), SIGCONT);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "sigint", send_sigint }, { "sigterm", send_sigterm }, { "switch", switch_output },
		{ "control", send_stop_command }, { "exit", exit_before_child }, { "faults", cause_page_faults },
		{ "slow", run_slowly }, { "migrate", migrate_often }, { "overflow", overflow_ring },
	};

	pin_to_cpu(1);
	for (size_t i = 0; argc == 2 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	errx(2, "usage: record_workload SCENARIO");
}
