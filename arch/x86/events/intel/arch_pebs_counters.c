// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS: from records to event counts.
 *
 * hw.prev_count is the value of the counter that the event's count includes.
 * A record tells that its own counter has reached zero and was reloaded. Its
 * counter group tells where the captured counters stood at that moment. Both
 * are older than the live counter, so the buffer must be drained before any
 * such counter is read or written.
 */
#include "arch_pebs.h"

/*
 * Count up to the value @raw, whose top @shift bits are undefined, unless the
 * counter has been seen past it.
 */
static __always_inline void count_up_to(struct perf_event *event, u64 raw, int shift)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 delta = (s64)((raw - local64_read(&hwc->prev_count)) << shift) >> shift;

	if (delta <= 0)
		return;

	local64_add(delta, &hwc->prev_count);
	local64_add(delta, &event->count);
	local64_sub(delta, &hwc->period_left);
}

/* With all records counted, add what the counter holds, and return that. */
s64 arch_pebs_count_live(struct arch_pebs_slot *slot)
{
	struct perf_event *event = slot->event;
	s64 raw = arch_pebs_read_counter(event);

	count_up_to(event, raw, 64 - x86_pmu.cntval_bits);
	/* It is further back after a reload that left no record. */
	local64_set(&event->hw.prev_count, raw);

	return raw;
}

/*
 * A group whose values are not in the records is read from the live counters.
 * For its members to agree, bring the precise ones in @mask up to the present
 * before the first sample is made.
 */
void arch_pebs_count_ahead(struct arch_pebs_cpu *pebs, u64 mask, const void *at,
			   const void *end)
{
	struct arch_pebs_slot **slots = pebs->buf->slots;
	struct arch_pebs_record rec;

	while (at < end && (at = arch_pebs_decode(&rec, at, end)) && rec.groups) {
		u64 counters = rec.basic->counters & mask;

		while (counters) {
			struct arch_pebs_slot *slot = slots[arch_pebs_pop(&counters)];

			arch_pebs_count_records(slot, slot->counted + 1);
		}
	}

	while (mask)
		arch_pebs_count_live(slots[arch_pebs_pop(&mask)]);
}

/*
 * A record with the top-down metrics may or may not clear their registers, and
 * nothing in it tells. But the slots can fall only if it does. So a group takes
 * an interrupt for each record, when the registers have hardly moved on, until
 * the slots have fallen once or have not in this many drains.
 */
#define NR_METRICS_CHECKS	4

static struct perf_event *get_slots_event(void)
{
	return __this_cpu_read(cpu_hw_events.events[INTEL_PMC_IDX_FIXED_SLOTS]);
}

/* Inherited groups share what any of them has found. */
static struct hw_perf_event *get_metrics_state(struct perf_event *leader)
{
	return &(leader->parent ?: leader)->hw;
}

/* The slots and PERF_METRICS, or NULL. */
static const u64 *get_metrics_pair(const struct arch_pebs_counters *counters)
{
	if (counters->metrics != ARCH_PEBS_HAS_METRICS)
		return NULL;

	return &counters->values[hweight32(counters->gp) + hweight32(counters->fixed)];
}

bool arch_pebs_metrics_are_checked(struct perf_event *leader)
{
	struct hw_perf_event *state = get_metrics_state(leader);

	return READ_ONCE(state->pebs_metrics_cleared) ||
	       READ_ONCE(state->pebs_metrics_checks) >= NR_METRICS_CHECKS;
}

/* Look for a fall of the slots in the records from @at to @end, and after them. */
void arch_pebs_check_metrics(const void *at, const void *end)
{
	struct perf_event *leader = get_slots_event();
	struct hw_perf_event *state = get_metrics_state(leader);
	struct arch_pebs_record rec;
	u64 slots, previous = 0;
	bool has_fallen = false;
	const u64 *pair;

	if (!is_topdown_count(leader) || READ_ONCE(state->pebs_metrics_cleared))
		return;

	while (at < end && (at = arch_pebs_decode(&rec, at, end))) {
		pair = rec.groups & ARCH_PEBS_CNTR ? get_metrics_pair(rec.counters) : NULL;
		if (!pair)
			continue;

		slots = pair[0] & x86_pmu.cntval_mask;
		has_fallen |= slots < previous;
		previous = slots;
	}

	rdpmcl(3 | INTEL_PMC_FIXED_RDPMC_BASE, slots);
	if (has_fallen || slots < previous)
		WRITE_ONCE(state->pebs_metrics_cleared, true);
	else if (previous && !arch_pebs_metrics_are_checked(leader))
		WRITE_ONCE(state->pebs_metrics_checks, READ_ONCE(state->pebs_metrics_checks) + 1);
}

