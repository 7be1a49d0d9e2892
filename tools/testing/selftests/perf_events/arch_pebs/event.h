/* SPDX-License-Identifier: GPL-2.0 */
/* A perf event, its ring buffer and what came out of it. */
#ifndef ARCH_PEBS_EVENT_H
#define ARCH_PEBS_EVENT_H

#include "sample.h"
#include "workload.h"

/*
 * Conditional branches are the event of choice: neither interrupts nor system
 * calls add to them, so a workload knows the count exactly.
 */
#define CONDITIONALS	0x07c4
#define CALLS		0x30c4
#define BRANCHES	0x00c4
#define INSTRUCTIONS	0x00c0
#define CYCLES		0x003c
#define REF_CYCLES	0x0300
#define SLOTS		0x0400
#define LOADS		0x81d0
#define STORES		0x82d0

#define PERIOD		200
#define BASIC_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

/**
 * struct event - a perf event
 * @attr:	what to open
 * @pid:	the task to watch; the caller by default
 * @cpu:	the CPU to watch; any by default
 * @leader:	the leader of its group, if it is a sibling
 * @pages:	the size of its ring buffer; 0 for none
 * @overwrite:	map the ring buffer read-only
 * @fd:		the open event
 * @page:	the mapped ring buffer
 * @samples:	all samples that event_collect() has found, oldest first
 * @nr:		their number
 * @lost:	the sum of PERF_RECORD_LOST: the ring buffer was full
 * @dropped:	the sum of PERF_RECORD_LOST_SAMPLES: the driver lost records
 * @throttles:	the number of PERF_RECORD_THROTTLE
 * @unthrottles: the number of PERF_RECORD_UNTHROTTLE
 */
struct event {
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
	struct event *leader;
	size_t pages;
	bool overwrite;

	int fd;
	struct perf_event_mmap_page *page;

	struct sample *samples;
	size_t nr;
	__u64 lost, dropped, throttles, unthrottles;
};

extern __u32 default_wakeup_events;
/* Skip a test whose event was throttled, unless the test has set MAX_SAMPLE_RATE itself. */
extern bool skip_if_throttled;

/* User-mode events, disabled until a workload's START. Adjust, then open. */
struct event counting_event(__u64 config);
/* As precise as can be, with BASIC_FIELDS and, for check_progress(), AX. */
struct event precise_event(__u64 config, __u64 period);
/* The same at level 2, which does not need one of the few best counters. */
struct event modest_event(__u64 config, __u64 period);
struct event software_event(__u64 config);

/* Returns 0 or an errno. */
int event_try_open(struct event *e);
/* Whether @e could be opened, as 0 or an errno. It is left closed. */
int event_probe(struct event *e);
void event_open(struct event *e);
void event_close(struct event *e);
void event_ioctl(struct event *e, unsigned long request, unsigned long arg);
__u64 event_count(struct event *e);
/* The value of the "batching" line in fdinfo, or "" if there is none. */
const char *event_batching(struct event *e);

/* Empties the ring buffer into @e. Returns the number of samples so far. */
size_t event_collect(struct event *e);
/* Adds the records from offset @from to @to, without consuming them. */
void event_peek(struct event *e, __u64 from, __u64 to);
/* Frees the samples collected so far. */
void event_forget(struct event *e);

#define for_each_sample(s, e) \
	for (struct sample *s = (e)->samples; s < (e)->samples + (e)->nr; s++)

/* How many events late a sample of @e may be. */
__u64 event_skid(const struct event *e);
/* Whether the record of @s has skidded into the kernel, and so shows no registers. */
bool is_redacted(const struct event *e, const struct sample *s);

/*
 * Collects the samples of a CONDITIONALS event that has seen @total of them,
 * and checks that none is missing, doubled or misplaced: the workload's own
 * count, in AX, must advance by each sample's period.
 */
void check_progress(struct event *e, __u64 total);
/* Checks that @count, of @e, is @total, give or take the skid of its samples. */
void check_count(const struct event *e, __u64 count, __u64 total);

#endif /* ARCH_PEBS_EVENT_H */
