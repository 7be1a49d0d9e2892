// SPDX-License-Identifier: GPL-2.0
/*
 * The journal of one run: its plan, what the workload did, and what the client
 * saw apart from the records. It is a file that the guest's programs map.
 */
#ifndef JOURNAL_H
#define JOURNAL_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "plan.h"

enum { NAME_SIZE = 16, MAX_SNAPSHOT_COUNT = 256, DEFAULT_MAX_SAMPLE_RATE = 100000 };

/* The fields of a sample that other records have too */
#define SAMPLE_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
			  PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

enum client { RAW_CLIENT, PERF_CLIENT };

/* One execution of a loop, as the workload knows it */
struct execution {
	uint64_t branch_address, start_ns, end_ns;
	/* 0 if the loop has not been executed */
	uint32_t branch_count;
	/* Context switches and signals between start_ns and end_ns */
	uint32_t interruption_count;
	pid_t pid, tid;
	int cpu;
	/* Empty if the thread was renamed meanwhile */
	char comm[NAME_SIZE];
	/* The base name of the file that holds the loop */
	char file_name[NAME_SIZE];
};

/* The raw client reads the clock, then data_head of each ring, then each again. */
struct ring_snapshot {
	uint64_t time_ns;
	uint32_t heads[2][CPU_COUNT];
};

/* What the raw client knows of the event of one CPU */
struct event_summary {
	uint64_t id, count, lost_count, sideband_lost_count;
	char batching_status[32];
};

struct journal {
	struct plan plan;
	enum client client;
	bool batched;
	/* From struct perf_event_mmap_page, for PERF_CLOCK */
	uint64_t time_zero;
	uint32_t time_mult, time_shift;

	/* The model's tallies for the run, and a sysctl after it */
	uint64_t record_count, pmi_count;
	long max_sample_rate;

	bool workload_finished;
	struct execution executions[LOOP_COUNT];

	struct perf_event_attr attr;
	struct event_summary events[CPU_COUNT];
	uint32_t snapshot_count;
	struct ring_snapshot snapshots[MAX_SNAPSHOT_COUNT];
};

/* The path of a run's file, relative to the shared directory. The caller frees it. */
char *get_run_path(uint32_t seed, enum client client, bool batched, const char *suffix);
/* Map the journal at @path, which is created if it does not exist. */
struct journal *map_journal(const char *path);
void unmap_journal(struct journal *journal);
/* The present time in the clock of the run's event */
uint64_t read_event_clock(const struct journal *journal);

#endif
