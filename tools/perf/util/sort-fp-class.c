// SPDX-License-Identifier: GPL-2.0
/* --sort fp_class: the special floating-point values in an instruction's registers. */
#include <errno.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "debug.h"
#include "perf_regs.h"
#include "sort.h"
#include "x86-simd-sample.h"

/* Bits of hist_entry::fp_class_mask, which is 0 if the classes are unknown. */
enum fp_class { CLASS_DENORMAL, CLASS_NAN, CLASS_INF, CLASS_ZERO, CLASS_NORMAL, CLASS_MASKED };

static const char * const class_names[] = {
	[CLASS_DENORMAL]	= "denormal",
	[CLASS_NAN]		= "nan",
	[CLASS_INF]		= "inf",
	[CLASS_ZERO]		= "zero",
	[CLASS_NORMAL]		= "normal",
	[CLASS_MASKED]		= "masked",
};

/* @value is an IEEE 754 number of @size bytes. */
static enum fp_class classify_value(u64 value, int size)
{
	int fraction_bits = size == 2 ? 10 : size == 4 ? 23 : 52;
	u64 magnitude_mask = BIT_ULL(size * 8 - 1) - 1;
	u64 min_normal = BIT_ULL(fraction_bits);
	u64 infinity = magnitude_mask & ~(min_normal - 1);
	u64 magnitude = value & magnitude_mask;

	if (magnitude < min_normal)
		return magnitude ? CLASS_DENORMAL : CLASS_ZERO;
	if (magnitude >= infinity)
		return magnitude > infinity ? CLASS_NAN : CLASS_INF;

	return CLASS_NORMAL;
}

static u8 classify_lanes(const u64 *vector, int lane_size, u64 lanes)
{
	u8 class_mask = 0;

	for (int i = 0; lanes; i++, lanes >>= 1) {
		if (lanes & 1)
			class_mask |= BIT(classify_value(vector__get_lane(vector, lane_size, i),
							 lane_size));
	}

	return class_mask;
}

static u8 classify_sample(const struct perf_sample *sample, struct thread *thread)
{
	struct x86_simd_insn insn;
	u8 class_mask = 0;
	u64 lanes;

	if (!x86_simd_sample__has_regs(sample, thread) ||
	    x86_simd_sample__decode(sample, thread, &insn) || !insn.fp_operand_count ||
	    x86_simd_sample__get_active_lanes(sample, &insn, &lanes))
		return 0;

	if (!lanes)
		return BIT(CLASS_MASKED);

	for (int i = 0; i < insn.fp_operand_count; i++) {
		const struct x86_vector_operand *operand = &insn.fp_operands[i];
		const u64 *vector = x86_simd_sample__get_vector(sample, operand, insn.lane_count);

		if (!vector)
			return 0;

		class_mask |= classify_lanes(vector, operand->lane_size, lanes);
	}

	/* Normal lanes beside special ones would only split the entries. */
	return (class_mask & ~BIT(CLASS_NORMAL)) ?: class_mask;
}

static void fp_class__read_sample(struct hist_entry *he, struct perf_sample *sample)
{
	he->fp_class_mask = classify_sample(sample, he->thread);
}

static int64_t fp_class__cmp(struct hist_entry *left, struct hist_entry *right)
{
	return right->fp_class_mask - left->fp_class_mask;
}

static int fp_class__snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	char names[32] = "unknown";
	int len = 0;

	for (size_t i = 0; i < ARRAY_SIZE(class_names); i++) {
		if (he->fp_class_mask & BIT(i))
			len += scnprintf(names + len, sizeof(names) - len, "%s%s",
					 len ? "+" : "", class_names[i]);
	}

	return scnprintf(bf, size, "%-*.*s", width, width, names);
}

static int fp_class__check(const struct sort_entry *se __maybe_unused, struct evlist *evlist)
{
	if (evlist__samples_x86_simd(evlist, /*accept_opmask=*/false))
		return 0;

	ui__error("The sort key 'fp_class' needs x86 vector registers, which were not sampled.\n"
		  "Add -Ixmm, -Iymm or -Izmm,opmask.\n");
	return -EINVAL;
}

struct sort_entry sort_fp_class = {
	.se_header	= "FP Class",
	.se_cmp		= fp_class__cmp,
	.se_snprintf	= fp_class__snprintf,
	.se_read_sample	= fp_class__read_sample,
	.se_check	= fp_class__check,
	.se_width_idx	= HISTC_FP_CLASS,
};
