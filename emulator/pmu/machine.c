// SPDX-License-Identifier: GPL-2.0
/* The machine's PMUs: creation and reset. */
#include "model.h"

/* In the 1 MiB below 16 MiB, where Linux does not load itself. One buffer per CPU. */
#define LEFTOVER_BUFFERS	0xf00000
#define LEFTOVER_PERIOD		100000

struct pmu pmus[PMU_MAX_CPUS];
unsigned int nr_pmus;

bool pmu_configure(const char *profile_path, const char *switch_text)
{
	nr_pmus = 0;
	cache_reset();
	predictor_reset();
	histogram_clear();
	return profile_load(profile_path, switch_text);
}

bool pmu_has_avx512(void)
{
	return switches.avx512;
}

bool pmu_has_waitpkg(void)
{
	return switches.waitpkg;
}

bool pmu_has_shadow_stacks(void)
{
	return switches.shadow_stacks;
}

/* What a kernel that was sampling precisely, and then crashed, would leave. */
static void plant_leftovers(struct pmu *pmu)
{
	struct pmu_state *state = &pmu->state;
	uint64_t reload = -LEFTOVER_PERIOD & COUNTER_BITS;

	state->pebs_base = (LEFTOVER_BUFFERS + 0x10000 * pmu->cpu) | 4;
	state->pebs_index = 0xf00ULL << 36 | INDEX_ENABLE | 0x1240;
	state->buffer_inherited = true;
	state->status = STATUS_THRESHOLD;
	state->global_ctrl = pmu->has.counters;

	for_each_bit(i, pmu->has.pebs_counters) {
		state->counters[i].value = reload;
		state->counters[i].config = CFG_PEBS_ENABLE | pmu->has.groups |
					    (reload & CFG_RELOAD);
	}
	for_each_bit(i, pmu->has.reload_targets)
		state->counters[i].causes = pmu->has.reload_causes;

	if (switches.leftovers == LEFTOVERS_RUNNING)
		state->counters[0].select = SELECT_ENABLE | SELECT_KERNEL | SELECT_USER | 0xc4;
}

static void clear_registers(struct pmu *pmu)
{
	pmu->state = (struct pmu_state){
		.global_ctrl = pmu->has.counters & GP_COUNTERS,
		.misc_enable = pmu->core->misc_enable,
	};
	for (unsigned int depth = 8; depth <= LBR_MAX_DEPTH; depth += 8)
		lbr_set_depth(pmu, depth);
	if (switches.leftovers && pmu->has.arch_pebs)
		plant_leftovers(pmu);
	pmu_reconfigure(pmu);
}

/* The types of core take turns. */
struct pmu *pmu_attach(unsigned int cpu, struct pmu_step *step)
{
	const struct core *core = &profile.cores[(cpu + switches.boot_core) % profile.nr_cores];

	if (cpu != nr_pmus || cpu == PMU_MAX_CPUS)
		return NULL;
	nr_pmus++;
	*step = (struct pmu_step){};
	pmus[cpu] = (struct pmu){ .cpu = cpu, .step = step, .core = core };
	pmus[cpu].has = core_features(core);
	clear_registers(&pmus[cpu]);
	return &pmus[cpu];
}

/* Power comes on again when the machine wakes from sleep. */
void pmu_reset(struct pmu *pmu, enum pmu_reset kind)
{
	if (kind == PMU_INIT ? switches.init_resets : switches.sleep_resets)
		clear_registers(pmu);
}

uint64_t pmu_global_ctrl(const struct pmu *pmu)
{
	return pmu->state.global_ctrl;
}

void pmu_load_global_ctrl(struct pmu *pmu, uint64_t value)
{
	pmu->state.global_ctrl = value;
	pmu_reconfigure(pmu);
}

void pmu_load_debugctl(struct pmu *pmu, uint64_t value)
{
	pmu->state.debugctl = value & DEBUGCTL_VALID;
	pmu_update_watch(pmu);
}
