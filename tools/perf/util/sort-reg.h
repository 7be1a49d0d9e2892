/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SORT_REG_H
#define __PERF_SORT_REG_H

struct evlist;
struct sort_entry;

int sort_reg__findnew_key(const char *key_name);
struct sort_entry *sort_reg__get_entry(int index);
int sort_reg__check_sampled(struct evlist *evlist, const char *key_name, const char *reg_name);

#endif /* __PERF_SORT_REG_H */
