/* SPDX-License-Identifier: GPL-2.0 */
/* A fixture that runs a test for each class of vector register, precise and not. */
#ifndef ARCH_PEBS_SIMD_H
#define ARCH_PEBS_SIMD_H

#include "harness.h"
#include "vectors.h"

#define BOTH_SIDES	(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER)

FIXTURE(simd) {};

/* The widest class comes with the mask registers. */
FIXTURE_VARIANT(simd) {
	int qwords;
	bool precise, single;
};

FIXTURE_VARIANT_ADD(simd, xmm_batched) { 2, true, false };
FIXTURE_VARIANT_ADD(simd, xmm_single) { 2, true, true };
FIXTURE_VARIANT_ADD(simd, xmm_imprecise) { 2, false, true };
FIXTURE_VARIANT_ADD(simd, ymm_batched) { 4, true, false };
FIXTURE_VARIANT_ADD(simd, ymm_single) { 4, true, true };
FIXTURE_VARIANT_ADD(simd, ymm_imprecise) { 4, false, true };
FIXTURE_VARIANT_ADD(simd, zmm_batched) { 8, true, false };
FIXTURE_VARIANT_ADD(simd, zmm_single) { 8, true, true };
FIXTURE_VARIANT_ADD(simd, zmm_imprecise) { 8, false, true };

static int qwords, nr_vectors, nr_masks, precise_ip;
static const char *vector_step;

FIXTURE_SETUP(simd)
{
	setup(_metadata);
	default_wakeup_events = variant->single;
	precise_ip = variant->precise ? machine.max_precise : 0;
	qwords = variant->qwords;
	nr_vectors = qwords == 8 ? 32 : 16;
	nr_masks = qwords == 8 ? 8 : 0;
	vector_step = qwords == 8 ? step_zmm : qwords == 4 ? step_ymm : step_xmm;

	if ((qwords == 4 && !__builtin_cpu_supports("avx2")) ||
	    (qwords == 8 && !__builtin_cpu_supports("avx512bw")))
		skip("the CPU lacks these registers");
	if (variant->precise)
		need_groups(qwords == 8 ? HAS_ZMM | HAS_OPMASK : qwords == 4 ? HAS_YMM : HAS_XMM);
}

FIXTURE_TEARDOWN_PARENT(simd)
{
	machine_restore();
}

#define WIDEST(rounds)	((struct step) { .code = vector_step, .arg = { rounds } })

static struct event vector_event(__u64 sides)
{
	struct event e = precise_event(CONDITIONALS, 2 * ROUND + 31);

	e.pages = 64;
	e.attr.precise_ip = precise_ip;
	e.attr.sample_type = BASIC_FIELDS | sides;
	e.attr.sample_simd_regs_enabled = 1;
	e.attr.sample_simd_vec_reg_qwords = qwords;
	e.attr.sample_simd_pred_reg_qwords = !!nr_masks;
	e.attr.sample_regs_intr = REG(BX) | REG(DX);
	e.attr.sample_regs_user = REG(BX) | REG(DX);
	e.attr.sample_simd_vec_reg_intr = BIT(nr_vectors) - 1;
	e.attr.sample_simd_vec_reg_user = BIT(nr_vectors) - 1;
	e.attr.sample_simd_pred_reg_intr = BIT(nr_masks) - 1;
	e.attr.sample_simd_pred_reg_user = BIT(nr_masks) - 1;
	return e;
}

/* What the workload has loaded. The rest of the registers must read 0. */
struct loaded {
	int vectors, qwords, masks;
	bool compat;
};

#define EVERYTHING	((struct loaded) { nr_vectors, qwords, nr_masks, false })
#define NOTHING		((struct loaded) {})

static void check_block(const struct regs *regs, __u64 round, struct loaded loaded)
{
	CHECK(regs->abi == (loaded.compat ? 5 : 6), "ABI %llu", regs->abi);
	CHECK(regs->nr_vectors == nr_vectors && regs->vector_qwords == qwords &&
	      regs->nr_pred == nr_masks && regs->pred_qwords == !!nr_masks,
	      "%llu vectors of %llu, %llu masks of %llu",
	      regs->nr_vectors, regs->vector_qwords, regs->nr_pred, regs->pred_qwords);

	for (__u64 reg = 0; reg < nr_vectors; reg++) {
		for (__u64 q = 0; q < qwords; q++) {
			bool set = reg < loaded.vectors && q < loaded.qwords;
			__u64 value = regs->vectors[reg * qwords + q];

			CHECK(value == (set ? VECTOR_PATTERN(reg, q) + round : 0),
			      "vector %llu, quadword %llu is %#llx in round %llu",
			      reg, q, value, round);
		}
	}

	for (int reg = 0; reg < nr_masks; reg++)
		CHECK(regs->pred[reg] == (reg < loaded.masks ? MASK_PATTERN(reg) + round : 0),
		      "mask %d is %#llx in round %llu", reg, regs->pred[reg], round);
}

#endif /* ARCH_PEBS_SIMD_H */
