/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_X86_SIMD_SAMPLE_H
#define __PERF_X86_SIMD_SAMPLE_H

#include <stdbool.h>
#include <linux/types.h>

#include "x86-simd-insn.h"

struct evlist;
struct perf_sample;
struct thread;

bool x86_simd_sample__has_regs(const struct perf_sample *sample, struct thread *thread);
int x86_simd_sample__decode(const struct perf_sample *sample, struct thread *thread,
			    struct x86_simd_insn *insn);
const u64 *x86_simd_sample__get_vector(const struct perf_sample *sample,
				       const struct x86_vector_operand *operand, int lane_count);
int x86_simd_sample__get_active_lanes(const struct perf_sample *sample,
				      const struct x86_simd_insn *insn, u64 *lanes);
bool evlist__samples_x86_simd(struct evlist *evlist, bool accept_opmask);

#endif /* __PERF_X86_SIMD_SAMPLE_H */
