// SPDX-License-Identifier: GPL-2.0
/* The samples of a run of the raw client, and its counts. */
#include <err.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "ring.h"

/* An upper limit for the conditional branches of the workload outside its loops */
constexpr uint64_t MAX_OTHER_BRANCH_COUNT = 150000;

static char *read_ring_file(const struct journal *journal, int cpu, size_t *size)
{
	char *path = get_run_path(journal->plan.seed, RAW_CLIENT, journal->batched, cpu ? "ring1" : "ring0");
	FILE *file = fopen(path, "r");
	struct stat status;
	char *data;

	if (!file || fstat(fileno(file), &status) || !(data = malloc(status.st_size + 1)))
		err(2, "%s", path);
	*size = fread(data, 1, status.st_size, file);
	fclose(file);
	free(path);
	return data;
}

/* The time in the struct sample_id at the end of a record that is not a sample */
static uint64_t parse_sideband_time(const struct perf_event_header *header, uint64_t sample_type)
{
	const uint64_t *end = (const uint64_t *)header + header->size / sizeof(uint64_t);

	if (!(sample_type & PERF_SAMPLE_TIME))
		return 0;
	return end[-__builtin_popcountll(sample_type & SAMPLE_ID_FIELDS & ~PERF_SAMPLE_TID)];
}

static void parse_ring(struct record_list *list, const struct journal *journal, int cpu, const char *data,
		       size_t size)
{
	for (size_t offset = 0; offset < size;) {
		const struct perf_event_header *header = (const void *)(data + offset);
		struct record *record = &list->records[list->count++];

		CHECK(header->size >= sizeof(*header) && header->size <= size - offset, "a record of %u bytes", header->size);
		offset += header->size;
		*record = (struct record) { .header = header, .cpu = cpu, .end_offset = offset };
		if (header->type == PERF_RECORD_SAMPLE) {
			sample_parse(&record->sample, &journal->attr, header);
			record->time_ns = record->sample.time;
		} else {
			record->time_ns = parse_sideband_time(header, journal->plan.sample_type);
		}
	}
}

/* Return the sum of PERF_RECORD_LOST. */
static uint64_t count_losses(struct recording *recording, const struct record_list *list)
{
	uint64_t reported_count = 0;

	for_each_record(record, list) {
		const uint64_t *body = (const uint64_t *)(record->header + 1);

		if (record->header->type == PERF_RECORD_LOST)
			reported_count += body[1];
		if (record->header->type == PERF_RECORD_LOST_SAMPLES)
			recording->driver_lost_count += body[0];
		recording->throttled |= record->header->type == PERF_RECORD_THROTTLE;
	}
	return reported_count;
}

/* Return whether side-band records were lost. */
static bool check_reported_losses(struct recording *recording, const struct record_list *list)
{
	const struct journal *journal = recording->journal;
	uint64_t reported_count = count_losses(recording, list), lost_count = 0, sideband_lost_count = 0;

	for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
		lost_count += journal->events[cpu].lost_count;
		sideband_lost_count += journal->events[cpu].sideband_lost_count;
	}
	if (!(journal->plan.read_format & PERF_FORMAT_LOST)) {
		recording->ring_lost_count = reported_count;
		return reported_count;
	}

	/* A loss is reported only when the next record fits. */
	EXPECT(reported_count + recording->driver_lost_count <= lost_count + sideband_lost_count,
	       "the rings report %lu + %lu lost records, PERF_FORMAT_LOST only %lu + %lu", reported_count,
	       recording->driver_lost_count, lost_count, sideband_lost_count);
	recording->ring_lost_count = lost_count - MIN(lost_count, recording->driver_lost_count);
	return sideband_lost_count;
}

