/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BATCHING_H
#define __PERF_BATCHING_H

#include <stdbool.h>
#include <linux/time64.h>

/* The kernel writes a batched sample to its ring buffer within this time. */
#define BATCHING_MAX_DELAY_NS	(20 * NSEC_PER_MSEC)

struct evlist;
struct evsel;

bool evsel__has_batching_status(struct evsel *evsel);
bool evlist__probe_batching(struct evlist *evlist);
void evlist__flush_batched_samples(struct evlist *evlist);

#endif /* __PERF_BATCHING_H */
