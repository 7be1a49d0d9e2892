// SPDX-License-Identifier: GPL-2.0
/* describe PROFILE [SWITCHES]: print what the model makes of them, for each type of core. */
#include <inttypes.h>
#include <stdio.h>

#include "rig.h"

int main(int argc, char **argv)
{
	if (argc < 2 || !pmu_configure(argv[1], argc > 2 ? argv[2] : ""))
		return 1;
	for (rig.cpu = 0; rig.cpu < 2; rig.cpu++) {
		rig.pmus[rig.cpu] = pmu_attach(rig.cpu, &rig.steps[rig.cpu]);
		printf("%x %x %x %x %" PRIx64 "\n", cpuid(1, 0, CPUID_EAX),
		       cpuid(0xa, 0, CPUID_EBX), cpuid(0x1a, 0, CPUID_EAX),
		       cpuid(0x23, 5, CPUID_EAX), rdmsr(0x1a0));
	}
	return 0;
}

void expect(uint64_t actual, uint64_t expected, const char *what, const char *file, int line)
{
	if (actual != expected)
		printf("%s:%d: unexpected %s\n", file, line, what);
}
