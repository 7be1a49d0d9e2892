// SPDX-License-Identifier: GPL-2.0
/* The values of the vector and mask registers that a sampled x86 instruction uses. */
#include <errno.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "machine.h"
#include "maps.h"
#include "perf_regs.h"
#include "sample.h"
#include "thread.h"
#include "x86-simd-sample.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

#define MISSING_REGS "Some instructions use registers that were not sampled. "

/* Whether @sample is from x86 and has a register block. */
bool x86_simd_sample__has_regs(const struct perf_sample *sample, struct thread *thread)
{
	return (perf_sample__find_intr_regs(sample) || perf_sample__find_user_regs(sample)) &&
	       machine__normalized_is(maps__machine(thread__maps(thread)), "x86");
}

/* Decode the instruction of @sample. Return 0, or a negative error code. */
int x86_simd_sample__decode(const struct perf_sample *sample, struct thread *thread,
			    struct x86_simd_insn *insn)
{
	u8 code[MAX_INSN];
	bool is_64bit;
	int len;

	len = thread__memcpy(thread, maps__machine(thread__maps(thread)), code, sample->ip,
			     sizeof(code), &is_64bit);
	if (len <= 0)
		return -ENODATA;

	return x86_simd_insn__decode(insn, code, len, is_64bit, perf_sample__is_after_insn(sample));
}

static const u64 *get_vector(const struct regs_dump *regs, int reg, unsigned int size)
{
	unsigned int qwords;
	const u64 *vector = regs ? regs_dump__get_vector(regs, reg, "x86", &qwords) : NULL;

	return vector && qwords * sizeof(u64) >= size ? vector : NULL;
}

/* The register of @operand, or NULL unless @sample holds @lane_count lanes of it. */
const u64 *x86_simd_sample__get_vector(const struct perf_sample *sample,
				       const struct x86_vector_operand *operand, int lane_count)
{
	unsigned int size = lane_count * operand->lane_size;
	const u64 *vector = get_vector(perf_sample__find_intr_regs(sample), operand->reg, size);

	if (!vector)
		vector = get_vector(perf_sample__user_regs_at_ip(sample), operand->reg, size);
	if (vector)
		return vector;

	if (size > PERF_X86_YMM_QWORDS * sizeof(u64) || operand->reg >= PERF_X86_SIMD_YMM_REGS)
		pr_warning_once(MISSING_REGS "Add -Izmm.\n");
	else if (size > PERF_X86_XMM_QWORDS * sizeof(u64))
		pr_warning_once(MISSING_REGS "Add -Iymm.\n");
	else
		pr_warning_once(MISSING_REGS "Add -Ixmm.\n");
	return NULL;
}

static int read_opmask(const struct perf_sample *sample, int reg, u64 *lanes)
{
	const struct regs_dump *intr_regs = perf_sample__find_intr_regs(sample);
	const struct regs_dump *user_regs = perf_sample__user_regs_at_ip(sample);
	const u64 *mask = intr_regs ? regs_dump__get_pred(intr_regs, reg) : NULL;

	if (!mask && user_regs)
		mask = regs_dump__get_pred(user_regs, reg);
	if (!mask) {
		pr_warning_once(MISSING_REGS "Add -Iopmask.\n");
		return -ENODATA;
	}

	*lanes &= *mask;
	return 0;
}

static int read_vector_mask(const struct perf_sample *sample, const struct x86_simd_insn *insn,
			    u64 *lanes)
{
	const u64 *vector = x86_simd_sample__get_vector(sample, &insn->mask, insn->lane_count);
	int lane_size = insn->mask.lane_size;

	if (!vector)
		return -ENODATA;

	for (int i = 0; i < insn->lane_count; i++) {
		if (!(vector__get_lane(vector, lane_size, i) >> (lane_size * 8 - 1)))
			*lanes &= ~BIT_ULL(i);
	}
	return 0;
}

/* Store a bitmap of the lanes that the mask of @insn enables, or return -ENODATA. */
int x86_simd_sample__get_active_lanes(const struct perf_sample *sample,
				      const struct x86_simd_insn *insn, u64 *lanes)
{
	if (!insn->lane_count || insn->mask_overwritten)
		return -ENODATA;

	*lanes = ~0ULL >> (64 - insn->lane_count);
	if (insn->mask_type == X86_MASK_OPMASK)
		return read_opmask(sample, insn->mask.reg, lanes);
	if (insn->mask_type == X86_MASK_VECTOR)
		return read_vector_mask(sample, insn, lanes);

	return 0;
}

/* Whether an event samples x86 vector registers or, with @accept_opmask, mask registers. */
bool evlist__samples_x86_simd(struct evlist *evlist, bool accept_opmask)
{
	struct evsel *evsel;

	if (strcmp(perf_env__arch(evlist->env), "x86"))
		return false;

	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (!attr->sample_simd_regs_enabled) {
			if ((attr->sample_regs_intr | attr->sample_regs_user) >> PERF_REG_X86_XMM0)
				return true;
		} else if (attr->sample_simd_vec_reg_qwords ||
			   (accept_opmask && attr->sample_simd_pred_reg_qwords)) {
			return true;
		}
	}

	return false;
}
