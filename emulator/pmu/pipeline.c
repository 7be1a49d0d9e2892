// SPDX-License-Identifier: GPL-2.0
/*
 * An invented pipeline, simple enough for a test to predict.
 *
 * An instruction takes one cycle, a taken branch a second one, and a string
 * instruction one more per iteration. A cycle has eight slots:
 *
 *   first cycle         4 retiring, 1 front end, 3 back end
 *   after a branch      8 front end, or bad speculation if it was mispredicted
 *   string iteration    1 retiring (heavy), 7 back end
 */
#include <string.h>

#include "model.h"

#define SLOTS_PER_CYCLE	8
#define PREDICTIONS	1024

/* Each branch is predicted to go where it went the last time. */
static uint64_t predictions[PMU_MAX_CPUS][PREDICTIONS];

void predictor_reset(void)
{
	memset(predictions, 0, sizeof(predictions));
}

bool branch_mispredicted(const struct pmu *pmu, uint64_t target)
{
	uint64_t *prediction = &predictions[pmu->cpu][pmu->step->ip % PREDICTIONS];

	if (!(pmu->step->facts & (FACTS_CONDITIONAL | FACT_INDIRECT_CALL | FACT_INDIRECT_JUMP)) ||
	    *prediction == target)
		return false;
	*prediction = target;
	return true;
}

uint64_t instruction_weight(const struct pmu *pmu, enum weight weight)
{
	uint32_t facts = pmu->step->facts;
	uint64_t repeats = pmu->step->repeats;
	uint64_t bubble = facts & FACTS_TAKEN ? SLOTS_PER_CYCLE : 0;
	uint64_t wasted = facts & FACT_MISPREDICT ? bubble : 0;
	uint64_t stalled = 3 + 7 * repeats;

	switch (weight) {
	case WEIGHT_ONE:
		break;
	case WEIGHT_CYCLES:
		return pmu->cycles;
	case WEIGHT_REF_CYCLES:
		return repeats ? repeats : 1;	/* as the TSC advances */
	case WEIGHT_SLOTS:
		return SLOTS_PER_CYCLE * pmu->cycles;
	case WEIGHT_RETIRING:
		return 4 + repeats;
	case WEIGHT_HEAVY:
		return repeats;
	case WEIGHT_BAD_SPECULATION:
	case WEIGHT_MISPREDICTS:
		return wasted;
	case WEIGHT_FRONTEND:
		return 1 + bubble - wasted;
	case WEIGHT_FETCH_LATENCY:
		return bubble - wasted;
	case WEIGHT_BACKEND:
		return stalled;
	case WEIGHT_MEMORY_BOUND:
		return facts & (FACT_LOAD | FACT_STORE) ? stalled : 0;
	}
	return 1;
}
