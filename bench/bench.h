/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define MAX_EVENTS		4
#define PERF_DATA		"/tmp/bench.data"

/* What came out of the ring buffers. */
struct yield {
	uint64_t samples;
	uint64_t bytes;
	uint64_t lost;
};

/* What the kernel did, as the emulator counts it. */
struct cost {
	int64_t instructions;
	int64_t interrupts;
	int64_t msrs;
};

void cost_start(bool histogram);
struct cost cost_stop(void);

struct row;

/* Does one step of a row's work. */
typedef void work_fn(const struct row *row);

/* One line of the table. A member left at zero takes the default in brackets. */
struct row {
	const char *name;
	const char *title;
	const char *table;		/* "modes", "stock", "other" or "chain" */
	double floor;			/* the least ratio that is promised */
	const char *unit;		/* what a step is, to report per step [per sample] */

	work_fn *work;			/* [compute] */
	unsigned int steps;
	unsigned int depth;		/* stack frames below the work */
	bool shadow_stack;
	bool net;			/* subtract the same work without the events */

	struct perf_event_attr attr;	/* of the first event; none without a period */
	uint64_t others[MAX_EVENTS - 1];/* the other events: they differ in config only */
	bool system_wide;
	bool count_kernel;
	unsigned int pages;		/* of the ring [128, as perf record] */
	const char *perf_options;	/* record with perf instead */
};

extern const struct row rows[];

/* A row's events, which share one ring. */
struct session {
	int fds[MAX_EVENTS];
	unsigned int nr;
	struct perf_event_mmap_page *page;
};

void session_open(struct session *session, const struct row *row);
void session_ioctl(struct session *session, unsigned long request);
void session_touch(struct session *session);
void session_read(struct session *session, struct yield *yield);
void session_close(struct session *session);
void read_perf_data(struct yield *yield);

work_fn compute, ping_pong, housekeeping, open_and_close, perf_record;
void work_prepare(const struct row *row);

#endif
