/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SORT_SIMD_H
#define __PERF_SORT_SIMD_H

struct evlist;
struct hist_entry;
struct perf_sample;
struct sort_entry;

void sort_simd__read_sample(struct hist_entry *he, struct perf_sample *sample);
int sort_simd__check(const struct sort_entry *se, struct evlist *evlist);

#endif /* __PERF_SORT_SIMD_H */
