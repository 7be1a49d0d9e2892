// SPDX-License-Identifier: GPL-2.0
/*
 * check_seeds FIRST LAST PERF_SCRIPT_COMMAND: check the four runs of each seed
 * against what the workload knows, and print one TAP result for the seed. Batched
 * and unbatched runs meet the same expectations.
 */
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

/* Rounding in the conversions from the TSC */
constexpr uint64_t CLOCK_TOLERANCE_NS = 20;
constexpr int MAX_REPORTS_PER_RUN = 4;

static FILE *report_file;
static const struct journal *current_journal;
static int run_violation_count;

/* Sums over all runs, by whether they were batched */
static struct {
	uint64_t sample_count, record_count, pmi_count, lost_count;
} totals[2];

void report_violation(const char *format, ...)
{
	va_list arguments;

	if (run_violation_count++ >= MAX_REPORTS_PER_RUN)
		return;

	fprintf(report_file, "# %s, %s: ", current_journal->client == RAW_CLIENT ? "raw" : "perf",
		current_journal->batched ? "batched" : "unbatched");
	va_start(arguments, format);
	vfprintf(report_file, format, arguments);
	va_end(arguments);
	fputc('\n', report_file);
}

uint64_t get_max_skid(const struct plan *plan)
{
	return plan->precise_level == 3 ? 0 : 3;
}

uint64_t get_min_initial_period(const struct plan *plan)
{
	return plan->precise_level == 3 ? 128 : 0;
}

const struct execution *find_execution(const struct journal *journal, uint64_t ip)
{
	const struct execution *execution = &journal->executions[ip / LOOP_SIZE % LOOP_COUNT];

	return execution->branch_count && execution->branch_address / LOOP_SIZE == ip / LOOP_SIZE ?
		       execution : nullptr;
}

struct observation *add_observation(struct recording *recording)
{
	size_t count = recording->observation_count++;

	/* The array doubles whenever it is full. */
	if (!(count & (count - 1)))
		recording->observations = reallocarray(recording->observations, 2 * count + 1,
						       sizeof(struct observation));
	if (!recording->observations)
		err(2, "reallocarray");
	return memset(&recording->observations[count], 0, sizeof(struct observation));
}

static void check_attribution(const struct recording *recording, const struct observation *sample,
			      const struct execution *execution)
{
	int index = execution - recording->journal->executions;
	char symbol[sizeof(sample->symbol)];

	EXPECT(sample->ip == execution->branch_address, "loop %d: IP %#lx, expected %#lx", index, sample->ip,
	       execution->branch_address);
	if (recording->fields & PERF_SAMPLE_TID)
		EXPECT(sample->pid == execution->pid && sample->tid == execution->tid,
		       "loop %d: task %d/%d, expected %d/%d", index, sample->pid, sample->tid, execution->pid,
		       execution->tid);
	if (recording->fields & PERF_SAMPLE_CPU)
		EXPECT(sample->cpu == execution->cpu, "loop %d: CPU %d, expected %d", index, sample->cpu,
		       execution->cpu);
	if (recording->fields & PERF_SAMPLE_TIME)
		EXPECT(sample->time_ns + CLOCK_TOLERANCE_NS >= execution->start_ns &&
		       sample->time_ns <= execution->end_ns + CLOCK_TOLERANCE_NS,
		       "loop %d: time %lu, expected %lu to %lu", index, sample->time_ns, execution->start_ns,
		       execution->end_ns);

	if (sample->comm[0] && execution->comm[0])
		EXPECT(!strcmp(sample->comm, execution->comm), "loop %d: comm %s, expected %s", index,
		       sample->comm, execution->comm);
	if (sample->file_name[0])
		EXPECT(!strcmp(sample->file_name, execution->file_name), "loop %d: file %s, expected %s",
		       index, sample->file_name, execution->file_name);

	snprintf(symbol, sizeof(symbol), "%.*s_loop_%d", (int)strcspn(execution->file_name, "."),
		 execution->file_name, index);
	if (sample->symbol[0])
		EXPECT(!strcmp(sample->symbol, symbol), "loop %d: symbol %s, expected %s", index,
		       sample->symbol, symbol);
}

/* With a fixed period, the number of samples in a loop follows from its length. */
static void check_sample_count(const struct recording *recording, const struct execution *execution,
			       int64_t sample_count)
{
	const struct plan *plan = &recording->journal->plan;
	int64_t skid = get_max_skid(plan), branch_count = execution->branch_count;
	/* After an interruption, the counter can be anywhere in its period. */
	int64_t shift_count = execution->interruption_count;
	int64_t min_count = (branch_count - get_min_initial_period(plan)) / (plan->period + skid);
	int64_t max_count = (branch_count + skid) / plan->period + 1;

	/* The branches of interrupt handlers count too, and the workload does not know those. */
	if (plan->includes_kernel) {
		min_count -= min_count / 4;
		shift_count += 2;
	}
	min_count -= shift_count + recording->ring_lost_count + recording->driver_lost_count;
	max_count += shift_count;

	EXPECT(min_count <= sample_count && sample_count <= max_count,
	       "loop %td: %ld samples of %ld branches, expected %ld to %ld",
	       execution - recording->journal->executions, sample_count, branch_count, min_count, max_count);
}

