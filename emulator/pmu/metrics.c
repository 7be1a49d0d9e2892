// SPDX-License-Identifier: GPL-2.0
/* PERF_METRICS: the slots of each top-down category, as fractions of 255. */
#include "model.h"

/* The first four categories make up the whole; the others are parts of them. */
#define LEVEL_ONE 4

void metrics_count(struct pmu *pmu)
{
	for (unsigned int i = 0; i < METRICS; i++)
		pmu->state.metrics[i] += instruction_weight(pmu, WEIGHT_RETIRING + i);
}

uint64_t metrics_read(const struct pmu *pmu)
{
	const uint64_t *slots = pmu->state.metrics;
	uint64_t total = 0, sum = 0, given = 0, value = 0;

	for (unsigned int i = 0; i < LEVEL_ONE; i++)
		total += slots[i];

	for (unsigned int i = 0; total && i < LEVEL_ONE; i++) {
		uint64_t share, part = slots[LEVEL_ONE + i] * 255 / total;

		/* Rounding the running sum makes the shares add up to 255. */
		sum += slots[i];
		share = (sum * 255 + total / 2) / total - given;
		given += share;
		value |= share << 8 * i | (part < share ? part : share) << 8 * (LEVEL_ONE + i);
	}
	return value;
}

void metrics_write(struct pmu *pmu, uint64_t value)
{
	uint64_t slots = pmu->state.counters[SLOTS_COUNTER].value;

	for (unsigned int i = 0; i < METRICS; i++)
		pmu->state.metrics[i] = slots * (value >> 8 * i & 0xff) / 255;
}

/* Called after a record that holds the slots and PERF_METRICS is written. */
void clear_recorded_metrics(struct pmu *pmu)
{
	if (switches.recorded_metrics == METRICS_CLEARED ||
	    (switches.recorded_metrics == METRICS_CLEAR_MODE &&
	     pmu->state.fixed_ctrl & FIXED_METRICS_CLEAR))
		counter_write(pmu, SLOTS_COUNTER, 0);
}
