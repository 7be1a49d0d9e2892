// SPDX-License-Identifier: GPL-2.0
/* run_seeds FIRST LAST: in the guest, run each seed with each client, batched and unbatched. */
#include <sys/stat.h>

#include "client.h"
#include "event.h"
#include "model_control.h"
#include "scheduling.h"

#define BATCHING_SYSCTL		"/proc/sys/kernel/perf_event_batching"
#define MAX_SAMPLE_RATE_SYSCTL	"/proc/sys/kernel/perf_event_max_sample_rate"

static uint64_t read_tally(const char *name)
{
	uint64_t value;

	CHECK(model_tally(name, MODEL_ALL_CPUS, &value), "the model has no tally %s", name);
	return value;
}

static void run_client(const struct plan *plan, enum client client, bool batched,
		       const struct perf_event_mmap_page *clock_page)
{
	char *path = get_run_path(plan->seed, client, batched, "journal");
	struct journal *journal = map_journal(path);
	uint64_t record_count = read_tally("records"), pmi_count = read_tally("pmis");

	journal->plan = *plan;
	journal->client = client;
	journal->batched = batched;
	journal->time_zero = clock_page->time_zero;
	journal->time_mult = clock_page->time_mult;
	journal->time_shift = clock_page->time_shift;

	knob_set(BATCHING_SYSCTL, batched);
	if (client == RAW_CLIENT)
		run_raw_client(journal, path);
	else
		run_perf_client(journal, path);

	journal->record_count = read_tally("records") - record_count;
	journal->pmi_count = read_tally("pmis") - pmi_count;
	journal->max_sample_rate = read_value(MAX_SAMPLE_RATE_SYSCTL);
	knob_set(MAX_SAMPLE_RATE_SYSCTL, DEFAULT_MAX_SAMPLE_RATE);

	unmap_journal(journal);
	free(path);
}

int main(int argc, char **argv)
{
	struct event clock_event;
	char skip_reason[128];

	CHECK(argc == 3, "usage: run_seeds FIRST LAST");
	machine_setup(skip_reason, sizeof(skip_reason));
	set_priority(0, READER_PRIORITY);
	mkdir("runs", 0755);

	/*
	 * Its mapped page, which the kernel fills when it runs, describes the default
	 * clock. It is precise so that the PEBS buffers are not allocated for each run.
	 */
	clock_event = precise_event(CALLS, BIT(30));
	clock_event.attr.disabled = 0;
	clock_event.pages = 1;
	event_open(&clock_event);
	event_ioctl(&clock_event, PERF_EVENT_IOC_DISABLE, 0);
	CHECK(clock_event.page->cap_user_time_zero, "the default clock does not follow the TSC");

	for (uint32_t seed = atoi(argv[1]); seed <= atoi(argv[2]); seed++) {
		struct plan plan;

		/* If the guest hangs, the last line names the seed. */
		fprintf(stderr, "seed %u\n", seed);
		generate_plan(&plan, seed);
		move_to(plan.reader_cpu);
		for (enum client client = RAW_CLIENT; client <= PERF_CLIENT; client++) {
			run_client(&plan, client, true, clock_event.page);
			run_client(&plan, client, false, clock_event.page);
		}
	}
}
