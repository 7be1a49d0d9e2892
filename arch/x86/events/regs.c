// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling of the registers that XSAVE manages: vector registers, mask
 * registers and the user shadow stack pointer.
 *
 * A precise event has them in its PEBS record. For any other event they are
 * read here, in the overflow interrupt.
 */

#include <linux/cleanup.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include <asm/fpu/api.h>
#include <asm/fpu/xstate.h>
#include <asm/shstk.h>

#include "perf_event.h"

#define XFEATURES_XMM	XFEATURE_MASK_SSE
#define XFEATURES_YMM	(XFEATURES_XMM | XFEATURE_MASK_YMM)
#define XFEATURES_ZMM	(XFEATURES_YMM | XFEATURE_MASK_ZMM_Hi256 | XFEATURE_MASK_Hi16_ZMM)

/* The vector classes, by width. Other widths have no registers. */
static const struct {
	u32	regs;
	u32	xfeatures;
} vector_class[PERF_X86_SIMD_QWORDS_MAX + 1] = {
	[PERF_X86_XMM_QWORDS] = { GENMASK(PERF_X86_SIMD_XMM_REGS - 1, 0), XFEATURES_XMM },
	[PERF_X86_YMM_QWORDS] = { GENMASK(PERF_X86_SIMD_YMM_REGS - 1, 0), XFEATURES_YMM },
	[PERF_X86_ZMM_QWORDS] = { GENMASK(PERF_X86_SIMD_ZMM_REGS - 1, 0), XFEATURES_ZMM },
};

static_assert(PERF_X86_SIMD_QWORDS_MAX <= PERF_SIMD_QWORDS_MAX);

/* Room for a compacted XSAVE image of every class. */
struct xsave_area {
	union {
		struct xregs_state xsave;
		u8 bytes[sizeof(struct xregs_state) + sizeof(struct ymmh_struct) +
			 sizeof(struct avx_512_opmask_state) +
			 sizeof(struct avx_512_zmm_uppers_state) +
			 sizeof(struct avx_512_hi16_state)];
	};
};

/*
 * A sample points here from its preparation to its output. Samples are made in
 * the NMI or, with interrupts off, by a PEBS drain that an NMI can interrupt,
 * so each array has in_nmi() as its first index.
 */
static DEFINE_PER_CPU(struct perf_ext_regs, sampled_regs[2][2]);
static DEFINE_PER_CPU(struct xsave_area *, xsave_areas);

static DEFINE_MUTEX(xsave_areas_mutex);
static bool xsave_areas_ready;

int perf_simd_validate(const struct perf_simd_request *req)
{
	u64 gprs = req->regs;

	/* This leaves R16-R31 for the checks below to refuse. */
	if (IS_ENABLED(CONFIG_X86_64))
		gprs &= ~BIT_ULL(PERF_REG_X86_SSP);

	if (gprs & PERF_REG_EXTENDED_MASK || (gprs && perf_reg_validate(gprs)))
		return -EINVAL;

	if (req->vector_qwords >= ARRAY_SIZE(vector_class) ||
	    (req->vector_qwords && !vector_class[req->vector_qwords].regs) ||
	    (req->vectors && req->vectors != vector_class[req->vector_qwords].regs))
		return -EINVAL;

	if (req->pred_qwords > PERF_X86_OPMASK_QWORDS ||
	    (req->preds && (!req->pred_qwords || req->preds != PERF_X86_SIMD_PRED_MASK)))
		return -EINVAL;

	return 0;
}

/* Only the dumps named in sample_type count: the others were not validated. */
static u64 either_dump(const struct perf_event_attr *attr, u64 intr, u64 user)
{
	return (attr->sample_type & PERF_SAMPLE_REGS_INTR ? intr : 0) |
	       (attr->sample_type & PERF_SAMPLE_REGS_USER ? user : 0);
}

/* The PERF_REG_X86_* bits of the pt_regs members that @event samples. */
u64 x86_perf_gprs(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return either_dump(attr, attr->sample_regs_intr, attr->sample_regs_user) &
	       ~PERF_REG_EXTENDED_MASK;
}

/* The XSAVE components that @event samples. CET_USER stands for SSP. */
u64 x86_perf_xfeatures(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 regs = either_dump(attr, attr->sample_regs_intr, attr->sample_regs_user);
	u64 xfeatures = 0;

	if (!attr->sample_simd_regs_enabled)
		return regs & PERF_REG_EXTENDED_MASK ? XFEATURES_XMM : 0;

	if (regs & BIT_ULL(PERF_REG_X86_SSP))
		xfeatures |= XFEATURE_MASK_CET_USER;
	if (either_dump(attr, attr->sample_simd_vec_reg_intr, attr->sample_simd_vec_reg_user))
		xfeatures |= vector_class[attr->sample_simd_vec_reg_qwords].xfeatures;
	if (either_dump(attr, attr->sample_simd_pred_reg_intr, attr->sample_simd_pred_reg_user))
		xfeatures |= XFEATURE_MASK_OPMASK;

	return xfeatures;
}

