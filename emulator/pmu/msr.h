/* SPDX-License-Identifier: GPL-2.0 */
/* What lies behind an MSR address. */
#ifndef PMU_MSR_H
#define PMU_MSR_H

#include "model.h"

enum msr_kind {
	MSR_FOREIGN,	/* not the PMU's */
	MSR_ABSENT,	/* the PMU's, but not on this part */
	MSR_PLAIN, MSR_READ_ONLY, MSR_IGNORED,
	MSR_COUNTER, MSR_NARROW_COUNTER, MSR_SELECT, MSR_CFG_C, MSR_FIXED_CTRL,
	MSR_STATUS_RESET, MSR_STATUS_SET, MSR_IN_USE, MSR_METRICS, MSR_CAPABILITIES,
	MSR_MISC_ENABLE, MSR_PEBS_BASE, MSR_PEBS_INDEX, MSR_LBR_DEPTH,
};

struct msr {
	enum msr_kind kind;
	uint64_t *value;	/* NULL if it holds nothing of its own */
	uint64_t valid;		/* bits that a write may set */
	unsigned int counter;
	bool pebs;
};

struct msr msr_find(struct pmu *pmu, uint32_t index);

#endif
