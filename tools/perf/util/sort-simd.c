// SPDX-License-Identifier: GPL-2.0
/* --sort simd on x86: how many lanes the mask of the sampled instruction enables. */
#include <string.h>
#include <linux/bitops.h>

#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "sample.h"
#include "sort.h"
#include "sort-simd.h"
#include "x86-simd-sample.h"

static int get_pred_flags(const struct perf_sample *sample, const struct x86_simd_insn *insn)
{
	u64 lanes;

	if (insn->mask_type == X86_MASK_NONE)
		return 0;
	if (x86_simd_sample__get_active_lanes(sample, insn, &lanes))
		return SIMD_OP_FLAGS_PRED_UNKNOWN;
	if (!lanes)
		return SIMD_OP_FLAGS_PRED_EMPTY;

	return hweight64(lanes) == insn->lane_count ? SIMD_OP_FLAGS_PRED_FULL :
						      SIMD_OP_FLAGS_PRED_PARTIAL;
}

void sort_simd__read_sample(struct hist_entry *he, struct perf_sample *sample)
{
	struct x86_simd_insn insn;

	if (!x86_simd_sample__has_regs(sample, he->thread))
		return;

	if (x86_simd_sample__decode(sample, he->thread, &insn))
		he->simd_flags.pred = SIMD_OP_FLAGS_PRED_UNKNOWN;
	else if (insn.is_evex || insn.mask_type != X86_MASK_NONE)
		he->simd_flags.pred = get_pred_flags(sample, &insn);
	else
		return;

	he->simd_flags.arch = SIMD_OP_FLAGS_ARCH_AVX;
}

/* The key is older than its x86 support, so a recording without registers is no error. */
int sort_simd__check(const struct sort_entry *se __maybe_unused, struct evlist *evlist)
{
	if (!strcmp(perf_env__arch(evlist->env), "x86") &&
	    !evlist__samples_x86_simd(evlist, /*accept_opmask=*/true))
		ui__warning("The sort key 'simd' needs mask registers, which were not sampled.\n"
			    "Add -Iopmask, or -Iymm for AVX2.\n");

	return 0;
}
