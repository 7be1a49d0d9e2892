// SPDX-License-Identifier: GPL-2.0
/*
 * Decoder for architectural PEBS records. The buffer is treated as input: each
 * fragment is checked against its end, and each group against its fragment.
 */
#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/stddef.h>

#include "arch_pebs_record.h"

#define FIXED_GROUPS	(ARCH_PEBS_BASIC | ARCH_PEBS_AUX | ARCH_PEBS_GPR)
/* Header bits that could announce a group of unknown size. */
#define UNKNOWN_GROUPS	(GENMASK_ULL(48, 42) | BIT_ULL(52) | GENMASK_ULL(60, 56))
/* The groups that such a group could precede. */
#define LATE_GROUPS	(ARCH_PEBS_XER | ARCH_PEBS_LBR | ARCH_PEBS_CNTR)

#define LBR_ENTRY_SIZE	(3 * sizeof(u64))

static const struct {
	u64 group;
	u32 xstate;
	u32 size;
} components[ARCH_PEBS_XER_MAX] = {
	[ARCH_PEBS_XER_XMM]	 = { ARCH_PEBS_XMM,	 BIT_ULL(1),   256 },
	[ARCH_PEBS_XER_YMMH]	 = { ARCH_PEBS_YMMH,	 BIT_ULL(2),   256 },
	[ARCH_PEBS_XER_EGPR]	 = { ARCH_PEBS_EGPR,	 BIT_ULL(19),  128 },
	[ARCH_PEBS_XER_OPMASK]	 = { ARCH_PEBS_OPMASK,	 BIT_ULL(5),    64 },
	[ARCH_PEBS_XER_ZMMH]	 = { ARCH_PEBS_ZMMH,	 BIT_ULL(6),   512 },
	[ARCH_PEBS_XER_HI16_ZMM] = { ARCH_PEBS_HI16_ZMM, BIT_ULL(7),  1024 },
};

/*
 * Each of the functions for one group takes its start and the end of the
 * fragment, and returns the end of the group, or NULL if it does not fit.
 */

static __always_inline const void *
decode_xer(struct arch_pebs_record *rec, u64 format, const void *at, const void *end)
{
	const struct arch_pebs_xer *xer = at;
	int i;

	at = xer + 1;
	if (at > end)
		return NULL;

	/* The components can be spread over several fragments. */
	if (!(rec->groups & ARCH_PEBS_XER)) {
		for (i = 0; i < ARCH_PEBS_XER_MAX; i++)
			rec->xer[i] = NULL;
		rec->groups |= ARCH_PEBS_XER;
	}

	for (i = 0, format &= ARCH_PEBS_XER; format; i++) {
		if (!(format & components[i].group))
			continue;
		/* One in its initial state keeps the bytes of an older record. */
		rec->xer[i] = xer->xstate_bv & components[i].xstate ? at : NULL;
		format &= ~components[i].group;
		at += components[i].size;
	}

	return at <= end ? at : NULL;
}

static __always_inline const void *
decode_lbr(struct arch_pebs_record *rec, u64 *format, const void *at, const void *end)
{
	const struct arch_pebs_lbr *lbr = at;
	u64 nr, room;

	at = lbr->entries;
	if (at > end)
		return NULL;

	room = (end - at) / LBR_ENTRY_SIZE;
	if (room > ARCH_PEBS_MAX_LBRS)
		room = ARCH_PEBS_MAX_LBRS;

	if ((*format & ARCH_PEBS_LBR) != ARCH_PEBS_LBR) {
		nr = *format & ARCH_PEBS_LBR_8 ? 8 : 16;
		if (nr > room)
			return NULL;
	} else {
		nr = lbr->depth;
		/* With a bad depth, the border to the counters is unknown. */
		if (!nr || nr % 8 || nr > room) {
			if (*format & ARCH_PEBS_CNTR)
				nr = 0;
			else if (nr > room)
				nr = room;
			*format &= ~ARCH_PEBS_CNTR;
		}
	}

	rec->groups |= ARCH_PEBS_LBR;
	rec->lbr = lbr;
	rec->nr_lbr = nr;

	return lbr->entries + nr;
}

static __always_inline const void *
decode_counters(struct arch_pebs_record *rec, const void *at, const void *end)
{
	const struct arch_pebs_counters *counters = at;
	unsigned int nr;

	at = counters->values;
	if (at > end)
		return NULL;

	nr = hweight64(counters->gp | (u64)counters->fixed << 32);
	if (counters->metrics == ARCH_PEBS_HAS_METRICS)
		nr += 2;

	rec->groups |= ARCH_PEBS_CNTR;
	rec->counters = counters;
	at = counters->values + nr;

	return at <= end ? at : NULL;
}

