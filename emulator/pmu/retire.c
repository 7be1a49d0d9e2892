// SPDX-License-Identifier: GPL-2.0
/* What happens at the end of an instruction, and which instructions need it. */
#include "model.h"

#define STRING_BYTES_PER_INSTRUCTION 16

/* The facts without which a counter cannot change. */
static uint32_t facts_for(const struct counter *counter)
{
	uint32_t facts = counter->event.any;

	if (facts & FACT_SLOW_LOAD)
		facts |= FACT_LOAD;
	if (counter->select & (SELECT_CMASK | SELECT_EDGE))
		facts |= FACT_CYCLE;
	return facts;
}

void pmu_update_watch(struct pmu *pmu)
{
	const struct pmu_state *state = &pmu->state;
	uint32_t facts = FACT_REPEATED;

	if (state->armed || pmi_needs_step(&state->pmi) || state->lbr.control & LBR_ENABLE)
		facts |= FACT_CYCLE;
	if (bts_enabled(pmu))
		facts |= FACTS_BRANCH;

	for (unsigned int user = 0; user < 2; user++) {
		pmu->step->watched[user] = facts;
		for_each_bit(i, pmu->running[user])
			pmu->step->watched[user] |= facts_for(&state->counters[i]);
	}
	if (switches.histogram)
		pmu->step->watched[0] |= FACT_CYCLE;
	if (switches.return_counts_as)
		pmu->step->watched[0] |= FACT_FAR_BRANCH;
}

/* The emulator has tallied one instruction. Correct that for a string instruction. */
static void tally_instruction(struct pmu *pmu, unsigned int string_bytes)
{
	struct pmu_step *step = pmu->step;
	uint64_t cost = !!(step->facts & FACT_RETIRED) +
			string_bytes / STRING_BYTES_PER_INSTRUCTION;

	step->executed[step->user] += cost - 1;
	if (switches.histogram && !step->user)
		histogram_add(step->ip, cost);
}

/* The latency of one load in switches.load_sampling, chosen at random, is measured. */
static bool is_sampled_slow_load(struct pmu *pmu)
{
	struct range range = { 1, switches.load_sampling };

	return range.max && access_latency(&pmu->load) > pmu->latency_threshold &&
	       draw_random(pmu, RANDOM_LOAD_SAMPLING, range) == 1;
}

static void complete_facts(struct pmu *pmu, uint64_t next_ip, bool next_user)
{
	struct pmu_step *step = pmu->step;

	if (step->facts & FACT_REPEATED && next_ip == step->ip)
		step->facts = FACT_CYCLE;
	if (step->watched[step->user] & FACT_SLOW_LOAD && step->facts & FACT_LOAD &&
	    is_sampled_slow_load(pmu))
		step->facts |= FACT_SLOW_LOAD;
	if (step->facts & FACTS_BRANCH) {
		if (branch_mispredicted(pmu, next_ip))
			step->facts |= FACT_MISPREDICT;
		if (lbr_accepts(pmu, step->facts, next_user))
			step->facts |= FACT_LBR_INSERT;
	}
	pmu->cycles = 1 + !!(step->facts & FACTS_TAKEN) + step->repeats;
}

/* The order puts an eventing branch, and its own count, in its record's LBR group. */
void pmu_retire(struct pmu *pmu, uint64_t next_ip, bool next_user, unsigned int string_bytes)
{
	struct pmu_state *state = &pmu->state;
	struct pmu_step *step = pmu->step;
	uint64_t counted = 0, overflowed = 0;
	bool counts_as_user = step->user || (next_user && switches.return_counts_as);

	complete_facts(pmu, next_ip, next_user);
	if (step->repeats || !(step->facts & FACT_RETIRED) || switches.histogram)
		tally_instruction(pmu, string_bytes);
	counters_count(pmu, counts_as_user, &counted, &overflowed);

	if (state->lbr.control & LBR_ENABLE)
		lbr_count(pmu, counted);
	if (step->facts & FACT_LBR_INSERT)
		lbr_branch(pmu, step->ip, step->user, next_ip, step->facts);
	if (step->facts & FACTS_TAKEN && state->debugctl & DEBUGCTL_BTS)
		bts_branch(pmu, step->ip, next_ip, next_user, step->facts);

	if (overflowed | state->armed) {
		counters_overflow(pmu, overflowed);
		pebs_step(pmu, counted, overflowed);
		counters_auto_reload(pmu, overflowed);
	}
	if (pmi_needs_step(&state->pmi))
		pmi_step(pmu);
	step->repeats = 0;
}

/* An interrupt or exception is traced as a branch, but is no instruction. */
void pmu_interrupt_taken(struct pmu *pmu, uint64_t from, bool from_user, uint64_t to)
{
	pmu->tallies.interrupts++;
	if (lbr_accepts(pmu, FACT_FAR_BRANCH, false)) {
		pmu->state.lbr.last_event = *lbr_entry(pmu, 0);
		lbr_branch(pmu, from, from_user, to, FACT_FAR_BRANCH);
	}
	bts_branch(pmu, from, to, false, FACT_FAR_BRANCH);
}
