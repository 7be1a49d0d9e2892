/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the emulator notes about the instruction that it is executing. It fills
 * this in inline, and calls pmu_retire() only if a watched fact came about.
 */
#ifndef PMU_STEP_H
#define PMU_STEP_H

#include <stdint.h>

enum pmu_fact {
	/* Kinds of branch, each at its bit in the unit mask of event 0xc4. */
	FACT_TAKEN_BACKWARD	= 1 << 0,
	FACT_TAKEN_FORWARD	= 1 << 1,
	FACT_NOT_TAKEN		= 1 << 2,
	FACT_RETURN		= 1 << 3,
	FACT_INDIRECT_CALL	= 1 << 4,
	FACT_CALL		= 1 << 5,
	FACT_INDIRECT_JUMP	= 1 << 6,
	FACT_JUMP		= 1 << 7,
	FACT_FAR_BRANCH		= 1 << 8,

	FACT_CYCLE		= 1 << 9,
	/* Clear if a string instruction was interrupted and will go on. */
	FACT_RETIRED		= 1 << 10,
	FACT_REPEATED		= 1 << 11,
	FACT_HALT		= 1 << 12,
	FACT_LOCKED		= 1 << 13,

	/* The model works out the rest. */
	FACT_LOAD		= 1 << 14,
	FACT_STORE		= 1 << 15,
	FACT_SLOW_LOAD		= 1 << 16,
	FACT_L2_MISS_LOAD	= 1 << 17,
	FACT_L2_MISS_STORE	= 1 << 18,
	FACT_L3_MISS_LOAD	= 1 << 19,
	FACT_L3_MISS_STORE	= 1 << 20,
	FACT_MISPREDICT		= 1 << 21,
	FACT_LBR_INSERT		= 1 << 22,
};

struct pmu_step {
	uint64_t ip;
	uint32_t facts;
	uint32_t user;		/* 1 if it began outside ring 0, else 0 */
	uint32_t repeats;	/* iterations of a string instruction */
	uint32_t watched[2];	/* facts that need pmu_retire(), by ->user */
	uint64_t executed[2];	/* instructions so far, by ->user */
};

#endif
