// SPDX-License-Identifier: GPL-2.0
/* The fields of a sample that perf script does not show. Each must be that of the record's moment. */
#include "ring.h"

/* An unbatched sample may have the times of its interrupt, which is up to 500 instructions late. */
constexpr int64_t TIME_TOLERANCE_NS = 400;
constexpr uint64_t LOOP_INSTRUCTION_COUNT = 2;

static void check_single_sample(const struct journal *journal, const struct record *record,
				const struct execution *execution)
{
	const struct sample *sample = &record->sample;
	uint64_t id = journal->events[record->cpu].id, fields = journal->plan.sample_type;
	int index = execution - journal->executions;

	EXPECT(sample->header->misc == (PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP),
	       "loop %d: misc %#x", index, sample->header->misc);
	EXPECT(record->cpu == execution->cpu, "loop %d: in the ring of CPU %d", index, record->cpu);
	if (fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
		EXPECT(sample->id == id, "loop %d: ID %llu, expected %lu", index, sample->id, id);
	if ((fields & PERF_SAMPLE_STREAM_ID) && journal->plan.cpu_wide)
		EXPECT(sample->stream_id == id, "loop %d: stream ID %llu, expected %lu", index,
		       sample->stream_id, id);
	if ((fields & PERF_SAMPLE_READ) && (journal->plan.read_format & PERF_FORMAT_ID))
		EXPECT(sample->read.ids[0] == id, "loop %d: read ID %llu, expected %lu", index,
		       sample->read.ids[0], id);
	if ((fields & PERF_SAMPLE_REGS_INTR) && (fields & PERF_SAMPLE_REGS_USER))
		EXPECT(INTR(sample, DI) == USER(sample, DI), "loop %d: DI is %llu, but %llu in the user registers",
		       index, INTR(sample, DI), USER(sample, DI));
}

/* The number of branches that the loop has yet to execute */
static int64_t get_remaining_count(const struct sample *sample)
{
	return sample->intr.abi ? INTR(sample, DI) : USER(sample, DI);
}

/* @previous and @sample are consecutive in a loop that nothing interrupted. */
static void check_sample_distance(const struct plan *plan, int index, const struct sample *previous,
				  const struct sample *sample)
{
	int64_t period = plan->sample_type & PERF_SAMPLE_PERIOD ? sample->period : plan->period;
	int64_t skid = get_max_skid(plan), distance;

	if (plan->sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER)) {
		distance = get_remaining_count(previous) - get_remaining_count(sample);
		EXPECT(llabs(distance - period) <= skid, "loop %d: DI fell by %ld, expected %ld", index,
		       distance, period);
	}

	if (plan->sample_type & PERF_SAMPLE_BRANCH_STACK)
		EXPECT(sample->nr_branches && sample->branches[0].from == sample->ip &&
		       sample->branches[0].to == sample->ip - LOOP_BRANCH_OFFSET,
		       "loop %d: the newest of %llu branches is not the loop's", index, sample->nr_branches);

	if (!(plan->sample_type & PERF_SAMPLE_READ))
		return;
	distance = sample->read.counts[0] - previous->read.counts[0];
	EXPECT(llabs(distance - period) <= skid, "loop %d: the count rose by %ld, expected %ld", index,
	       distance, period);

	if (!(plan->read_format & PERF_FORMAT_GROUP))
		return;
	distance = sample->read.counts[sample->read.stride] - previous->read.counts[sample->read.stride];
	EXPECT(llabs(distance - period * (int64_t)LOOP_INSTRUCTION_COUNT) <= skid * LOOP_INSTRUCTION_COUNT,
	       "loop %d: the sibling counted %ld instructions in a period of %ld", index, distance, period);
}

/* The event ran all the time from @first to @sample. */
static void check_read_times(const struct plan *plan, int index, const struct sample *first,
			     const struct sample *sample)
{
	int64_t elapsed_ns = sample->time - first->time;
	int64_t enabled_ns = sample->read.time_enabled - first->read.time_enabled;
	int64_t running_ns = sample->read.time_running - first->read.time_running;

	if (!(plan->sample_type & PERF_SAMPLE_READ) || !(plan->sample_type & PERF_SAMPLE_TIME))
		return;
	if (plan->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		EXPECT(llabs(enabled_ns - elapsed_ns) <= TIME_TOLERANCE_NS,
		       "loop %d: time_enabled rose by %ld in %ld ns", index, enabled_ns, elapsed_ns);
	if (plan->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		EXPECT(llabs(running_ns - elapsed_ns) <= TIME_TOLERANCE_NS,
		       "loop %d: time_running rose by %ld in %ld ns", index, running_ns, elapsed_ns);
}

void check_sample_fields(const struct recording *recording, const struct record_list *list)
{
	const struct journal *journal = recording->journal;
	const struct sample *first_samples[LOOP_COUNT] = {};
	const struct record *previous = nullptr;

	for_each_record(record, list) {
		const struct execution *execution = find_execution(journal, record->sample.ip);

		if (execution) {
			int index = execution - journal->executions;

			check_single_sample(journal, record, execution);
			first_samples[index] = first_samples[index] ?: &record->sample;
			if (!execution->interruption_count)
				check_read_times(&journal->plan, index, first_samples[index], &record->sample);
			/* A record of a loss or of throttling between two samples explains a gap. */
			if (!execution->interruption_count && !journal->plan.includes_kernel && previous &&
			    previous->sample.ip == record->sample.ip)
				check_sample_distance(&journal->plan, index, &previous->sample, &record->sample);
		}
		previous = record;
	}
}
