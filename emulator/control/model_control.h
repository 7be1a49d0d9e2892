/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For programs in the guest: set the model's switches and read its tallies.
 * This needs no privilege, no system call and no C library.
 */
#ifndef MODEL_CONTROL_H
#define MODEL_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

#include "../pmu/protocol.h"

static inline bool model_request(uint32_t leaf, uint32_t number, const char *text, uint64_t *result)
{
	uintptr_t address = (uintptr_t)text;
	uint32_t unused;

	/* The model cannot fault a page in. */
	for (const volatile char *c = text; c && *c; c++)
		;
	__asm__ volatile("cpuid" : "+a"(leaf), "=b"(unused), "+c"(number), "+d"(address)
			 : : "memory");
	*result = (uint64_t)address << 32 | number;
	return leaf == MODEL_DONE;
}

/* Set switches, such as "skid=3 fragments=varied". False if one is bad, or on silicon. */
static inline bool model_set(const char *switches)
{
	uint64_t unused;

	return model_request(MODEL_SET, 0, switches, &unused);
}

/* Read a tally of one CPU or of MODEL_ALL_CPUS. False if there is none by that name. */
static inline bool model_tally(const char *name, uint32_t cpu, uint64_t *value)
{
	return model_request(MODEL_TALLY, cpu, name, value);
}

/* Read one entry of the histogram. False after the last. */
static inline bool model_histogram(uint32_t number, uint64_t *address, uint64_t *count)
{
	return model_request(MODEL_HISTOGRAM_ADDRESS, number, 0, address) &&
	       model_request(MODEL_HISTOGRAM_COUNT, number, 0, count);
}

#endif
