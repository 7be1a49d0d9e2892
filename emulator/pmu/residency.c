// SPDX-License-Identifier: GPL-2.0
/*
 * The free-running counters of the cstate and msr PMUs.
 *
 * The emulated CPU has no sleep states. Each counter runs at its own invented
 * fraction of the TSC, so that a test can tell which MSR a driver has read.
 */
#include "model.h"

static const struct {
	uint32_t index;
	unsigned int tsc_divisor;
} counters[] = {
	{ 0x0e7, 1 },		/* MPERF */
	{ 0x0e8, 1 },		/* APERF */
	{ 0x64e, 2 },		/* productive cycles (PPERF) */
	{ 0x660, 4 },		/* core C1 */
	{ 0x3fd, 5 },		/* core C6 */
	{ 0x3fe, 8 },		/* core C7 */
	{ 0x664, 10 },		/* module C6 */
	{ 0x60d, 20 },		/* package C2 */
	{ 0x3f9, 25 },		/* package C6 */
	{ 0x632, 50 },		/* package C10 */
	{ 0x034, 100'000 },	/* SMI count */
};

/* Returns false if @index is not one of these counters. */
bool residency_read(const struct pmu *pmu, uint32_t index, uint64_t *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		if (counters[i].index == index) {
			*value = host_tsc(pmu->cpu) / counters[i].tsc_divisor;
			return true;
		}
	}
	return false;
}
