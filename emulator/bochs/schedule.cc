// SPDX-License-Identifier: GPL-2.0
/*
 * Runs several CPUs, in place of Bochs's own loop. Each executes one instruction
 * a tick, as a single CPU does, and time jumps ahead while all are halted.
 */
#include "glue.h"

/* The ticks in a round, and so the step of the TSC. */
#define ROUND 16

/* Static, because an exception in the guest is a longjmp() into the loop. */
static Bit64u allowed[PMU_MAX_CPUS];	/* the icount at which a CPU's turn ends */
static unsigned int current;
static bool busy;

static void run_turn(BX_CPU_C *cpu)
{
	while (cpu->icount < allowed[current]) {
		Bit64u before = cpu->icount;

		if (cpu->activity_state == BX_CPU_C::BX_ACTIVITY_STATE_ACTIVE || cpu->pending_event)
			cpu->cpu_run_trace();
		if (cpu->icount == before) {
			allowed[current] = before;
			return;
		}
		busy = true;
	}
	busy = true;
}

void bx_pmu_run_cpus(void)
{
	if (setjmp(BX_CPU_C::jmp_buf_env)) {
		BX_CPU_C *cpu = BX_CPU(current);

		cpu->icount++;
		cpu->prev_rip = cpu->gen_reg[BX_64BIT_REG_RIP].rrx;
		cpu->speculative_rsp = false;
		busy = true;
	}

	while (!bx_pc_system.kill_bochs_request) {
		run_turn(BX_CPU(current));
		if (++current == BX_SMP_PROCESSORS) {
			BX_TICKN(busy ? ROUND : bx_pc_system.getNumCpuTicksLeftNextEvent());
			current = 0;
			busy = false;
		}
		allowed[current] += ROUND;
	}
}
