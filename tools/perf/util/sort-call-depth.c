// SPDX-License-Identifier: GPL-2.0
/*
 * --sort call_depth: the number of entries on the x86 user shadow stack.
 *
 * A shadow stack grows down from the end of its mapping by one entry for each
 * call, so the depth follows from the sampled SSP without a stack walk.
 */
#include <errno.h>
#include <linux/kernel.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "intel-pt-decoder/intel-pt-insn-decoder.h"
#include "map.h"
#include "maps.h"
#include "perf_regs.h"
#include "sample.h"
#include "sort.h"
#include "sort-reg.h"
#include "thread.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

#define ENTRY_SIZE	sizeof(u64)
#define DEPTH_UNKNOWN	-1

/* Return 0 if @regs has no SSP, or the task no shadow stack. */
static u64 get_ssp(struct regs_dump *regs)
{
	u64 ssp;

	if (!regs || !(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD) ||
	    perf_reg_value(&ssp, regs, PERF_REG_X86_SSP))
		return 0;

	return ssp;
}

static int get_entry_count(struct thread *thread, u64 ssp)
{
	/* The SSP of an empty stack is the end of the mapping. */
	struct map *map = maps__find(thread__maps(thread), ssp - 1);
	int count = map ? (int)((map__end(map) - ssp) / ENTRY_SIZE) : DEPTH_UNKNOWN;

	map__put(map);
	return count;
}

/* Turn @depth, which holds after the instruction at @ip, into that of its function. */
static int undo_call_or_return(struct thread *thread, u64 ip, int depth)
{
	unsigned char code[INTEL_PT_INSN_BUF_SZ];
	struct intel_pt_insn insn;
	bool is_64bit;
	int len;

	len = thread__memcpy(thread, maps__machine(thread__maps(thread)), code, ip,
			     sizeof(code), &is_64bit);
	if (len <= 0 || intel_pt_get_insn(code, len, is_64bit, &insn))
		return DEPTH_UNKNOWN;

	return depth + (insn.op == INTEL_PT_OP_RET) - (insn.op == INTEL_PT_OP_CALL);
}

static void call_depth__read_sample(struct hist_entry *he, struct perf_sample *sample)
{
	u64 ssp = get_ssp(perf_sample__find_intr_regs(sample));
	bool at_ip = sample->cpumode == PERF_RECORD_MISC_USER;

	if (!ssp) {
		ssp = get_ssp(perf_sample__find_user_regs(sample));
		at_ip = perf_sample__user_regs_at_ip(sample);
	}

	he->call_depth = ssp ? get_entry_count(he->thread, ssp) : DEPTH_UNKNOWN;
	if (he->call_depth != DEPTH_UNKNOWN && at_ip && perf_sample__is_after_insn(sample))
		he->call_depth = undo_call_or_return(he->thread, sample->ip, he->call_depth);
}

static int64_t call_depth__cmp(struct hist_entry *left, struct hist_entry *right)
{
	return (int64_t)right->call_depth - left->call_depth;
}

static int call_depth__snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	if (he->call_depth == DEPTH_UNKNOWN)
		return scnprintf(bf, size, "%*s", width, "unknown");

	return scnprintf(bf, size, "%*d", width, he->call_depth);
}

static int call_depth__check(const struct sort_entry *se __maybe_unused, struct evlist *evlist)
{
	int err = sort_reg__check_sampled(evlist, "call_depth", "ssp");
	struct evsel *evsel;

	if (err)
		return err;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.mmap_data)
			return 0;
	}

	ui__error("The sort key 'call_depth' needs the data mappings, which were not recorded.\n"
		  "Add -d.\n");
	return -EINVAL;
}

struct sort_entry sort_call_depth = {
	.se_header	= "Call Depth",
	.se_cmp		= call_depth__cmp,
	.se_snprintf	= call_depth__snprintf,
	.se_read_sample	= call_depth__read_sample,
	.se_check	= call_depth__check,
	.se_width_idx	= HISTC_CALL_DEPTH,
};
