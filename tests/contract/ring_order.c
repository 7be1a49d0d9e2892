// SPDX-License-Identifier: GPL-2.0
/* When a sample arrives: before the side-band records that follow it in time, and within 20 ms. */
#include "ring.h"

constexpr uint64_t MAX_DELAY_NS = 20000000;
/*
 * Between the kernel's drain and the time stamp of its side-band record, the
 * kernel itself and the other CPU go on taking samples.
 */
constexpr uint64_t DRAIN_TO_RECORD_NS = 50000;

static bool is_sample(const struct record *record)
{
	return record->header->type == PERF_RECORD_SAMPLE;
}

static bool is_sideband(const struct record *record)
{
	switch (record->header->type) {
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return true;
	default:
		return false;
	}
}

static void check_delay(const struct journal *journal, const struct record *sample)
{
	uint64_t delay_ns = 0;

	for (uint32_t i = 0; i < journal->snapshot_count; i++) {
		const struct ring_snapshot *snapshot = &journal->snapshots[i];

		if (snapshot->heads[0][sample->cpu] < sample->end_offset && snapshot->time_ns > sample->time_ns)
			delay_ns = snapshot->time_ns - sample->time_ns;
	}
	EXPECT(delay_ns <= MAX_DELAY_NS, "the sample of time %lu on CPU %d has not arrived after %lu ns",
	       sample->time_ns, sample->cpu, delay_ns);
}

static void check_order_in_ring(const struct record *sample, const struct record *sideband)
{
	uint64_t tolerance_ns = is_kernel_address(sample->sample.ip) ? DRAIN_TO_RECORD_NS : 0;

	EXPECT(sample->end_offset < sideband->end_offset || sample->time_ns + tolerance_ns >= sideband->time_ns,
	       "CPU %d: the sample of time %lu follows a record of type %u and time %lu", sample->cpu,
	       sample->time_ns, sideband->header->type, sideband->time_ns);
}

static bool changes_meaning(const struct record *sideband, const struct sample *sample)
{
	return (sideband->header->type == PERF_RECORD_MMAP2 && get_task_ids(sideband)[0] == sample->pid) ||
	       (sideband->header->type == PERF_RECORD_COMM && get_task_ids(sideband)[1] == sample->tid);
}

/* A reader that has seen @sideband must find @sample when it next looks at the other ring. */
static void check_order_across_rings(const struct journal *journal, const struct record *sample,
				     const struct record *sideband)
{
	if (sample->time_ns + DRAIN_TO_RECORD_NS >= sideband->time_ns ||
	    !changes_meaning(sideband, &sample->sample))
		return;

	for (uint32_t i = 0; i < journal->snapshot_count; i++) {
		const struct ring_snapshot *snapshot = &journal->snapshots[i];

		if (snapshot->heads[0][sideband->cpu] < sideband->end_offset)
			continue;
		EXPECT(snapshot->heads[1][sample->cpu] >= sample->end_offset,
		       "the sample of time %lu on CPU %d arrives after a record of type %u and time %lu on CPU %d",
		       sample->time_ns, sample->cpu, sideband->header->type, sideband->time_ns, sideband->cpu);
		return;
	}
}

/* This needs no PERF_SAMPLE_TIME: the workload knows when each loop ran. */
static void check_execution_order(const struct journal *journal, const struct record_list *list)
{
	const struct execution *latest[CPU_COUNT] = {};

	for_each_record(record, list) {
		const struct execution *execution = find_execution(journal, record->sample.ip);
		const struct execution *previous = latest[record->cpu];

		if (!execution)
			continue;
		if (previous)
			EXPECT(execution->end_ns > previous->start_ns,
			       "CPU %d: a sample of loop %td follows one of the later loop %td", record->cpu,
			       execution - journal->executions, previous - journal->executions);
		latest[record->cpu] = execution;
	}
}

void check_ring_order(const struct journal *journal, const struct record_list *list)
{
	check_execution_order(journal, list);
	if (!(journal->plan.sample_type & PERF_SAMPLE_TIME))
		return;

	for_each_record(record, list) {
		if (is_sample(record))
			check_delay(journal, record);
		if (!is_sideband(record))
			continue;

		for_each_record(sample, list) {
			if (is_sample(sample) && sample->cpu == record->cpu)
				check_order_in_ring(sample, record);
			else if (is_sample(sample))
				check_order_across_rings(journal, sample, record);
		}
	}
}
