// SPDX-License-Identifier: GPL-2.0
/* From the overflow of a PEBS counter to the instruction that its record describes. */
#include "model.h"

bool has_pdist(const struct pmu *pmu, unsigned int index)
{
	const struct counter *counter = &pmu->state.counters[index];

	return pmu->has.pdist_counters & BIT(index) && counter->event.weight == WEIGHT_ONE &&
	       !counter->causes && !(counter->select & (SELECT_CMASK | SELECT_EDGE));
}

/* Forget the records that these counters still owe. */
void pebs_cancel(struct pmu *pmu, uint64_t counters)
{
	for_each_bit(i, pmu->state.armed & counters)
		pmu->tallies.cancelled[i]++;
	pmu->state.armed &= ~counters;
}

/* The armed counters whose skid ends with this instruction. */
static uint64_t advance_skid(struct pmu *pmu, uint64_t counted)
{
	uint64_t running = pmu->running[0] | pmu->running[1], due = 0;

	if (switches.stopped_record == STOPPED_WRITTEN)
		due = pmu->state.armed & ~running;
	else if (switches.stopped_record == STOPPED_DROPPED)
		pebs_cancel(pmu, ~running);

	for_each_bit(i, pmu->state.armed & (switches.skid_unit ? running : counted))
		if (!--pmu->state.counters[i].skid_left)
			due |= BIT(i);
	return due;
}

static void record(struct pmu *pmu, uint64_t counters)
{
	if (pmu->has.ds_pebs)
		ds_record(pmu, counters);
	else
		buffer_record(pmu, counters);
	if (!switches.pebs_status)
		pmu->state.status &= ~counters;
}

void pebs_step(struct pmu *pmu, uint64_t counted, uint64_t overflowed)
{
	struct pmu_state *state = &pmu->state;
	uint64_t was_armed = state->armed, due = advance_skid(pmu, counted);

	for_each_bit(i, overflowed & pmu->precise & ~state->armed) {
		uint64_t skid = has_pdist(pmu, i) ? 0 : draw_random(pmu, RANDOM_SKID, switches.skid);

		if (skid) {
			state->armed |= BIT(i);
			state->counters[i].skid_left = skid;
		} else {
			due |= BIT(i);
		}
	}
	state->armed &= ~due;
	if (state->armed != was_armed)
		pmu_update_watch(pmu);

	if (switches.simultaneous) {
		for_each_bit(i, due)
			record(pmu, BIT(i));
	} else if (due) {
		record(pmu, due);
	}
}