static u64 cpu_xfeatures(void)
{
	u64 xfeatures = XFEATURES_ZMM | XFEATURE_MASK_OPMASK;

	if (cpu_feature_enabled(X86_FEATURE_USER_SHSTK))
		xfeatures |= XFEATURE_MASK_CET_USER;

	return xfeatures & fpu_kernel_cfg.max_features;
}

static u64 pebs_xfeatures(struct pmu *pmu)
{
	if (x86_pmu.pebs_xfeatures)
		return x86_pmu.pebs_xfeatures(pmu);

	return x86_pmu.intel_cap.pebs_baseline ? XFEATURES_XMM : 0;
}

static bool can_sample_with_xsaves(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
	       cpu_feature_enabled(X86_FEATURE_XSAVES);
}

int __init x86_perf_regs_capabilities(void)
{
	int caps = 0;

	if (x86_pmu.pebs_xfeatures || can_sample_with_xsaves())
		caps |= PERF_PMU_CAP_EXTENDED_REGS;
	if (can_sample_with_xsaves() && cpu_xfeatures() & ~XFEATURES_XMM)
		caps |= PERF_PMU_CAP_SIMD_REGS;

	return caps;
}

static void free_xsave_areas(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		kfree(per_cpu(xsave_areas, cpu));
		per_cpu(xsave_areas, cpu) = NULL;
	}
	xsave_areas_ready = false;
}

static int reserve_xsave_areas(void)
{
	struct xsave_area *areas;
	int cpu;

	guard(mutex)(&xsave_areas_mutex);

	if (xsave_areas_ready)
		return 0;

	for_each_possible_cpu(cpu) {
		/* kmalloc() aligns to the largest power of two in the size. */
		areas = kcalloc_node(2, sizeof(*areas), GFP_KERNEL | __GFP_NOWARN,
				     cpu_to_node(cpu));
		if (!areas) {
			free_xsave_areas();
			return -ENOMEM;
		}
		per_cpu(xsave_areas, cpu) = areas;
	}
	xsave_areas_ready = true;

	return 0;
}

/* Called when the PMU's last event is gone. */
void x86_perf_regs_release(void)
{
	guard(mutex)(&xsave_areas_mutex);

	if (xsave_areas_ready)
		free_xsave_areas();
}

static bool is_bts_event(struct perf_event *event)
{
#ifdef CONFIG_CPU_SUP_INTEL
	return x86_pmu.bts && intel_pmu_has_bts(event);
#else
	return false;
#endif
}

/* The XMM bits of the scalar masks. */
static int config_xmm_bits(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip) {
		if (!(pebs_xfeatures(event->pmu) & XFEATURES_XMM))
			return -EINVAL;
		/* Every record has the interrupt registers. */
		if (!(attr->sample_regs_user & PERF_REG_EXTENDED_MASK))
			return 0;
	}

	return can_sample_with_xsaves() ? reserve_xsave_areas() : -EINVAL;
}

/* Refuse registers that cannot be had. Needs hw.config and the period. */
int x86_perf_regs_config(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 xfeatures = x86_perf_xfeatures(event);

	if (!attr->sample_simd_regs_enabled &&
	    !((attr->sample_regs_intr | attr->sample_regs_user) & PERF_REG_EXTENDED_MASK))
		return 0;

	if (is_bts_event(event))
		return -EOPNOTSUPP;

	if (!attr->sample_simd_regs_enabled)
		return config_xmm_bits(event);

	if (!(event->pmu->capabilities & PERF_PMU_CAP_SIMD_REGS) ||
	    xfeatures & ~cpu_xfeatures() ||
	    (attr->precise_ip && xfeatures & ~pebs_xfeatures(event->pmu)))
		return -EINVAL;

	/* Precise events too: a kernel-mode record has no user registers. */
	return xfeatures & ~XFEATURE_MASK_CET_USER ? reserve_xsave_areas() : 0;
}

