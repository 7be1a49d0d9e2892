// SPDX-License-Identifier: GPL-2.0
/* The counters: which ones run, counting, overflow and reload. */
#include "model.h"

#define MSR_LOAD_LATENCY	0x3f6

#define RDPMC_METRICS		BIT(29)
#define RDPMC_FIXED		BIT(30)

static uint64_t fixed_select(uint64_t fixed_ctrl, unsigned int index)
{
	uint64_t bits = fixed_ctrl >> 4 * (index - FIRST_FIXED);

	return (bits & FIXED_KERNEL ? SELECT_ENABLE | SELECT_KERNEL : 0) |
	       (bits & FIXED_USER ? SELECT_ENABLE | SELECT_USER : 0) |
	       (bits & FIXED_INT ? SELECT_INT : 0) |
	       (bits & FIXED_ADAPTIVE ? SELECT_ADAPTIVE : 0) |
	       (bits & FIXED_NO_USER_RDPMC ? SELECT_NO_USER_RDPMC : 0);
}

/* Call this after any change to a register that decides what counts. */
void pmu_reconfigure(struct pmu *pmu)
{
	struct pmu_state *state = &pmu->state;
	uint64_t enabled = state->status & STATUS_COUNTERS_FROZEN ? 0 : state->global_ctrl;

	pmu->running[0] = 0;
	pmu->running[1] = 0;
	pmu->precise = pmu->has.ds_pebs ? state->ds_pebs_enable : 0;
	pmu->latency_threshold = event_msr(pmu, MSR_LOAD_LATENCY) & 0xffff;

	for_each_bit(i, pmu->has.counters) {
		struct counter *counter = &state->counters[i];

		if (i >= FIRST_FIXED)
			counter->select = fixed_select(state->fixed_ctrl, i);
		if (counter->config & CFG_PEBS_ENABLE)
			pmu->precise |= BIT(i);
		if (!(enabled & BIT(i)) || !(counter->select & SELECT_ENABLE))
			continue;

		counter->event = event_of_counter(pmu, i);
		if (counter->select & SELECT_KERNEL)
			pmu->running[0] |= BIT(i);
		if (counter->select & SELECT_USER)
			pmu->running[1] |= BIT(i);
	}
	if (state->global_ctrl)
		monitor_end_clearing(pmu);
	pebs_cancel(pmu, ~pmu->precise);
	pmu_update_watch(pmu);
}

static bool passes_cmask(uint64_t select, uint64_t events)
{
	uint64_t cmask = FIELD(select, SELECT_CMASK);

	if (!cmask)
		return events;
	return (select & SELECT_EQUAL ? events == cmask : events >= cmask) !=
	       !!(select & SELECT_INVERT);
}

/* Count cycles or edges. Only cycles go on happening after an instruction's first cycle. */
static uint64_t apply_modifiers(const struct pmu *pmu, struct counter *counter, uint64_t events)
{
	bool steady = counter->event.weight == WEIGHT_CYCLES;
	bool first = passes_cmask(counter->select, steady ? 1 : events);
	bool later = pmu->cycles > 1 ? passes_cmask(counter->select, steady) : first;
	bool before = counter->was_true;

	counter->was_true = later;
	if (counter->select & SELECT_EDGE)
		return (first && !before) + (later && !first);
	return first + later * (pmu->cycles - 1);
}

/* Count the retiring instruction, and give the masks of the counters it changed. */
void counters_count(struct pmu *pmu, bool user, uint64_t *counted, uint64_t *overflowed)
{
	uint64_t running = pmu->running[user];
	uint32_t facts = pmu->step->facts;

	for_each_bit(i, running) {
		struct counter *counter = &pmu->state.counters[i];
		const struct event *event = &counter->event;
		uint64_t events = (facts & event->any) && !(~facts & event->all);

		if (event->weight == WEIGHT_CYCLES)
			events = pmu->cycles;
		else if (events && event->weight != WEIGHT_ONE)
			events = instruction_weight(pmu, event->weight);
		if (counter->select & (SELECT_CMASK | SELECT_EDGE))
			events = apply_modifiers(pmu, counter, events);
		if (!events)
			continue;

		*counted |= BIT(i);
		counter->value += events;
		if (counter->value > COUNTER_BITS) {
			counter->value &= COUNTER_BITS;
			*overflowed |= BIT(i);
		}
	}
	if (running & BIT(SLOTS_COUNTER) && pmu->state.global_ctrl & GLOBAL_METRICS)
		metrics_count(pmu);
}

void counters_overflow(struct pmu *pmu, uint64_t overflowed)
{
	for_each_bit(i, overflowed) {
		const struct counter *counter = &pmu->state.counters[i];
		/* A counter that reloads itself interrupts with nothing to show for it. */
		uint64_t status = BIT(i) & ~counter->causes;

		pmu->state.status |= status;
		if (counter->select & SELECT_INT && (!(pmu->precise & BIT(i)) || switches.pebs_int))
			pmi_raise(pmu, status);
	}
}

void counter_reload(struct counter *counter, uint64_t excess)
{
	uint64_t reload = counter->config & CFG_RELOAD;

	if (!reload && switches.reload_zero)
		return;
	if (switches.reload_extend ? reload & BIT(31) : reload)
		reload |= BITS(47, 32);

	/* The excess must not carry the counter through an overflow unseen. */
	counter->value = reload + excess > COUNTER_BITS ? COUNTER_BITS : reload + excess;
}

void counters_auto_reload(struct pmu *pmu, uint64_t overflowed)
{
	for_each_bit(i, pmu->has.reload_targets)
		if (pmu->state.counters[i].causes & overflowed)
			counter_reload(&pmu->state.counters[i], 0);
}

void counter_write(struct pmu *pmu, unsigned int index, uint64_t value)
{
	pmu->state.counters[index].value = value;
	pebs_cancel(pmu, BIT(index));
	if (index == SLOTS_COUNTER && !value)
		metrics_write(pmu, 0);
}

bool pmu_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	bool metrics = index == RDPMC_METRICS && pmu->has.metrics;
	uint32_t number = index & ~RDPMC_FIXED;
	const struct counter *counter;

	pmu->tallies.rdpmcs++;
	if (metrics)
		number = SLOTS_COUNTER;
	else if (number >= FIRST_FIXED)
		return false;
	else if (index & RDPMC_FIXED)
		number += FIRST_FIXED;
	if (!(pmu->has.counters & BIT(number)))
		return false;

	counter = &pmu->state.counters[number];
	if (pmu->step->user && counter->select & SELECT_NO_USER_RDPMC) {
		*value = 0;
	} else if (metrics) {
		*value = metrics_read(pmu);
		if (pmu->state.fixed_ctrl & FIXED_METRICS_CLEAR)
			counter_write(pmu, SLOTS_COUNTER, 0);
	} else {
		*value = counter->value;
	}
	return true;
}