/* The count must match the workload's branches, and the samples and losses the count. */
static void check_event_count(const struct recording *recording)
{
	const struct journal *journal = recording->journal;
	const struct plan *plan = &journal->plan;
	int64_t total = recording->observation_count + recording->ring_lost_count + recording->driver_lost_count;
	int64_t count = 0, branch_count = 0, period_sum = 0, skid = get_max_skid(plan);
	/* Each thread and child has an event on each CPU, which ends within a period. */
	int64_t event_count = CPU_COUNT * (plan->cpu_wide ? 1 : THREAD_COUNT * plan->phase_count);

	for (int cpu = 0; cpu < CPU_COUNT; cpu++)
		count += journal->events[cpu].count;
	for (size_t i = 0; i < recording->observation_count; i++)
		period_sum += recording->observations[i].period;
	for (int i = 0; i < LOOP_COUNT; i++)
		branch_count += journal->executions[i].branch_count;
	for (int i = 0; i < plan->phase_count && !plan->cpu_wide; i++)
		for (int thread = 0; thread < THREAD_COUNT; thread++)
			for (int j = 0; j < plan->phases[i].operation_counts[thread]; j++)
				event_count += CPU_COUNT * (plan->phases[i].operations[thread][j].type == RUN_IN_CHILD);

	if (recording->throttled)
		return;
	EXPECT(count >= branch_count - skid * total &&
	       (plan->includes_kernel || count <= branch_count + MAX_OTHER_BRANCH_COUNT),
	       "count %ld, for %ld branches in loops", count, branch_count);
	EXPECT(period_sum <= count + skid * total, "the periods add up to %ld, the count is %ld", period_sum, count);
	if (!plan->frequency)
		EXPECT(total <= count / plan->period + event_count &&
		       total >= count / (int64_t)(plan->period + skid + get_min_initial_period(plan)) - event_count,
		       "%zu samples and %lu + %lu lost, for a count of %ld", recording->observation_count,
		       recording->ring_lost_count, recording->driver_lost_count, count);
}

static int compare_times(const void *left_pointer, const void *right_pointer)
{
	const struct record *left = left_pointer, *right = right_pointer;

	if (left->time_ns != right->time_ns)
		return left->time_ns < right->time_ns ? -1 : 1;
	return (left->end_offset > right->end_offset) - (left->end_offset < right->end_offset);
}

static void observe_samples(struct recording *recording, struct record_list *list, bool resolve_names)
{
	qsort(list->records, list->count, sizeof(*list->records), compare_times);

	for_each_record(record, list) {
		const struct sample *sample = &record->sample;
		struct observation *observation;

		if (record->header->type != PERF_RECORD_SAMPLE)
			continue;
		observation = add_observation(recording);
		*observation = (struct observation) {
			.ip = sample->ip, .time_ns = sample->time, .period = sample->period,
			.pid = sample->pid, .tid = sample->tid, .cpu = sample->cpu,
		};
		if (resolve_names)
			resolve_sample(list, record, observation);
	}
}

void read_raw_recording(struct recording *recording)
{
	const struct journal *journal = recording->journal;
	const char *expected_status = journal->batched ? "yes" : "no sysctl";
	uint64_t fields = recording->fields = journal->plan.sample_type;
	struct record_list list = {};
	size_t sizes[CPU_COUNT];
	char *rings[CPU_COUNT];
	bool sideband_lost;

	for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
		EXPECT(!strcmp(journal->events[cpu].batching_status, expected_status),
		       "fdinfo says \"%s\", expected \"%s\"", journal->events[cpu].batching_status, expected_status);
		rings[cpu] = read_ring_file(journal, cpu, &sizes[cpu]);
	}

	list.records = calloc((sizes[0] + sizes[1]) / sizeof(struct perf_event_header) + 1, sizeof(struct record));
	CHECK(list.records, "%m");
	for (int cpu = 0; cpu < CPU_COUNT; cpu++)
		parse_ring(&list, journal, cpu, rings[cpu], sizes[cpu]);

	sideband_lost = check_reported_losses(recording, &list);
	check_ring_order(journal, &list);
	check_sample_fields(recording, &list);
	observe_samples(recording, &list, !sideband_lost && (fields & PERF_SAMPLE_TID) && (fields & PERF_SAMPLE_TIME));
	check_event_count(recording);

	free(list.records);
	for (int cpu = 0; cpu < CPU_COUNT; cpu++)
		free(rings[cpu]);
}
