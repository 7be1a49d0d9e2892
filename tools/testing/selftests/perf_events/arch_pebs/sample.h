/* SPDX-License-Identifier: GPL-2.0 */
/* A PERF_RECORD_SAMPLE, taken apart. */
#ifndef ARCH_PEBS_SAMPLE_H
#define ARCH_PEBS_SAMPLE_H

#include <asm/perf_regs.h>
#include <linux/perf_event.h>

#include "machine.h"

#define REG(name)	BIT(PERF_REG_X86_##name)
#define SEGMENT_REGS	(REG(CS) | REG(SS) | REG(DS) | REG(ES) | REG(FS) | REG(GS))
#define GENERAL_REGS	((BIT(PERF_REG_X86_64_MAX) - 1) & ~SEGMENT_REGS)

/* One register block. @start and @words span it, the ABI word included. */
struct regs {
	const __u64 *start;
	size_t words;
	__u64 abi, mask;
	const __u64 *scalars;
	__u64 nr_vectors, vector_qwords, nr_pred, pred_qwords;
	const __u64 *vectors, *pred;
};

/*
 * What read() returns, and PERF_SAMPLE_READ. Member N of a group is at index
 * N * @stride of each array. An array that the format lacks is NULL.
 */
struct read_values {
	__u64 nr, time_enabled, time_running;
	const __u64 *counts, *ids, *lost_counts;
	size_t stride;
};

/* The pointers lead into the record. Fields that were not asked for are 0. */
struct sample {
	const struct perf_event_header *header;
	__u64 ip, time, addr, id, stream_id, period;
	__u32 pid, tid, cpu;
	__u64 nr_values, nr_callchain, nr_branches, stack_size;
	const __u64 *values, *callchain, *branch_counters;
	const struct perf_branch_entry *branches;
	struct read_values read;
	struct regs user, intr;
	union perf_sample_weight weight;
	union perf_mem_data_src data_src;
	__u64 phys_addr, cgroup, data_page_size, code_page_size;
};

/* Returns the number of @words that @format takes. */
size_t parse_read_values(struct read_values *values, __u64 format, const __u64 *words);
/* Fails the test unless the fields fill the record exactly. */
void sample_parse(struct sample *s, const struct perf_event_attr *attr,
		  const struct perf_event_header *header);
/* Fails the test if the block lacks the register. */
__u64 regs_value(const struct regs *regs, int index);

#define INTR(s, name)	regs_value(&(s)->intr, PERF_REG_X86_##name)
#define USER(s, name)	regs_value(&(s)->user, PERF_REG_X86_##name)

static inline bool is_kernel_address(__u64 addr)
{
	return (__s64)addr < 0;
}

#endif /* ARCH_PEBS_SAMPLE_H */
