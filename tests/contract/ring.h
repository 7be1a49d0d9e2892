// SPDX-License-Identifier: GPL-2.0
/* The records that the raw client has saved. */
#ifndef RING_H
#define RING_H

#include "check.h"
#include "sample.h"

struct record {
	const struct perf_event_header *header;
	int cpu;
	/* The position of the record's end in its ring */
	uint64_t end_offset;
	/* 0 without PERF_SAMPLE_TIME */
	uint64_t time_ns;
	/* For a PERF_RECORD_SAMPLE */
	struct sample sample;
};

struct record_list {
	struct record *records;
	size_t count;
};

#define for_each_record(item, list) \
	for (const struct record *item = (list)->records; item < (list)->records + (list)->count; item++)

/* The PID and TID that open the body of a PERF_RECORD_MMAP2 or PERF_RECORD_COMM */
static inline const pid_t *get_task_ids(const struct record *record)
{
	return (const pid_t *)(record->header + 1);
}

/* For these two, @list holds one ring after the other. */
void check_ring_order(const struct journal *journal, const struct record_list *list);
void check_sample_fields(const struct recording *recording, const struct record_list *list);
/* Name the task and the file of @sample from the side-band records before it in @list, sorted by time. */
void resolve_sample(const struct record_list *list, const struct record *sample,
		    struct observation *observation);

#endif
