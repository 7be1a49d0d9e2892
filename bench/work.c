// SPDX-License-Identifier: GPL-2.0
/* The work that is profiled, one step at a time. */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define own_frame	__attribute__((noipa))

static uint64_t state = 1, table[512];
static int ping[2], pong[2];

static own_frame uint64_t mix(uint64_t x)
{
	x ^= x << 13;
	x ^= x >> 7;
	return x ^ x << 17;
}

/* Calls, loads, stores and branches that follow no pattern: some 18 instructions a round. */
static own_frame void churn(unsigned int rounds, unsigned int depth)
{
	if (depth) {
		churn(rounds, depth - 1);
		/* Not a tail call. */
		asm volatile("");
		return;
	}

	while (rounds--) {
		state = mix(state);
		if (state & 0x100)
			table[state % ARRAY_SIZE(table)] += state;
	}
}

void compute(const struct row *row)
{
	churn(1000, row->depth);
}

static void pass(int to, int from)
{
	char token = 0;

	if (write(to, &token, 1) != 1 || read(from, &token, 1) != 1)
		err(1, "pipe");
}

/* Two context switches, and some 1,500 instructions in each task. */
void ping_pong(const struct row *row)
{
	churn(80, row->depth);
	pass(ping[1], pong[0]);
}

void work_prepare(const struct row *row)
{
	char token;

	/* The fair class's work varies with its history, by more than perf's does. */
	if ((row->work == ping_pong || row->work == housekeeping) &&
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }))
		err(1, "sched_setscheduler");
	if (row->work != ping_pong)
		return;
	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	if (fork())
		return;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close(ping[1]);
	while (read(ping[0], &token, 1) == 1) {
		churn(80, row->depth);
		if (write(pong[1], &token, 1) != 1)
			break;
	}
	_exit(0);
}

/* What perf has hooks in: ticks, mmap, faults, renaming, fork, exec, exit and switches. */
void housekeeping(const struct row *row)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int status;

	if (page == MAP_FAILED)
		err(1, "mmap");
	*page = 1;
	munmap(page, 1);
	prctl(PR_SET_NAME, "bench");
	compute(row);

	if (!fork()) {
		execl("/bin/true", "true", NULL);
		err(1, "/bin/true");
	}
	if (wait(&status) < 0 || status)
		errx(1, "the child failed");
}

void open_and_close(const struct row *row)
{
	struct session session;

	session_open(&session, row);
	session_ioctl(&session, PERF_EVENT_IOC_ENABLE);
	session_close(&session);
}

void perf_record(const struct row *row)
{
	char command[256];

	snprintf(command, sizeof(command), "perf record -q -o %s %s -- ./bench --compute",
		 PERF_DATA, row->perf_options);
	if (system(command))
		errx(1, "%s failed", command);
}
