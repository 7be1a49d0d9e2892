/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REGS_DUMP_H
#define __PERF_REGS_DUMP_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct perf_event_attr;
struct regs_dump;

ssize_t regs_dump__parse(struct regs_dump *regs, const struct perf_event_attr *attr,
			 bool intr, const void *buf, size_t len);
size_t regs_dump__size(const struct regs_dump *regs);
void *regs_dump__synthesize(const struct regs_dump *regs, void *buf);
size_t regs_dump__simd_qwords(const struct regs_dump *regs);

#endif /* __PERF_REGS_DUMP_H */
