/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bochs's instrumentation interface, and the hooks that hooks.patch adds to it.
 * The macros that use pmu_step or "this" expand in methods of Bochs's CPU class.
 */
#ifndef PMU_INSTRUMENT_H
#define PMU_INSTRUMENT_H

#include "step.h"

class BX_CPU_C;
class bxInstruction_c;
struct cpuid_function_t;

const char *bx_pmu_absent_features(void);
void bx_pmu_attach(unsigned cpu);
void bx_pmu_reset(BX_CPU_C *cpu, unsigned type);
void bx_pmu_retire(BX_CPU_C *cpu, bxInstruction_c *i);
void bx_pmu_interrupt(BX_CPU_C *cpu, unsigned type, bx_address from, bool from_user);
void bx_pmu_cpuid(BX_CPU_C *cpu, cpuid_function_t *leaf);
void bx_pmu_rdpmc(BX_CPU_C *cpu);
void bx_pmu_vm_entry(BX_CPU_C *cpu);
void bx_pmu_vm_exit(BX_CPU_C *cpu, Bit32u reason);
void bx_pmu_run_cpus(void);

/* These return false for an MSR that is not the PMU's, else set *done. */
bool bx_pmu_rdmsr(BX_CPU_C *cpu, Bit32u index, Bit64u *value, bool *done);
bool bx_pmu_wrmsr(BX_CPU_C *cpu, Bit32u index, Bit64u value, bool *done);

extern "C" {
struct pmu;
void pmu_load(struct pmu *pmu, uint64_t linear, uint64_t physical);
void pmu_store(struct pmu *pmu, uint64_t linear, uint64_t physical);
void pmu_flush_line(uint64_t physical);
}

#define BX_INSTR_BEFORE_EXECUTION(cpu, i) do {				\
	pmu_step.ip = RIP;						\
	pmu_step.facts = FACT_CYCLE | FACT_RETIRED;			\
	pmu_step.user = user_pl;					\
} while (0)

#define BX_INSTR_AFTER_EXECUTION(cpu, i) do {				\
	pmu_step.executed[pmu_step.user]++;				\
	if (pmu_step.facts & pmu_step.watched[pmu_step.user])		\
		bx_pmu_retire(this, i);					\
} while (0)

#define BX_INSTR_REPEAT_ITERATION(cpu, i) do {				\
	pmu_step.facts |= FACT_REPEATED;				\
	pmu_step.repeats++;						\
} while (0)

/* Shadow stack accesses have other values of rw, and are left out. */
#define BX_INSTR_LIN_ACCESS(cpu, linear, physical, len, type, rw) do {	\
	if ((rw) == BX_READ || (rw) == BX_RW)				\
		pmu_load(pmu, linear, physical);			\
	if ((rw) == BX_WRITE || (rw) == BX_RW)				\
		pmu_store(pmu, linear, physical);			\
} while (0)

#define BX_INSTR_CNEAR_BRANCH_TAKEN(cpu, from, to)			\
	(pmu_step.facts |= (to) > pmu_step.ip ? FACT_TAKEN_FORWARD : FACT_TAKEN_BACKWARD)

#define BX_INSTR_UCNEAR_BRANCH(cpu, what, from, to)			\
	(pmu_step.facts |= (what) == BX_INSTR_IS_RET ? FACT_RETURN :	\
			   (what) == BX_INSTR_IS_CALL ? FACT_CALL :	\
			   (what) == BX_INSTR_IS_JMP ? FACT_JUMP :	\
			   (what) == BX_INSTR_IS_CALL_INDIRECT ? FACT_INDIRECT_CALL : \
			   FACT_INDIRECT_JUMP)

#define BX_INSTR_CNEAR_BRANCH_NOT_TAKEN(...)	(pmu_step.facts |= FACT_NOT_TAKEN)
#define BX_INSTR_FAR_BRANCH(...)		(pmu_step.facts |= FACT_FAR_BRANCH)
#define BX_INSTR_HLT(cpu)			(pmu_step.facts |= FACT_HALT)
#define BX_INSTR_EXCEPTION(...)			(pmu_step.repeats = 0)
#define BX_INSTR_CLFLUSH(cpu, linear, physical)	pmu_flush_line(physical)
#define BX_INSTR_INITIALIZE(cpu)		bx_pmu_attach(cpu)
#define BX_INSTR_RESET(cpu, type)		bx_pmu_reset(this, type)

#define BX_INSTR_CACHE_CNTRL(...)
#define BX_INSTR_EXIT(...)
#define BX_INSTR_EXIT_ENV()
#define BX_INSTR_HWINTERRUPT(...)
#define BX_INSTR_INIT_ENV()
#define BX_INSTR_INP(...)
#define BX_INSTR_INP2(...)
#define BX_INSTR_INTERRUPT(...)
#define BX_INSTR_MWAIT(...)
#define BX_INSTR_OPCODE(...)
#define BX_INSTR_OUTP(...)
#define BX_INSTR_PHY_ACCESS(...)
#define BX_INSTR_PREFETCH_HINT(...)
#define BX_INSTR_TLB_CNTRL(...)
#define BX_INSTR_VMEXIT(...)
#define BX_INSTR_WRMSR(...)

#endif
