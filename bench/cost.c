// SPDX-License-Identifier: GPL-2.0
/* Ask the emulator what the kernel has done. That itself never enters the kernel. */
#include <err.h>

#include "../emulator/control/model_control.h"
#include "bench.h"

static struct cost start;

static int64_t tally(const char *name)
{
	uint64_t value;

	if (!model_tally(name, MODEL_ALL_CPUS, &value))
		errx(1, "this machine has no tally of %s", name);
	return value;
}

void cost_start(bool histogram)
{
	int64_t before = tally("interrupts");

	/* Begin just after a timer tick, so that equal work meets equally many. */
	while (tally("interrupts") == before)
		;

	if (histogram)
		model_set("histogram=on");
	start.interrupts = tally("pmis");
	start.msrs = tally("msr_accesses");
	start.instructions = tally("kernel_instructions");
}

struct cost cost_stop(void)
{
	struct cost cost;

	cost.instructions = tally("kernel_instructions") - start.instructions;
	cost.msrs = tally("msr_accesses") - start.msrs;
	cost.interrupts = tally("pmis") - start.interrupts;
	model_set("histogram=off");

	return cost;
}