static void check_execution(const struct recording *recording, const struct execution *execution)
{
	const struct plan *plan = &recording->journal->plan;
	int index = execution - recording->journal->executions;
	const struct observation *previous = nullptr;
	uint64_t sample_count = 0, period_sum = 0;

	for (size_t i = 0; i < recording->observation_count; i++) {
		const struct observation *sample = &recording->observations[i];

		if (find_execution(recording->journal, sample->ip) != execution)
			continue;

		check_attribution(recording, sample, execution);
		if (previous && (recording->fields & PERF_SAMPLE_TIME))
			EXPECT(sample->time_ns + !!plan->frequency > previous->time_ns,
			       "loop %d: time %lu after time %lu", index, sample->time_ns, previous->time_ns);
		/* The period of the first sample began before the loop. */
		period_sum += previous ? sample->period : 0;
		sample_count++;
		previous = sample;
	}

	if (!plan->frequency)
		check_sample_count(recording, execution, sample_count);

	if (!(recording->fields & PERF_SAMPLE_PERIOD) || execution->interruption_count ||
	    plan->includes_kernel || recording->throttled || !sample_count)
		return;
	EXPECT(period_sum <= execution->branch_count, "loop %d: the periods add up to %lu, of %u branches",
	       index, period_sum, execution->branch_count);
	if (!plan->frequency)
		EXPECT(period_sum == (sample_count - 1) * plan->period,
		       "loop %d: %lu periods add up to %lu, expected %u each", index, sample_count - 1,
		       period_sum, plan->period);
}

static void check_batching(const struct journal *journal)
{
	if (journal->batched)
		EXPECT(journal->record_count && journal->pmi_count <= journal->record_count / 4,
		       "%lu interrupts for %lu records, expected at most a quarter", journal->pmi_count,
		       journal->record_count);
	/* A period that is shorter than the interrupt's delay lets records share one. */
	else
		EXPECT(journal->pmi_count >= (journal->plan.frequency ? 1 : journal->record_count * 3 / 4),
		       "%lu interrupts for %lu records, expected one for each", journal->pmi_count,
		       journal->record_count);
}

static void check_losses(const struct recording *recording)
{
	const struct journal *journal = recording->journal;
	const struct plan *plan = &journal->plan;

	if (journal->client == PERF_CLIENT || !plan->reader_delay_ms)
		EXPECT(!recording->ring_lost_count, "%lu samples lost, though the reader keeps up",
		       recording->ring_lost_count);
	if (plan->precise_level < 3)
		EXPECT(!recording->driver_lost_count, "the driver lost %lu samples", recording->driver_lost_count);
	if (!plan->frequency)
		EXPECT(!recording->throttled, "throttled below perf_event_max_sample_rate");
	EXPECT(journal->max_sample_rate == DEFAULT_MAX_SAMPLE_RATE, "perf_event_max_sample_rate fell to %ld",
	       journal->max_sample_rate);
}

static void check_recording(const struct recording *recording)
{
	const struct journal *journal = recording->journal;
	size_t known_count = 0;

	EXPECT(journal->workload_finished, "the workload did not finish");
	check_batching(journal);
	check_losses(recording);
	for (int i = 0; i < LOOP_COUNT; i++)
		if (journal->executions[i].branch_count)
			check_execution(recording, &journal->executions[i]);

	for (size_t i = 0; i < recording->observation_count; i++)
		known_count += find_execution(journal, recording->observations[i].ip) != nullptr;
	/* In frequency mode, the start-up code can raise the period above all that follows. */
	EXPECT(journal->plan.frequency ? recording->observation_count : known_count, "no samples");

	totals[journal->batched].sample_count += known_count;
	totals[journal->batched].record_count += journal->record_count;
	totals[journal->batched].pmi_count += journal->pmi_count;
	totals[journal->batched].lost_count += recording->ring_lost_count + recording->driver_lost_count;
}

static void check_run(uint32_t seed, enum client client, bool batched, const char *perf_script_command)
{
	char *path = get_run_path(seed, client, batched, "journal");
	struct recording recording = {};
	struct journal *journal;

	if (access(path, R_OK)) {
		fprintf(report_file, "# %s is missing\n", path);
		free(path);
		return;
	}

	current_journal = recording.journal = journal = map_journal(path);
	run_violation_count = 0;
	if (client == RAW_CLIENT)
		read_raw_recording(&recording);
	else
		read_perf_recording(&recording, perf_script_command);
	check_recording(&recording);

	free(recording.observations);
	unmap_journal(journal);
	free(path);
}

static bool check_seed(uint32_t seed, uint32_t test_number, const char *perf_script_command)
{
	size_t report_size;
	struct plan plan;
	char *report;

	report_file = open_memstream(&report, &report_size);
	for (enum client client = RAW_CLIENT; client <= PERF_CLIENT; client++) {
		check_run(seed, client, true, perf_script_command);
		check_run(seed, client, false, perf_script_command);
	}
	fclose(report_file);

	printf("%s %u - seed %u\n%s", report_size ? "not ok" : "ok", test_number, seed, report);
	if (report_size) {
		generate_plan(&plan, seed);
		print_plan(stdout, &plan);
	}
	fflush(stdout);
	free(report);
	return !report_size;
}

int main(int argc, char **argv)
{
	uint32_t first_seed, last_seed;
	bool passed = true;

	if (argc != 4)
		errx(2, "usage: check_seeds FIRST LAST PERF_SCRIPT_COMMAND");
	first_seed = atoi(argv[1]);
	last_seed = atoi(argv[2]);

	printf("1..%u\n", last_seed - first_seed + 1);
	for (uint32_t seed = first_seed; seed <= last_seed; seed++)
		passed &= check_seed(seed, seed - first_seed + 1, argv[3]);

	for (int batched = 0; batched < 2; batched++)
		printf("# %s: %lu records, %lu interrupts, %lu samples in known loops, %lu lost\n",
		       batched ? "batched" : "unbatched", totals[batched].record_count,
		       totals[batched].pmi_count, totals[batched].sample_count, totals[batched].lost_count);
	return !passed;
}
