// SPDX-License-Identifier: GPL-2.0
/* The host's side: read what a client got in one run, and compare it with the journal. */
#ifndef CHECK_H
#define CHECK_H

#include "journal.h"

/* A sample as a client understands it */
struct observation {
	uint64_t ip, time_ns, period;
	pid_t pid, tid;
	int cpu;
	/* Empty where the client does not know them */
	char comm[NAME_SIZE], file_name[32], symbol[48];
};

struct recording {
	const struct journal *journal;
	/* Those of PERF_SAMPLE_TID, _TIME, _CPU and _PERIOD that the observations have */
	uint64_t fields;
	/* In the order in which the client processes them */
	struct observation *observations;
	size_t observation_count;
	/* Samples that did not fit a ring, and those that the driver reported as lost */
	uint64_t ring_lost_count, driver_lost_count;
	bool throttled;
};

/* Report a violation of the contract in the present run, unless @condition holds. */
#define EXPECT(condition, ...) ((condition) ? (void)0 : report_violation(__VA_ARGS__))
[[gnu::format(printf, 1, 2)]] void report_violation(const char *format, ...);

/* The model's largest skid, in events */
uint64_t get_max_skid(const struct plan *plan);
/* How far from its overflow a counter restarts at least */
uint64_t get_min_initial_period(const struct plan *plan);
/* The execution whose loop contains @ip, or nullptr */
const struct execution *find_execution(const struct journal *journal, uint64_t ip);
struct observation *add_observation(struct recording *recording);

/* These fill @recording from the files of its run, and check what only their client can see. */
void read_raw_recording(struct recording *recording);
void read_perf_recording(struct recording *recording, const char *perf_script_command);

#endif