/* Current's user SSP, or 0 if it has no shadow stack. Safe in any context. */
unsigned long x86_perf_user_ssp(void)
{
	struct cet_user_state *cet;
	struct xregs_state *xsave;
	unsigned long flags;
	u64 ssp;

	if (!shstk_is_enabled())
		return 0;

	/* An interrupt that borrows the FPU would move the state. */
	local_irq_save(flags);
	xsave = fpu_saved_user_xstate();
	if (xsave) {
		cet = get_xsave_addr(xsave, XFEATURE_CET_USER);
		ssp = cet ? cet->user_ssp : 0;
	} else {
		rdmsrl(MSR_IA32_PL3_SSP, ssp);
	}
	local_irq_restore(flags);

	return ssp;
}

static const u64 *component(struct xregs_state *xsave, u64 xfeatures, int nr)
{
	return xfeatures & BIT_ULL(nr) ? get_xsave_addr(xsave, nr) : NULL;
}

const struct perf_ext_regs *perf_get_ext_regs(struct perf_event *event, bool user)
{
	bool nmi = in_nmi();
	struct perf_ext_regs *ext = this_cpu_ptr(&sampled_regs[nmi][user]);
	u64 xfeatures = x86_perf_xfeatures(event);
	struct xregs_state *xsave = NULL;

	ext->ssp = xfeatures & XFEATURE_MASK_CET_USER ? x86_perf_user_ssp() : 0;

	xfeatures &= ~XFEATURE_MASK_CET_USER;
	if (!xfeatures)
		return ext;

	/*
	 * Unless the kernel is using them, registers that are not current's
	 * are left over from another task or a guest, and not worth showing.
	 */
	if (user || !fpu_in_kernel_use())
		xsave = fpu_saved_user_xstate();

	/* Both dumps save the same components, so they can share the area. */
	if (!xsave) {
		/* A precise event that expected the XMM bits in its record has no area. */
		if (unlikely(!this_cpu_read(xsave_areas)))
			return NULL;

		xsave = &this_cpu_read(xsave_areas)[nmi].xsave;
		/* In 32-bit mode, XSAVES leaves registers 8 and up as they were. */
		if (IS_ENABLED(CONFIG_X86_32))
			memset(xsave, 0, sizeof(struct xsave_area));
		fpu_sample_xstate(xsave, xfeatures);
	}

	ext->xmm	= component(xsave, xfeatures, XFEATURE_SSE);
	ext->ymmh	= component(xsave, xfeatures, XFEATURE_YMM);
	ext->zmmh	= component(xsave, xfeatures, XFEATURE_ZMM_Hi256);
	ext->hi16_zmm	= component(xsave, xfeatures, XFEATURE_Hi16_ZMM);
	ext->opmask	= component(xsave, xfeatures, XFEATURE_OPMASK);

	return ext;
}

/* Registers @first to @first + @nr - 1 of a component, whole and adjacent. */
static void copy_whole(u64 *dst, const u64 *src, unsigned int first,
		       unsigned int nr, unsigned int qwords)
{
	if (src)
		memcpy(dst, src + first * qwords, nr * qwords * sizeof(u64));
	else
		memset(dst, 0, nr * qwords * sizeof(u64));
}

/* The same for a component that has @qwords of each @stride-wide register. */
static __always_inline void copy_slice(u64 *dst, const u64 *src, unsigned int first,
				       unsigned int nr, unsigned int qwords, unsigned int stride)
{
	u64 *end = dst + nr * stride;

	if (src) {
		for (src += first * qwords; dst < end; dst += stride, src += qwords)
			memcpy(dst, src, qwords * sizeof(u64));
	} else {
		for (; dst < end; dst += stride)
			memset(dst, 0, qwords * sizeof(u64));
	}
}

void perf_simd_copy_vectors(u64 *dst, const struct perf_ext_regs *ext,
			    unsigned int first, unsigned int nr, unsigned int qwords)
{
	unsigned int low = 0;

	if (qwords == PERF_X86_XMM_QWORDS) {
		copy_whole(dst, ext->xmm, first, nr, qwords);
		return;
	}

	if (first < PERF_X86_H16ZMM_BASE) {
		low = min(nr, PERF_X86_H16ZMM_BASE - first);
		copy_slice(dst, ext->xmm, first, low, 2, qwords);
		copy_slice(dst + 2, ext->ymmh, first, low, 2, qwords);
		if (qwords == PERF_X86_ZMM_QWORDS)
			copy_slice(dst + 4, ext->zmmh, first, low, 4, qwords);
	}

	if (nr > low)
		copy_whole(dst + low * qwords, ext->hi16_zmm,
			   first + low - PERF_X86_H16ZMM_BASE, nr - low, qwords);
}

void perf_simd_copy_preds(u64 *dst, const struct perf_ext_regs *ext,
			  unsigned int first, unsigned int nr, unsigned int qwords)
{
	copy_whole(dst, ext->opmask, first, nr, qwords);
}
