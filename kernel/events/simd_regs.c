// SPDX-License-Identifier: GPL-2.0
/*
 * The SIMD block of a sample's register dumps.
 *
 * This file knows the block's layout. The architecture knows which requests
 * are valid and where the registers are. Throughout, @user selects the
 * PERF_SAMPLE_REGS_USER dump rather than the PERF_SAMPLE_REGS_INTR one.
 */

#include <linux/perf_event.h>

#include "internal.h"

struct perf_simd_header {
	u64	nr_vectors;
	u64	vector_qwords;
	u64	nr_pred;
	u64	pred_qwords;
};

typedef void (*perf_simd_copy_f)(u64 *dst, const struct perf_ext_regs *ext,
				 unsigned int first, unsigned int nr, unsigned int qwords);

int __weak perf_simd_validate(const struct perf_simd_request *req)
{
	return -EINVAL;
}

const struct perf_ext_regs * __weak perf_get_ext_regs(struct perf_event *event, bool user)
{
	return NULL;
}

void __weak perf_simd_copy_vectors(u64 *dst, const struct perf_ext_regs *ext,
				   unsigned int first, unsigned int nr, unsigned int qwords)
{
	memset64(dst, 0, nr * qwords);
}

void __weak perf_simd_copy_preds(u64 *dst, const struct perf_ext_regs *ext,
				 unsigned int first, unsigned int nr, unsigned int qwords)
{
	memset64(dst, 0, nr * qwords);
}

static struct perf_simd_request perf_simd_request(const struct perf_event_attr *attr, bool user)
{
	return (struct perf_simd_request){
		.regs = user ? attr->sample_regs_user : attr->sample_regs_intr,
		.vectors = user ? attr->sample_simd_vec_reg_user : attr->sample_simd_vec_reg_intr,
		.preds = user ? attr->sample_simd_pred_reg_user : attr->sample_simd_pred_reg_intr,
		.vector_qwords = attr->sample_simd_vec_reg_qwords,
		.pred_qwords = attr->sample_simd_pred_reg_qwords,
	};
}

static __always_inline struct perf_simd_header
perf_simd_header(const struct perf_event_attr *attr, bool user)
{
	struct perf_simd_request req = perf_simd_request(attr, user);

	return (struct perf_simd_header){
		.nr_vectors	= hweight64(req.vectors),
		.vector_qwords	= req.vector_qwords,
		.nr_pred	= hweight32(req.preds),
		.pred_qwords	= req.pred_qwords,
	};
}

int perf_simd_check_attr(const struct perf_event_attr *attr, bool user)
{
	struct perf_simd_request req = perf_simd_request(attr, user);

	return perf_simd_validate(&req);
}

/*
 * Add the block to @regs and return its size. Registers that the PMU driver
 * did not supply are taken from the CPU now.
 */
u32 perf_simd_prepare(struct perf_regs *regs, struct perf_event *event, bool user)
{
	struct perf_simd_header hdr = perf_simd_header(&event->attr, user);

	regs->abi |= PERF_SAMPLE_REGS_ABI_SIMD;
	if (!regs->ext)
		regs->ext = perf_get_ext_regs(event, user);

	return sizeof(hdr) + sizeof(u64) * (hdr.nr_vectors * hdr.vector_qwords +
					    hdr.nr_pred * hdr.pred_qwords);
}

/* Copy in place, except for the one register that meets the end of a page. */
static __always_inline void
perf_simd_output_class(struct perf_output_handle *handle, const struct perf_ext_regs *ext,
		       unsigned int nr, unsigned int qwords, perf_simd_copy_f copy)
{
	unsigned long size = qwords * sizeof(u64);
	u64 bounce[PERF_SIMD_QWORDS_MAX];
	unsigned int reg, run;

	for (reg = 0; reg < nr; reg += run) {
		run = nr - reg;
		if (unlikely(run * size >= handle->size))
			run = (handle->size - 1) / size;

		if (likely(run)) {
			copy(perf_output_claim(handle, run * size), ext, reg, run, qwords);
		} else {
			run = 1;
			copy(bounce, ext, reg, run, qwords);
			perf_output_copy(handle, bounce, size);
		}
	}
}

void perf_simd_output(struct perf_output_handle *handle, const struct perf_regs *regs,
		      const struct perf_event_attr *attr, bool user)
{
	struct perf_simd_header hdr = perf_simd_header(attr, user);
	struct perf_simd_header *dst = perf_output_claim(handle, sizeof(hdr));

	if (likely(dst))
		*dst = hdr;
	else
		perf_output_put(handle, hdr);

	perf_simd_output_class(handle, regs->ext, hdr.nr_vectors, hdr.vector_qwords,
			       perf_simd_copy_vectors);
	perf_simd_output_class(handle, regs->ext, hdr.nr_pred, hdr.pred_qwords,
			       perf_simd_copy_preds);
}