/* The groups of variable size. Return @end, or NULL if they do not fit. */
static const void *decode_late_groups(struct arch_pebs_record *rec, u64 format,
				      const void *at, const void *end)
{
	if (format & ARCH_PEBS_XER)
		at = decode_xer(rec, format, at, end);
	if (at && (format & ARCH_PEBS_LBR))
		at = decode_lbr(rec, &format, at, end);
	if (at && (format & ARCH_PEBS_CNTR))
		at = decode_counters(rec, at, end);

	if (likely(!(format & UNKNOWN_GROUPS)))
		return at ? end : NULL;

	/* An unknown flag shifted nothing only if the sizes still add up. */
	if (!at || end - at >= ARCH_PEBS_ALIGN)
		rec->groups &= ~LATE_GROUPS;

	return end;
}

/* Point @rec at the groups of fixed size, and return where they end. */
static __always_inline const void *
decode_fixed_groups(struct arch_pebs_record *rec, u64 format, const void *at)
{
	at += sizeof(struct arch_pebs_header);

	if (format & ARCH_PEBS_BASIC) {
		rec->basic = at;
		at = rec->basic + 1;
	}
	if (format & ARCH_PEBS_AUX) {
		rec->aux = at;
		at = rec->aux + 1;
	}
	if (format & ARCH_PEBS_GPR) {
		rec->gpr = at;
		at = rec->gpr + 1;
	}

	return at;
}

static __always_inline bool fits(u64 format, const void *at, const void *end)
{
	long size = format & ARCH_PEBS_HDR_SIZE;

	return size && !(size % ARCH_PEBS_ALIGN) && size <= end - at;
}

static noinline const void *
decode_fragments(struct arch_pebs_record *rec, const void *at, const void *end)
{
	rec->groups = 0;

	while (at < end) {
		u64 format = *(const u64 *)at;
		const void *start = at, *late;

		if (!fits(format, at, end))
			return NULL;
		at += format & ARCH_PEBS_HDR_SIZE;

		if (format & ARCH_PEBS_BASIC) {
			/* A new record, although the last one is not complete. */
			if (rec->groups)
				return NULL;
		} else if (!rec->groups || !(format & ~ARCH_PEBS_HDR_SIZE)) {
			continue;
		}

		rec->groups |= format & FIXED_GROUPS;
		late = decode_fixed_groups(rec, format, start);
		if (late > at || !decode_late_groups(rec, format, late, at))
			return NULL;

		if (!(format & ARCH_PEBS_HDR_CONTINUED))
			return at;
	}

	return rec->groups ? NULL : at;
}

/**
 * arch_pebs_decode - find the groups of the next record
 * @rec: receives pointers into the buffer
 * @at: where the record, or filler, starts
 * @end: the end of what the hardware wrote, a positive multiple of
 *	 ARCH_PEBS_ALIGN bytes after @at
 *
 * If only filler is left, @rec->groups is 0.
 *
 * Return: the end of the record, or NULL if it is damaged or incomplete. There
 * is no way to find the records that follow such a record.
 */
const void *arch_pebs_decode(struct arch_pebs_record *rec, const void *at,
			     const void *end)
{
	u64 format = *(const u64 *)at;
	const void *next = at + (format & ARCH_PEBS_HDR_SIZE);

	/* The usual case is a record of one fragment. */
	if (unlikely(!(format & ARCH_PEBS_BASIC) || next > end ||
		     (format & (ARCH_PEBS_HDR_CONTINUED | (ARCH_PEBS_ALIGN - 1)))))
		return decode_fragments(rec, at, end);

	rec->groups = format & FIXED_GROUPS;
	at = decode_fixed_groups(rec, format, at);
	if (unlikely(at > next))
		return NULL;

	if (!(format & LATE_GROUPS))
		return next;
	if (!(format & (ARCH_PEBS_XER | ARCH_PEBS_LBR | UNKNOWN_GROUPS)))
		return decode_counters(rec, at, next) ? next : NULL;

	return decode_late_groups(rec, format, at, next);
}

/**
 * arch_pebs_record_size - bytes in a record of one fragment
 * @groups: the group bits, as in CFG_C
 * @nr_lbr: entries in the LBR group
 * @nr_counters: values in the counter group
 *
 * Return: the size, without padding.
 */
unsigned int arch_pebs_record_size(u64 groups, unsigned int nr_lbr,
				   unsigned int nr_counters)
{
	unsigned int size = sizeof(struct arch_pebs_header) +
			    sizeof(struct arch_pebs_basic);
	int i;

	if (groups & ARCH_PEBS_AUX)
		size += sizeof(struct arch_pebs_aux);
	if (groups & ARCH_PEBS_GPR)
		size += sizeof(struct arch_pebs_gpr);
	if (groups & ARCH_PEBS_XER) {
		size += sizeof(struct arch_pebs_xer);
		for (i = 0; i < ARCH_PEBS_XER_MAX; i++)
			size += groups & components[i].group ? components[i].size : 0;
	}
	if (groups & ARCH_PEBS_LBR)
		size += sizeof(struct arch_pebs_lbr) + nr_lbr * LBR_ENTRY_SIZE;
	if (groups & ARCH_PEBS_CNTR)
		size += sizeof(struct arch_pebs_counters) + nr_counters * sizeof(u64);

	return size;
}
