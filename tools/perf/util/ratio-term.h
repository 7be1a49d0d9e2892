/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_RATIO_TERM_H
#define __PERF_RATIO_TERM_H

struct evlist;

int evlist__apply_ratio_terms(struct evlist *evlist);

#endif /* __PERF_RATIO_TERM_H */
