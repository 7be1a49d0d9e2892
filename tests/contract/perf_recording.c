// SPDX-License-Identifier: GPL-2.0
/* The samples of a run of perf record, as perf script resolves them. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

/* Parse "COMM PID/TID [CPU] SECONDS.NANOSECONDS: PERIOD EVENT: IP SYMBOL (FILE)". */
static bool parse_line(const char *line, uint64_t fields, struct observation *sample, char event[static 32])
{
	uint64_t seconds, nanoseconds;
	const char *file_name;
	int length = 0;

	if (sscanf(line, "%15s %d/%d %n", sample->comm, &sample->pid, &sample->tid, &length) != 3)
		return false;
	line += length;
	if (fields & PERF_SAMPLE_CPU) {
		if (sscanf(line, "[%d] %n", &sample->cpu, &length) != 1)
			return false;
		line += length;
	}
	if (sscanf(line, "%lu.%lu: %lu %31s %lx %47s (%n", &seconds, &nanoseconds, &sample->period, event,
		   &sample->ip, sample->symbol, &length) != 6)
		return false;

	sample->time_ns = seconds * 1000000000 + nanoseconds;
	file_name = basename(line + length);
	snprintf(sample->file_name, sizeof(sample->file_name), "%.*s", (int)strcspn(file_name, ")"), file_name);
	return true;
}

static void read_script_output(struct recording *recording, FILE *output)
{
	uint64_t previous_time_ns = 0;
	char line[512];

	while (fgets(line, sizeof(line), output)) {
		const char *lost_text = strstr(line, "PERF_RECORD_LOST lost ");
		struct observation sample = {};
		char event[32];

		line[strcspn(line, "\n")] = '\0';
		if (lost_text) {
			recording->ring_lost_count += atol(strrchr(lost_text, ' '));
		} else if (!parse_line(line, recording->fields, &sample, event)) {
			/* A warning, such as that of events out of order */
			EXPECT(!line[0], "perf script: %s", line);
		} else if (!strncmp(event, "r7c4", 4)) {
			EXPECT(sample.time_ns >= previous_time_ns, "time %lu after time %lu", sample.time_ns,
			       previous_time_ns);
			previous_time_ns = sample.time_ns;
			*add_observation(recording) = sample;
		}
	}
}

static void read_record_log(struct recording *recording, const char *path)
{
	FILE *log = fopen(path, "r");
	char line[256];

	if (!log)
		err(2, "%s", path);
	while (fgets(line, sizeof(line), log))
		sscanf(line, "%*s the PMU lost %lu", &recording->driver_lost_count);
	fclose(log);
}

void read_perf_recording(struct recording *recording, const char *perf_script_command)
{
	const struct journal *journal = recording->journal;
	const struct plan *plan = &journal->plan;
	char *data_path = get_run_path(plan->seed, PERF_CLIENT, journal->batched, "data");
	char *log_path = get_run_path(plan->seed, PERF_CLIENT, journal->batched, "log");
	char *command;
	FILE *output;

	recording->fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | (plan->sample_type & PERF_SAMPLE_CPU);
	/* For a group, perf script prints the difference of the counts in place of the period. */
	if (!(plan->cpu_wide && (plan->sample_type & PERF_SAMPLE_READ)))
		recording->fields |= plan->sample_type & PERF_SAMPLE_PERIOD;

	if (asprintf(&command, "%s -i %s --ns --show-lost-events -F comm,pid,tid,%stime,period,event,ip,sym,dso 2>&1",
		     perf_script_command, data_path, recording->fields & PERF_SAMPLE_CPU ? "cpu," : "") < 0)
		err(2, "asprintf");
	output = popen(command, "r");
	if (!output)
		err(2, "%s", command);
	read_script_output(recording, output);
	EXPECT(!pclose(output), "perf script failed");
	read_record_log(recording, log_path);

	free(command);
	free(data_path);
	free(log_path);
}
