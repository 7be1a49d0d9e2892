// SPDX-License-Identifier: GPL-2.0
/*
 * Count the samples that the architectural PEBS driver reports as lost while
 * perf records.
 *
 * PERF_FORMAT_LOST is the sum of these and of the samples that did not fit the
 * ring buffer. Only the PERF_RECORD_LOST_SAMPLES in the ring tell them apart.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <internal/mmap.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "batching.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "pmu-loss.h"

struct evsel_loss {
	bool tracked;
	u64 sample_count;
};

static struct evlist *tracked_evlist;
/* Indexed by evsel->core.idx. NULL if no event is tracked. */
static struct evsel_loss *losses;

/* Call with all events of @evlist open. */
int pmu_loss__init(struct evlist *evlist)
{
	struct evsel *evsel;
	int max_index = 0;

	evlist__for_each_entry(evlist, evsel)
		max_index = max(max_index, evsel->core.idx);

	tracked_evlist = evlist;
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__has_batching_status(evsel))
			continue;

		if (!losses)
			losses = calloc(max_index + 1, sizeof(*losses));
		if (!losses)
			return -ENOMEM;
		losses[evsel->core.idx].tracked = true;
	}
	return 0;
}

void pmu_loss__exit(void)
{
	zfree(&losses);
}

static void *get_ring_address(struct perf_mmap *map, u64 offset)
{
	return map->base + page_size + (offset & map->mask);
}

static void count_lost_samples(struct perf_mmap *map, u64 offset, size_t size)
{
	union perf_event event;
	struct evsel *evsel;

	if (size > sizeof(event))
		return;

	/* The record can wrap around the end of the ring. */
	for (size_t i = 0; i < size; i += sizeof(u64))
		memcpy((void *)&event + i, get_ring_address(map, offset + i), sizeof(u64));

	/* With --threads, several rings are read at a time. */
	evsel = evlist__event2evsel(tracked_evlist, &event);
	if (evsel && losses[evsel->core.idx].tracked)
		__atomic_fetch_add(&losses[evsel->core.idx].sample_count, event.lost_samples.lost,
				   __ATOMIC_RELAXED);
}

/* Call after perf_mmap__read_init(), before the records are consumed. */
void pmu_loss__scan_ring(struct perf_mmap *map)
{
	if (!losses)
		return;

	for (u64 offset = map->start; (s64)(map->end - offset) > 0;) {
		struct perf_event_header *header = get_ring_address(map, offset);

		if (!header->size)
			break;
		if (header->type == PERF_RECORD_LOST_SAMPLES)
			count_lost_samples(map, offset, header->size);
		offset += header->size;
	}
}

/* The sum of the PERF_RECORD_LOST_SAMPLES that have been read for @evsel. */
u64 pmu_loss__get_count(struct evsel *evsel)
{
	return losses ? losses[evsel->core.idx].sample_count : 0;
}

void pmu_loss__print_advice(void)
{
	struct evsel *evsel;

	if (!losses)
		return;

	evlist__for_each_entry(tracked_evlist, evsel) {
		u64 lost_count = pmu_loss__get_count(evsel);

		if (!lost_count || evsel->core.attr.precise_ip != 3)
			continue;

		pr_warning("%s: the PMU lost %llu samples.\n"
			   "At precise level 3 (:ppp or :P), a task that leaves its counter\n"
			   "within 128 events is not sampled. Use :pp for such an event.\n",
			   evsel__name(evsel), (unsigned long long)lost_count);
	}
}
