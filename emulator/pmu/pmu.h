/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of Intel's core PMU: what an emulator calls. host.h has what the
 * emulator must provide in return.
 */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include <stdbool.h>
#include <stdint.h>

#include "step.h"

#define PMU_MAX_CPUS		8
#define PMU_LBR_STATE_WORDS	101

/* The PMU of one logical processor. */
struct pmu;

enum pmu_reset { PMU_POWER_ON, PMU_INIT };
enum pmu_msr_result { PMU_MSR_FOREIGN, PMU_MSR_DONE, PMU_MSR_FAULT };
enum { CPUID_EAX, CPUID_EBX, CPUID_ECX, CPUID_EDX };

/* Start a machine afresh. Bad input is reported on stderr and gives false. */
bool pmu_configure(const char *profile_path, const char *switch_text);
bool pmu_has_avx512(void);
bool pmu_has_waitpkg(void);
bool pmu_has_shadow_stacks(void);
struct pmu *pmu_attach(unsigned int cpu, struct pmu_step *step);
void pmu_reset(struct pmu *pmu, enum pmu_reset kind);

/* What the processor does. */
void pmu_load(struct pmu *pmu, uint64_t linear, uint64_t physical);
void pmu_store(struct pmu *pmu, uint64_t linear, uint64_t physical);
void pmu_flush_line(uint64_t physical);
void pmu_retire(struct pmu *pmu, uint64_t next_ip, bool next_user, unsigned int string_bytes);
void pmu_interrupt_taken(struct pmu *pmu, uint64_t from, bool from_user, uint64_t to);

/* What software asks. @regs comes in as the emulator would answer by itself. */
void pmu_cpuid(struct pmu *pmu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4]);
bool pmu_control(struct pmu *pmu, uint32_t leaf, uint32_t number, uint64_t text, uint32_t regs[4]);
enum pmu_msr_result pmu_rdmsr(struct pmu *pmu, uint32_t index, uint64_t *value);
enum pmu_msr_result pmu_wrmsr(struct pmu *pmu, uint32_t index, uint64_t value);
bool pmu_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value);

/* The registers that VM entry and exit switch without a list. */
uint64_t pmu_global_ctrl(const struct pmu *pmu);
void pmu_load_global_ctrl(struct pmu *pmu, uint64_t value);
void pmu_load_debugctl(struct pmu *pmu, uint64_t value);

/* XSAVES component 15. Saving returns the number of words that it filled. */
bool pmu_has_lbr(const struct pmu *pmu);
bool pmu_lbr_in_use(const struct pmu *pmu);
unsigned int pmu_lbr_save(const struct pmu *pmu, uint64_t state[PMU_LBR_STATE_WORDS]);
bool pmu_lbr_restore(struct pmu *pmu, const uint64_t state[PMU_LBR_STATE_WORDS]);
void pmu_lbr_init(struct pmu *pmu);

#endif
