/* SPDX-License-Identifier: GPL-2.0 */
/* Which part and which of its cores a test runs on, according to CPUID. */
#ifndef CPUS_CORES_H
#define CPUS_CORES_H

#include <cpuid.h>

#include "harness.h"

enum part { CWF, PTL, DMR, NVL };

/* Coyote Cove has the PMU of Panther Cove. */
enum core { DARKMONT = 1, COUGAR_COVE = 2, PANTHER_COVE = 4, ARCTIC_WOLF = 8 };

#define E_CORES		(DARKMONT | ARCTIC_WOLF)
#define P_CORES		(COUGAR_COVE | PANTHER_COVE)
#define OMR_CORES	(PANTHER_COVE | ARCTIC_WOLF)

static inline enum part this_part(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	switch (eax >> 4) {
	case 0xd06d:
		return CWF;
	case 0xc06c:
	case 0xd065:
	case 0xe065:
		return PTL;
	case 0x400f1:
		return DMR;
	case 0x300f1:
	case 0x300f3:
		return NVL;
	}
	fail("unknown signature %#x", eax);
}

static inline enum core this_core(void)
{
	bool atom = !strcmp(machine.pmu, "cpu_atom");

	switch (this_part()) {
	case CWF:
		return DARKMONT;
	case PTL:
		return atom ? DARKMONT : COUGAR_COVE;
	default:
		return atom ? ARCTIC_WOLF : PANTHER_COVE;
	}
}

#endif /* CPUS_CORES_H */
