/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PMU_LOSS_H
#define __PERF_PMU_LOSS_H

#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_mmap;

int pmu_loss__init(struct evlist *evlist);
void pmu_loss__exit(void);
void pmu_loss__scan_ring(struct perf_mmap *map);
u64 pmu_loss__get_count(struct evsel *evsel);
void pmu_loss__print_advice(void);

#endif /* __PERF_PMU_LOSS_H */
