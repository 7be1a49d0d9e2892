// SPDX-License-Identifier: GPL-2.0
/* The performance-monitoring interrupt, from its cause to the local APIC. */
#include "model.h"

void pmi_raise(struct pmu *pmu, uint64_t causes)
{
	struct pmu_state *state = &pmu->state;

	if (!state->pmi.pending) {
		state->pmi.pending = true;
		state->pmi.causes = 0;
		state->pmi.record_counters = 0;
		state->pmi.needs_second = false;
		state->pmi.delay = draw_random(pmu, RANDOM_PMI_DELAY, switches.pmi_delay);
		state->pmi.kernel_delay = switches.pmi_kernel_delay;
	}
	state->pmi.causes |= causes;

	if (state->debugctl & DEBUGCTL_FREEZE_LBRS && pmu->has.version >= 4)
		state->status |= STATUS_LBRS_FROZEN;
	if (state->debugctl & DEBUGCTL_FREEZE_COUNTERS && pmu->has.version >= 4) {
		state->status |= STATUS_COUNTERS_FROZEN;
		pmu_reconfigure(pmu);
	}
	pmu_update_watch(pmu);
}

static bool has_same_event_and_period(const struct counter *a, const struct counter *b)
{
	return a->event.any == b->event.any && a->event.all == b->event.all &&
	       a->event.weight == b->event.weight && !((a->config ^ b->config) & CFG_RELOAD);
}

/*
 * Two equal events, on counters with and without precise distribution, that both
 * write a record before the threshold PMI is delivered each raise a PMI.
 */
void pmi_note_record(struct pmu *pmu, uint64_t counters)
{
	const struct counter *all_counters = pmu->state.counters;
	struct pmi *pmi = &pmu->state.pmi;

	if (!switches.second_nmi || !pmi->pending || !(pmi->causes & STATUS_THRESHOLD))
		return;

	pmi->record_counters |= counters;
	for_each_bit(i, counters)
		for_each_bit(j, pmi->record_counters)
			if (has_pdist(pmu, i) != has_pdist(pmu, j) &&
			    has_same_event_and_period(&all_counters[i], &all_counters[j]))
				pmi->needs_second = true;
}

static bool deliver_pmi(struct pmu *pmu)
{
	bool delivered = host_signal_pmi(pmu->cpu);

	pmu->tallies.pmis += delivered;
	return delivered;
}

static void inject(struct pmu *pmu)
{
	switches.pmi_hold = HOLD_OFF;
	if (switches.pmi_status) {
		pmu->state.status |= switches.pmi_status;
		pmi_raise(pmu, switches.pmi_status);
	}
	pmu->state.pmi.delay = 0;
	pmu->state.pmi.kernel_delay = 0;
	pmu_update_watch(pmu);
}

/* Delays pass in instructions, so a CPU that halts ends them. */
static bool is_due(struct pmu *pmu)
{
	struct pmi *pmi = &pmu->state.pmi;

	if (switches.pmi_hold == HOLD_ON ||
	    (switches.pmi_hold == HOLD_UNTIL_FULL && !(pmu->state.pebs_index & INDEX_FULL)))
		return false;
	if (pmu->step->facts & FACT_HALT)
		return true;
	if (pmi->delay) {
		pmi->delay--;
		return false;
	}
	if (pmi->kernel_delay && !pmu->step->user)
		pmi->kernel_delay--;
	return !pmi->kernel_delay;
}

/* Called at the end of each instruction while a PMI is pending or planned. */
void pmi_step(struct pmu *pmu)
{
	struct pmi *pmi = &pmu->state.pmi;

	if (pmi->inject_in && !pmu->step->user && !--pmi->inject_in)
		inject(pmu);

	/* The handler unmasks the entry, so this NMI is latched and follows its return. */
	if (pmi->second_pending && deliver_pmi(pmu)) {
		pmi->second_pending = false;
		pmu->tallies.second_nmis++;
		pmu_update_watch(pmu);
	}
	if (!pmi->pending || !is_due(pmu))
		return;

	/* Behind a masked APIC entry, a PMI waits until software clears its cause. */
	if (deliver_pmi(pmu))
		pmi->second_pending = pmi->needs_second;
	else if (!switches.masked_pmi && pmu->state.status & pmi->causes)
		return;

	pmi->pending = false;
	pmu_update_watch(pmu);
}
