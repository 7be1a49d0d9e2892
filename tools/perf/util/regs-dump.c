// SPDX-License-Identifier: GPL-2.0
/*
 * The register block of a sample, PERF_SAMPLE_REGS_USER or _INTR:
 *
 *	u64 abi;
 *	u64 regs[weight(mask)];			if abi is not NONE
 *	u64 nr_vectors, vector_qwords;		if abi has the SIMD flag
 *	u64 nr_pred, pred_qwords;
 *	u64 vectors[nr_vectors][vector_qwords];
 *	u64 preds[nr_pred][pred_qwords];
 */
#include <errno.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/perf_event.h>

#include "regs-dump.h"
#include "sample.h"

/* The flag decides what the bits of the mask mean, so it must match the event. */
static bool abi_fits_attr(u64 abi, const struct perf_event_attr *attr)
{
	if (!attr->sample_simd_regs_enabled)
		return !(abi & PERF_SAMPLE_REGS_ABI_SIMD);

	return abi == (PERF_SAMPLE_REGS_ABI_32 | PERF_SAMPLE_REGS_ABI_SIMD) ||
	       abi == (PERF_SAMPLE_REGS_ABI_64 | PERF_SAMPLE_REGS_ABI_SIMD);
}

/* The kernel may deliver less than the event asked for, but never more. */
static bool simd_fits_attr(const struct simd_dump *simd,
			   const struct perf_event_attr *attr, bool intr)
{
	u64 vectors = intr ? attr->sample_simd_vec_reg_intr : attr->sample_simd_vec_reg_user;
	u32 preds = intr ? attr->sample_simd_pred_reg_intr : attr->sample_simd_pred_reg_user;

	return simd->nr_vectors <= (u64)hweight64(vectors) &&
	       simd->vector_qwords <= attr->sample_simd_vec_reg_qwords &&
	       simd->nr_pred <= (u64)hweight32(preds) &&
	       simd->pred_qwords <= attr->sample_simd_pred_reg_qwords;
}

static size_t simd_qwords(const struct simd_dump *simd)
{
	return simd->nr_vectors * simd->vector_qwords + simd->nr_pred * simd->pred_qwords;
}

static size_t simd_size(const struct simd_dump *simd)
{
	return sizeof(*simd) + simd_qwords(simd) * sizeof(u64);
}

/**
 * regs_dump__parse - Point @regs into the register block at @buf.
 * @regs: Zeroed by the caller, and left so on failure.
 * @attr: The event that the sample belongs to.
 * @intr: Whether these are the interrupt or the user registers.
 * @buf: The block.
 * @len: Bytes from @buf to the end of the sample.
 *
 * Return: The block's size, -EFAULT if it is cut short, or -EINVAL if it
 * contradicts @attr.
 */
ssize_t regs_dump__parse(struct regs_dump *regs, const struct perf_event_attr *attr,
			 bool intr, const void *buf, size_t len)
{
	u64 mask = intr ? attr->sample_regs_intr : attr->sample_regs_user;
	const struct simd_dump *simd = NULL;
	const u64 *abi = buf;
	size_t size = sizeof(*abi);

	if (len < size)
		return -EFAULT;
	if (*abi == PERF_SAMPLE_REGS_ABI_NONE)
		return size;
	if (!abi_fits_attr(*abi, attr))
		return -EINVAL;

	size += hweight64(mask) * sizeof(u64);
	if (*abi & PERF_SAMPLE_REGS_ABI_SIMD) {
		if (len < size + sizeof(*simd))
			return -EFAULT;
		simd = buf + size;
		if (!simd_fits_attr(simd, attr, intr))
			return -EINVAL;
		size += simd_size(simd);
	}
	if (len < size)
		return -EFAULT;

	regs->abi = *abi;
	regs->mask = mask;
	regs->regs = (u64 *)abi + 1;
	regs->simd = simd;
	return size;
}

/* The number of entries in @regs->simd->data. */
size_t regs_dump__simd_qwords(const struct regs_dump *regs)
{
	return regs->simd ? simd_qwords(regs->simd) : 0;
}

/* The size of the block for @regs, which may be NULL. */
size_t regs_dump__size(const struct regs_dump *regs)
{
	size_t size = sizeof(u64);

	if (!regs || !regs->abi)
		return size;

	size += hweight64(regs->mask) * sizeof(u64);
	return regs->simd ? size + simd_size(regs->simd) : size;
}

/* Write the block for @regs, which may be NULL, to @buf and return its end. */
void *regs_dump__synthesize(const struct regs_dump *regs, void *buf)
{
	u64 *abi = buf;

	*abi = regs ? regs->abi : PERF_SAMPLE_REGS_ABI_NONE;
	if (*abi == PERF_SAMPLE_REGS_ABI_NONE)
		return abi + 1;

	buf = mempcpy(abi + 1, regs->regs, hweight64(regs->mask) * sizeof(u64));
	return regs->simd ? mempcpy(buf, regs->simd, simd_size(regs->simd)) : buf;
}
