/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The record format of architectural PEBS, and its decoder.
 *
 * A record is one or more fragments. A fragment is a header followed by the
 * groups that the header names, without gaps and in this order:
 *
 *   header | basic | aux | gpr | xer | lbr | counters | padding
 *
 * Only the size in the header leads to the next fragment. Fragments without
 * any flag are filler and can appear anywhere.
 *
 * Nothing here depends on kernel state, so that it can be fuzzed in user space.
 */
#ifndef _INTEL_ARCH_PEBS_RECORD_H
#define _INTEL_ARCH_PEBS_RECORD_H

#include <linux/bits.h>
#include <linux/types.h>

/* The groups have the same bits in a fragment header and in CFG_C. */
#define ARCH_PEBS_CNTR_ALLOW	BIT_ULL(35)
#define ARCH_PEBS_CNTR_GP	BIT_ULL(36)
#define ARCH_PEBS_CNTR_FIXED	BIT_ULL(37)
#define ARCH_PEBS_CNTR_METRICS	BIT_ULL(38)
#define ARCH_PEBS_CNTR		GENMASK_ULL(39, 35)
#define ARCH_PEBS_LBR_8		BIT_ULL(40)
#define ARCH_PEBS_LBR_16	BIT_ULL(41)
#define ARCH_PEBS_LBR		GENMASK_ULL(41, 40)	/* the current depth */
#define ARCH_PEBS_XMM		BIT_ULL(49)
#define ARCH_PEBS_YMMH		BIT_ULL(50)
#define ARCH_PEBS_EGPR		BIT_ULL(51)
#define ARCH_PEBS_OPMASK	BIT_ULL(53)
#define ARCH_PEBS_ZMMH		BIT_ULL(54)
#define ARCH_PEBS_HI16_ZMM	BIT_ULL(55)
#define ARCH_PEBS_XER		(GENMASK_ULL(51, 49) | GENMASK_ULL(55, 53))
#define ARCH_PEBS_GPR		BIT_ULL(61)
#define ARCH_PEBS_AUX		BIT_ULL(62)
#define ARCH_PEBS_BASIC		BIT_ULL(63)

/* The rest of a fragment header. */
#define ARCH_PEBS_HDR_SIZE	GENMASK_ULL(15, 0)
#define ARCH_PEBS_HDR_64BIT	BIT_ULL(30)
#define ARCH_PEBS_HDR_CONTINUED	BIT_ULL(31)

#define ARCH_PEBS_ALIGN		16
#define ARCH_PEBS_MAX_LBRS	64

struct arch_pebs_header {
	u64 format;
	u64 reserved;
};

struct arch_pebs_basic {
	u64 ip;			/* of the instruction that caused the record */
	u64 counters;		/* that overflowed, as in IA32_PERF_GLOBAL_CTRL */
	u64 tsc;
	u16 retire_latency;
	u16 retire_flags;
	u32 reserved[5];
};

#define ARCH_PEBS_RETIRE_VALID	BIT_ULL(0)

struct arch_pebs_aux {
	u64 address;
	u64 reserved0[4];
	u64 source;
	u16 instr_latency;
	u16 reserved1;
	u16 cache_latency;
	u16 reserved2;
	u64 tsx;
};

/* The state after the instruction that caused the record. */
struct arch_pebs_gpr {
	u64 regs[18];		/* as struct pebs_gprs of adaptive PEBS */
	u64 ssp;
	u64 reserved;
};

/* Followed by the components that the header names, written or not. */
struct arch_pebs_xer {
	u64 xstate_bv;
	u64 reserved;
};

enum arch_pebs_component {
	ARCH_PEBS_XER_XMM,
	ARCH_PEBS_XER_YMMH,
	ARCH_PEBS_XER_EGPR,
	ARCH_PEBS_XER_OPMASK,
	ARCH_PEBS_XER_ZMMH,
	ARCH_PEBS_XER_HI16_ZMM,
	ARCH_PEBS_XER_MAX,
};

struct arch_pebs_lbr {
	u64 reserved;
	u64 ctl;
	u64 depth;
	u64 last_event[3];
	u64 entries[][3];	/* from, to and info; newest first */
};

#define ARCH_PEBS_HAS_METRICS	3

struct arch_pebs_counters {
	u32 gp;
	u32 fixed;
	u32 metrics;
	u32 reserved;
	u64 values[];		/* gp, fixed, then slots and PERF_METRICS */
};

/**
 * struct arch_pebs_record - where the groups of one record are
 * @groups:	ARCH_PEBS_{BASIC,AUX,GPR,XER,LBR,CNTR}, each with all its bits
 *		if the record has that group. The member for a group that is
 *		missing here is undefined.
 * @basic:	the basic group
 * @aux:	the memory information
 * @gpr:	the general registers
 * @xer:	the vector components; NULL for one that is all zeros or absent
 * @lbr:	the branch records
 * @nr_lbr:	how many entries @lbr has room for
 * @counters:	the counter values, as many as its bitmaps name
 */
struct arch_pebs_record {
	u64				groups;
	const struct arch_pebs_basic	*basic;
	const struct arch_pebs_aux	*aux;
	const struct arch_pebs_gpr	*gpr;
	const u64			*xer[ARCH_PEBS_XER_MAX];
	const struct arch_pebs_lbr	*lbr;
	unsigned int			nr_lbr;
	const struct arch_pebs_counters	*counters;
};

const void *arch_pebs_decode(struct arch_pebs_record *rec, const void *at,
			     const void *end);
unsigned int arch_pebs_record_size(u64 groups, unsigned int nr_lbr,
				   unsigned int nr_counters);

#endif /* _INTEL_ARCH_PEBS_RECORD_H */