/*
 * The metrics are fractions of all slots since the last reset, with 8 bits, so
 * their products with the slots move both ways. Count only new maxima.
 */
static void count_topdown(struct arch_pebs_cpu *pebs, u64 slots, u64 metrics)
{
	struct perf_event **events = this_cpu_ptr(&cpu_hw_events)->events;
	struct hw_perf_event *leader = &events[INTEL_PMC_IDX_FIXED_SLOTS]->hw;
	u64 mask = pebs->counting & INTEL_PMC_MSK_TOPDOWN;

	while (mask) {
		int idx = arch_pebs_pop(&mask);
		u64 *credited = &pebs->buf->topdown[max(idx - INTEL_PMC_IDX_METRIC_BASE + 1, 0)];
		s64 delta = icl_get_topdown_value(events[idx], slots, metrics) - *credited -
			    icl_get_topdown_value(events[idx], leader->saved_slots,
						  leader->saved_metric);

		if (delta > 0) {
			local64_add(delta, &events[idx]->count);
			*credited += delta;
		}
	}
}

/* Return the counters that are left to count the plain way. */
static noinline u64 count_metrics(struct arch_pebs_cpu *pebs,
				  const struct arch_pebs_counters *counters, u64 wanted)
{
	struct perf_event *leader = get_slots_event();
	const u64 *pair = get_metrics_pair(counters);

	if (!is_topdown_count(leader))
		return wanted;

	if (pair) {
		pebs->buf->has_metrics = true;
		count_topdown(pebs, pair[0] & x86_pmu.cntval_mask, pair[1]);

		if (READ_ONCE(get_metrics_state(leader)->pebs_metrics_cleared)) {
			memset(pebs->buf->topdown, 0, sizeof(pebs->buf->topdown));
			leader->hw.saved_slots = 0;
		}
	}

	return wanted & ~INTEL_PMC_MSK_FIXED_SLOTS;
}

/* Apply the counter group of a record. Values that nobody owns are dropped. */
void arch_pebs_count_captured(struct arch_pebs_cpu *pebs,
			      const struct arch_pebs_counters *counters)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 present = counters->gp | (u64)counters->fixed << INTEL_PMC_IDX_FIXED;
	u64 wanted = pebs->counting & ARCH_PEBS_COUNTERS;
	const u64 *value = counters->values;
	int shift = 64 - x86_pmu.cntval_bits;

	if (unlikely(wanted & INTEL_PMC_MSK_FIXED_SLOTS))
		wanted = count_metrics(pebs, counters, wanted);

	for (; present; value++) {
		int idx = arch_pebs_pop(&present);

		if (unlikely(!(wanted >> idx & 1)))
			continue;
		if (is_arch_pebs_event(cpuc->events[idx]))
			arch_pebs_count_pending(pebs->buf->slots[idx]);
		else if (intel_pmu_update_reloaded(cpuc->events[idx], *value,
						   pebs->buf->rec.basic->counters))
			continue;
		count_up_to(cpuc->events[idx], *value, shift);
	}
}

/* After the last record, hand the top-down counters back in their usual state. */
void arch_pebs_finish_topdown(struct arch_pebs_cpu *pebs)
{
	u64 slots, metrics;

	rdpmcl(3 | INTEL_PMC_FIXED_RDPMC_BASE, slots);
	rdpmcl(INTEL_PMC_FIXED_RDPMC_METRICS, metrics);
	count_topdown(pebs, slots, metrics);

	intel_pmu_reset_topdown(get_slots_event(), INTEL_PMC_IDX_METRIC_END);
	pebs->buf->has_metrics = false;
	memset(pebs->buf->topdown, 0, sizeof(pebs->buf->topdown));
}
