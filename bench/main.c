// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's side of "make bench".
 *
 *   bench --list	describe the rows
 *   bench ROW		measure one row on the running kernel
 *   bench --compute	be the program that perf records
 *
 * HISTOGRAM=row leaves the row's profile in the model, and HISTOGRAM=bare that of
 * the work without events, which a net row subtracts.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define ARCH_SHSTK_ENABLE	0x5001
#define ARCH_SHSTK_SHSTK	1

static void run(const struct row *row, unsigned int steps, struct session *session,
		struct yield *yield)
{
	session_ioctl(session, PERF_EVENT_IOC_ENABLE);
	while (steps--) {
		(row->work ?: compute)(row);
		session_read(session, yield);
	}
	session_ioctl(session, PERF_EVENT_IOC_DISABLE);
	session_read(session, yield);
}

/* A kernel tells of lost samples only in front of the next record that fits. */
static void collect_lost(const struct row *row, struct session *session, struct yield *yield)
{
	struct yield after = {};

	run(row, 1, session, &after);
	yield->lost += after.lost;
}

static struct cost measure(const struct row *row, bool bare, struct yield *yield)
{
	bool events = !bare && row->attr.sample_period && row->work != open_and_close;
	const char *histogram = getenv("HISTOGRAM") ?: "";
	struct session session = {};
	struct yield warm_up = {};
	struct cost cost;

	if (events) {
		session_open(&session, row);
		session_touch(&session);
	}
	run(row, row->steps / 4, &session, &warm_up);
	if (events)
		collect_lost(row, &session, &warm_up);

	cost_start(!strcmp(histogram, bare ? "bare" : "row"));
	run(row, row->steps, &session, yield);
	cost = cost_stop();

	if (events)
		collect_lost(row, &session, yield);
	if (row->perf_options)
		read_perf_data(yield);

	return cost;
}

static void report(const struct row *row)
{
	struct yield yield = {};
	struct cost cost, bare = {};
	double units;

	work_prepare(row);
	/* The kernel patches its perf hooks out a second after the last event has gone. */
	sleep(2);

	if (row->net)
		bare = measure(row, true, &yield);
	cost = measure(row, false, &yield);

	units = row->unit ? row->steps : yield.samples;
	if (!units)
		errx(1, "%s: no samples", row->name);
	printf("%s\t%.1f\t%.4f\t%.3f\t%lu\t%.0f\t%.1f\n", row->name,
	       (cost.instructions - bare.instructions) / units,
	       (cost.interrupts - bare.interrupts) / units, (cost.msrs - bare.msrs) / units,
	       yield.lost, units, yield.bytes / units);
	fflush(stdout);
}

/* A shadow stack starts empty, so the function that turns it on can never return. */
static __always_inline void enable_shadow_stack(void)
{
	long ret = SYS_arch_prctl;

	asm volatile("syscall" : "+a" (ret) : "D" (ARCH_SHSTK_ENABLE), "S" (ARCH_SHSTK_SHSTK)
		     : "rcx", "r11", "memory");
	if (ret)
		errx(1, "no shadow stack: %s", strerror(-ret));
}

int main(int argc, char **argv)
{
	/* A stack dump stops at the top of memory, which is near without randomization. */
	char stack[8192];
	const struct row *row;

	asm volatile("" : : "r" (stack));
	if (argc != 2)
		errx(2, "usage: bench --list|--compute|ROW");

	if (!strcmp(argv[1], "--list")) {
		for (row = rows; row->name; row++)
			printf("%s\t%s\t%g\t%s\t%s%s\n", row->name, row->table, row->floor,
			       row->unit ?: "sample", row->title, row->net ? " (net)" : "");
		return 0;
	}

	if (!strcmp(argv[1], "--compute")) {
		for (int step = 0; step < 4000; step++)
			compute(&(struct row) {});
		return 0;
	}

	for (row = rows; strcmp(row->name, argv[1]);)
		if (!(++row)->name)
			errx(2, "there is no row %s", argv[1]);

	if (row->shadow_stack)
		enable_shadow_stack();
	report(row);
	_exit(0);
}
