/* SPDX-License-Identifier: GPL-2.0 */
/* Fields of the PMU's registers. A counter mask has GPn at bit n and FXm at 32 + m. */
#ifndef PMU_REGISTERS_H
#define PMU_REGISTERS_H

#define BIT(n)			(1ULL << (n))
#define BITS(high, low)		((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define FIELD(value, mask)	(((value) & (mask)) >> __builtin_ctzll(mask))

#define FIRST_FIXED		32
#define SLOTS_COUNTER		(FIRST_FIXED + 3)
#define COUNTERS		48
#define GP_COUNTERS		BITS(31, 0)
#define FIXED_COUNTERS		BITS(47, 32)
#define COUNTER_BITS		BITS(47, 0)

/* CFG_A, the event select */
#define SELECT_CODE		BITS(15, 0)
#define SELECT_USER		BIT(16)
#define SELECT_KERNEL		BIT(17)
#define SELECT_EDGE		BIT(18)
#define SELECT_PIN		BIT(19)
#define SELECT_INT		BIT(20)
#define SELECT_ENABLE		BIT(22)
#define SELECT_INVERT		BIT(23)
#define SELECT_CMASK		BITS(31, 24)
#define SELECT_ADAPTIVE		BIT(34)
#define SELECT_LOG_IN_LBR	BIT(35)
#define SELECT_EQUAL		BIT(36)
#define SELECT_NO_USER_RDPMC	BIT(37)
#define SELECT_UMASK2		BITS(47, 40)

/* FIXED_CTR_CTRL, for FX0; each further counter is four bits up */
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_INT		BIT(3)
#define FIXED_ADAPTIVE		BIT(32)
#define FIXED_NO_USER_RDPMC	BIT(33)
#define FIXED_METRICS_CLEAR	BIT(14)

/* CFG_C. A record's header has the group bits in the same places. */
#define CFG_RELOAD		BITS(31, 0)
#define CFG_ALLOW_IN_RECORD	BIT(35)
#define GROUP_GP		BIT(36)
#define GROUP_FIXED		BIT(37)
#define GROUP_METRICS		BIT(38)
#define GROUP_COUNTERS		BITS(39, 35)
#define GROUP_LBR		BITS(41, 40)
#define GROUP_XMM		BIT(49)
#define GROUP_YMMH		BIT(50)
#define GROUP_EGPR		BIT(51)
#define GROUP_OPMASK		BIT(53)
#define GROUP_ZMMH		BIT(54)
#define GROUP_HI16_ZMM		BIT(55)
#define GROUP_XER		(BITS(51, 49) | BITS(55, 53))
#define GROUP_GPR		BIT(61)
#define GROUP_AUX		BIT(62)
#define GROUP_BASIC		BIT(63)
#define CFG_PEBS_ENABLE		BIT(63)
#define CFG_GROUPS		(BITS(38, 35) | GROUP_LBR | GROUP_XER | GROUP_GPR | GROUP_AUX)

/* GLOBAL_CTRL and GLOBAL_STATUS, beside the counter mask */
#define GLOBAL_METRICS		BIT(48)
#define STATUS_THRESHOLD	BIT(54)
#define STATUS_LBRS_FROZEN	BIT(58)
#define STATUS_COUNTERS_FROZEN	BIT(59)
#define STATUS_DS_BUFFER	BIT(62)

#define BASE_SIZE		BITS(3, 0)
#define BASE_ADDRESS		BITS(45, 12)

#define INDEX_OFFSET		BITS(26, 4)
#define INDEX_FULL		BIT(31)
#define INDEX_ENABLE		BIT(32)
#define INDEX_THRESHOLD		BITS(58, 36)

#define DEBUGCTL_TRACE		BIT(6)
#define DEBUGCTL_BTS		BIT(7)
#define DEBUGCTL_BTS_INT	BIT(8)
#define DEBUGCTL_BTS_OFF_KERNEL	BIT(9)
#define DEBUGCTL_BTS_OFF_USER	BIT(10)
#define DEBUGCTL_FREEZE_LBRS	BIT(11)
#define DEBUGCTL_FREEZE_COUNTERS BIT(12)
#define DEBUGCTL_VALID		(BITS(2, 0) | BITS(14, 6))

#define LBR_ENABLE		BIT(0)
#define LBR_KERNEL		BIT(1)
#define LBR_USER		BIT(2)
#define LBR_CALL_STACK		BIT(3)
#define LBR_CTL_VALID		0x7f000fULL

/* PERF_CAPABILITIES */
#define CAP_PEBS_FORMAT		BITS(11, 8)
#define CAP_FULL_WIDTH		BIT(13)
#define CAP_METRICS		BIT(15)
#define CAP_TIMING		BIT(17)
#define CAP_METRICS_CLEAR	BIT(19)

#define MISC_PERFMON		BIT(7)
#define MISC_NO_BTS		BIT(11)
#define MISC_NO_PEBS		BIT(12)

#endif
