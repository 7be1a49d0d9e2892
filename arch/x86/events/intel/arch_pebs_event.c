// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS: the life of an event on a counter.
 *
 * A record names counters, not events, and the counts depend on the order of
 * records and live values. So whatever starts, stops or reads a counter that
 * writes records, or whose value appears in them, drains the buffer first.
 *
 * The hardware always reloads a precise counter. What it cannot do, a period
 * above ARCH_PEBS_MAX_RELOAD or a new one, is put right after the drain.
 */
#include <asm/timer.h>

#include "arch_pebs.h"

/*
 * The timer bounds the wait of a record, however rare the event and whether or
 * not a tick runs. It leaves a millisecond for its own latency, and its slack
 * lets it share the interrupt of a tick.
 */
#define TIMER_LIMIT_NS	(PERF_BATCH_MAX_WAIT_NS - NSEC_PER_MSEC)
#define TIMER_SLACK_NS	MIN(TICK_NSEC, TIMER_LIMIT_NS / 2)

/* A counter that is further past its overflow is restarted, not waited for. */
#define MAX_SKID	1024

/* What a record can grow by when it is split into fragments. */
#define FRAGMENT_SLACK	256

#define CFG_C_RELOAD	GENMASK_ULL(31, 0)
#define CFG_C_PEBS_EN	ARCH_PEBS_BASIC
#define CFG_C_CAPTURE	(ARCH_PEBS_CNTR_ALLOW | ARCH_PEBS_CNTR_GP | \
			 ARCH_PEBS_CNTR_FIXED | ARCH_PEBS_CNTR_METRICS)

/*
 * Between enter and leave the counters stand still, but an interrupt that was
 * already on its way can arrive at any instruction. It finds @busy set, and
 * leaves the buffer and the counters that depend on it alone.
 */
static int arch_pebs_enter(struct arch_pebs_cpu *pebs)
{
	int enabled = __intel_pmu_quiesce();

	WRITE_ONCE(pebs->busy, true);
	barrier();

	return enabled;
}

/* Let the counters whose overflow had to be ignored overflow again at once. */
static noinline void repeat_overflows(struct arch_pebs_cpu *pebs)
{
	u64 late = pebs->late;

	pebs->late = 0;
	while (late) {
		struct perf_event *event =
			__this_cpu_read(cpu_hw_events.events[arch_pebs_pop(&late)]);

		if (!event || is_arch_pebs_event(event) || is_topdown_count(event))
			continue;

		x86_perf_event_update(event);
		if (local64_read(&event->hw.period_left) > 0)
			continue;
		local64_set(&event->hw.period_left, 1);
		x86_perf_event_set_period(event);
	}
}

static void arch_pebs_leave(struct arch_pebs_cpu *pebs, int enabled)
{
	barrier();
	WRITE_ONCE(pebs->busy, false);
	barrier();

	if (unlikely(pebs->late))
		repeat_overflows(pebs);

	__intel_pmu_resume(enabled);
}

/* How many bytes of records may wait on behalf of @slot, one of @nr_active. */
static u64 batch_limit(struct arch_pebs_slot *slot, unsigned int nr_active)
{
	struct perf_event *event = slot->event;
	unsigned int sample_size;
	u64 limit;

	if (!(event->hw.flags & PERF_X86_EVENT_LARGE_PEBS) ||
	    arch_pebs_batching(event) != ARCH_PEBS_BATCHED)
		return 0;

	if (arch_pebs_reads_group(event) && is_topdown_count(event->group_leader) &&
	    !arch_pebs_metrics_are_checked(event->group_leader))
		return 0;

	/*
	 * Registers and branches take no more room in a sample than in a record,
	 * but branch counters do. All events can share a ring, and a record can be
	 * a sample of each.
	 */
	sample_size = slot->record_size + event->header_size + event->id_header_size;
	if (is_branch_counters_group(event))
		sample_size += x86_pmu.lbr_nr * sizeof(u64);
	limit = div_u64((u64)perf_batch_max_size(event) * slot->record_size,
			sample_size * nr_active);

	/* The tick drains. Interrupt only for a period that is far too short. */
	if (event->attr.freq)
		limit = min_t(u64, limit,
			      slot->record_size * (2 * ((u32)event->attr.sample_freq / HZ) + 2));

	return limit;
}

static noinline u64 batch_threshold(struct arch_pebs_cpu *pebs)
{
	u64 active = __this_cpu_read(cpu_hw_events.pebs_enabled);
	/* The other half is for the records that the interrupt's skid lets in. */
	s64 threshold = ARCH_PEBS_BUFFER_SIZE / 2;
	s64 room = ARCH_PEBS_BUFFER_SIZE - SZ_4K;
	unsigned int nr_active = hweight64(active);

	while (active && threshold) {
		struct arch_pebs_slot *slot = pebs->buf->slots[arch_pebs_pop(&active)];

		threshold = min_t(s64, threshold, batch_limit(slot, nr_active));
		/* All counters can fire together, each with a record of its own. */
		room -= slot->record_size + FRAGMENT_SLACK;
	}

	return round_down(max(min(threshold, room), ARCH_PEBS_EACH_RECORD), ARCH_PEBS_ALIGN);
}

/* Where in the buffer the events that now run need an interrupt. */
u64 arch_pebs_threshold(struct arch_pebs_cpu *pebs)
{
	if (!__this_cpu_read(perf_nr_batched_events) || pebs->uncaptured)
		return ARCH_PEBS_EACH_RECORD;

	return batch_threshold(pebs);
}

/* The CFG_C bits that make counter @idx show in records, and its records show the rest. */
static u64 capture_bits(struct cpu_hw_events *cpuc, int idx)
{
	if (!(cpuc->pebs_captured & BIT_ULL(idx)))
		return 0;
	if (!(cpuc->pebs_enabled & BIT_ULL(idx)))
		return ARCH_PEBS_CNTR_ALLOW;
	if (cpuc->pebs_captured & BIT_ULL(GLOBAL_STATUS_PERF_METRICS_OVF_BIT))
		return CFG_C_CAPTURE;

	return CFG_C_CAPTURE & ~ARCH_PEBS_CNTR_METRICS;
}

static s64 limit_period(struct perf_event *event, s64 period)
{
	x86_pmu.limit_period(event, &period);
	return period;
}

/* Use hw.sample_period from the next overflow on. */
static void program_reload(struct arch_pebs_slot *slot)
{
	struct perf_event *event = slot->event;
	int idx = event->hw.idx;

	slot->period = event->hw.sample_period;
	slot->interval = limit_period(event, slot->period);
	slot->reload = min(slot->interval, ARCH_PEBS_MAX_RELOAD);

	if (unlikely(__this_cpu_read(arch_pebs_cpu.off)))
		return;

	intel_pmu_update_cfg_c(idx, ~0ULL,
			       CFG_C_PEBS_EN | slot->groups | (-slot->reload & CFG_C_RELOAD) |
			       capture_bits(this_cpu_ptr(&cpu_hw_events), idx));
}

/* Start a fresh period, as the core asks by clearing hw.period_left. Return its length. */
static noinline s64 restart_period(struct arch_pebs_slot *slot)
{
	struct hw_perf_event *hwc = &slot->event->hw;
	s64 old_left = -local64_read(&hwc->prev_count);

	if (!slot->event->attr.freq || old_left <= 0) {
		hwc->last_period = slot->interval;
		hwc->pebs_delay = 0;
		return slot->interval;
	}

	/*
	 * In frequency mode the periods must add up to the count, so only cut the
	 * running one short. The core asks at every tick while it aims for a period
	 * below the hardware's minimum, so never make it longer.
	 */
	if (old_left <= slot->interval)
		return old_left;

	hwc->last_period -= old_left - slot->interval;
	return slot->interval;
}

/* Set the counter to overflow after hw.period_left events. */
static void program_counter(struct arch_pebs_slot *slot)
{
	struct perf_event *event = slot->event;
	struct hw_perf_event *hwc = &event->hw;
	s64 left = local64_read(&hwc->period_left);
	s64 first;

	if (left <= 0)
		left = restart_period(slot);

	first = limit_period(event, min_t(s64, left, x86_pmu.max_period));
	slot->excess = max(left - first, 0);

	if (unlikely(first > left)) {
		/* The minimum is on what is written. An untouched counter just goes on. */
		if (arch_pebs_read_counter(event) == -left) {
			local64_set(&hwc->prev_count, -left);
			return;
		}
		hwc->last_period += first - left;
		hwc->pebs_delay += first - left;
	}

	local64_set(&hwc->prev_count, -first);
	wrmsrl(hwc->event_base, -first & x86_pmu.cntval_mask);
}

static s64 events_left(struct arch_pebs_slot *slot)
{
	return slot->excess - arch_pebs_count_live(slot);
}

/*
 * How many events ago a sample was due. A record that does not come leaves its
 * counter running on. And a counter that stops close to its overflow can start
 * further from it, which goes on for ever if it stops often enough;
 * hw.pebs_delay is the sum of those extensions of the current period.
 */
static s64 get_overdue_events(struct arch_pebs_slot *slot, s64 left)
{
	return slot->event->hw.pebs_delay - left;
}

/* Report the samples that were due, and return what is left of the current period. */
static noinline s64 skip_overdue(struct arch_pebs_slot *slot, s64 left)
{
	u64 into, missed = div64_u64_rem(get_overdue_events(slot, left), slot->interval, &into) + 1;

	perf_event_account_lost(slot->event, missed);
	slot->event->hw.last_period = slot->interval;
	slot->event->hw.pebs_delay = 0;

	return slot->interval - into;
}

/* The reverse of program_counter(). A record that is still in its skid is due at once. */
static void save_counter(struct arch_pebs_slot *slot)
{
	struct hw_perf_event *hwc = &slot->event->hw;
	s64 left = events_left(slot);

	if (unlikely(get_overdue_events(slot, left) >= (s64)slot->interval)) {
		left = skip_overdue(slot, left);
	} else if (unlikely(left < 1)) {
		hwc->last_period += 1 - left;
		hwc->pebs_delay += 1 - left;
		left = 1;
	}

	local64_set(&hwc->period_left, left);
	/* For restart_period(): the core can clear hw.period_left. */
	local64_set(&hwc->prev_count, -left);
}

/* Empty the buffer and rearm. Return the counters that had records. */
static __always_inline u64 __drain(struct arch_pebs_cpu *pebs, struct pt_regs *iregs)
{
	bool lost = false;
	u64 seen = arch_pebs_drain(pebs, iregs, &lost);
	/* What a counter holds after its record was dropped is not defined. */
	u64 mask = lost ? __this_cpu_read(cpu_hw_events.pebs_enabled) : seen;

	while (mask) {
		struct arch_pebs_slot *slot = pebs->buf->slots[arch_pebs_pop(&mask)];

		if (unlikely(lost || slot->excess)) {
			save_counter(slot);
			program_counter(slot);
		}
		/* A fixed period changes with a stop, which must still see the old one. */
		if (slot->period != slot->event->hw.sample_period && slot->event->attr.freq)
			program_reload(slot);
	}

	return seen;
}

static u64 drain(struct arch_pebs_cpu *pebs)
{
	return __drain(pebs, NULL);
}

/* This and the next two are for precise events, and any on a captured counter. */
void intel_arch_pebs_enable(struct perf_event *event)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	int enabled = arch_pebs_enter(pebs);
	int idx = event->hw.idx;

	drain(pebs);
	pebs->counting |= cpuc->pebs_captured & BIT_ULL(idx);

	if (is_arch_pebs_event(event)) {
		struct arch_pebs_slot *slot =
			&pebs->buf->pool[hweight64(pebs->caps.counters & (BIT_ULL(idx) - 1))];

		pebs->buf->slots[idx] = slot;
		cpuc->pebs_enabled |= BIT_ULL(idx);
		cpuc->pebs_since_pmi |= cpuc->pebs_enabled;
		slot->event = event;
		slot->groups = event->hw.pebs_groups;
		slot->extras = event->attr.sample_type & ARCH_PEBS_EXTRA_FIELDS;
		if ((slot->extras & PERF_SAMPLE_READ) &&
		    (event->attr.read_format &
		     (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)))
			slot->extras |= ARCH_PEBS_READ_TIMES;
		slot->start_tsc = rdtsc();
		slot->last_tsc = slot->start_tsc;
		slot->total_records = 0;
		slot->lost_tsc = 0;
		slot->user_only = event->attr.exclude_kernel;
		slot->record_size = arch_pebs_record_size(slot->groups |
							  capture_bits(cpuc, idx),
							  x86_pmu.lbr_nr,
							  hweight64(cpuc->pebs_captured));

		if (slot->groups & ARCH_PEBS_AUX)
			arch_pebs_start_clearing(pebs->buf);
		arch_pebs_set_threshold(pebs);
		program_reload(slot);
		program_counter(slot);
	}

	arch_pebs_leave(pebs, enabled);
}

void intel_arch_pebs_disable(struct perf_event *event)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	int enabled = arch_pebs_enter(pebs);
	int idx = event->hw.idx;

	drain(pebs);
	pebs->counting &= ~BIT_ULL(idx);

	if (is_arch_pebs_event(event)) {
		save_counter(pebs->buf->slots[idx]);
		event->hw.state |= PERF_HES_UPTODATE;

		cpuc->pebs_enabled &= ~BIT_ULL(idx);
		intel_pmu_update_cfg_c(idx, ~0ULL, capture_bits(cpuc, idx));
		if (cpuc->pebs_enabled)
			arch_pebs_set_threshold(pebs);
	}

	arch_pebs_leave(pebs, enabled);
}

/* In the middle of a drain, the count stays that of the record at hand. */
void intel_arch_pebs_read(struct perf_event *event)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	int enabled, idx = event->hw.idx;

	if (pebs->busy || (event->hw.state & PERF_HES_UPTODATE))
		return;

	/* An NMI can read an event that is only on its way to a counter. */
	if (is_arch_pebs_event(event) &&
	    (idx < 0 || !(__this_cpu_read(cpu_hw_events.pebs_enabled) & BIT_ULL(idx)) ||
	     pebs->buf->slots[idx]->event != event))
		return;

	enabled = arch_pebs_enter(pebs);
	drain(pebs);
	if (is_arch_pebs_event(event))
		arch_pebs_count_live(pebs->buf->slots[idx]);
	else
		x86_pmu.update(event);
	arch_pebs_leave(pebs, enabled);
}

/*
 * Write out the records that wait, before what they are relative to changes.
 * With @recheck, an event may no longer allow its records to wait.
 */
void intel_arch_pebs_flush(bool recheck)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	int enabled;

	if (!__this_cpu_read(cpu_hw_events.pebs_enabled))
		return;

	enabled = arch_pebs_enter(pebs);
	drain(pebs);
	if (recheck)
		arch_pebs_set_threshold(pebs);
	arch_pebs_leave(pebs, enabled);
}

/* Write no more records on this CPU, whichever events run or start. */
void arch_pebs_shutdown(void *unused)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	int enabled = arch_pebs_enter(pebs);
	u64 mask = __this_cpu_read(cpu_hw_events.pebs_enabled);

	drain(pebs);
	pebs->off = true;
	while (mask)
		intel_pmu_update_cfg_c(arch_pebs_pop(&mask), ~0ULL, 0);

	arch_pebs_leave(pebs, enabled);
}

/**
 * intel_arch_pebs_interrupt - the first step of a PMI
 * @regs: the interrupted registers
 * @status: IA32_PERF_GLOBAL_STATUS, with the threshold or a captured counter
 *
 * Return: the bits of @status that are left to handle.
 */
u64 intel_arch_pebs_interrupt(struct pt_regs *regs, u64 status)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	u64 seen, duration = 0;

	/* The overflow bit of a precise counter means nothing. */
	status &= ~cpuc->pebs_enabled;

	if (unlikely(pebs->busy)) {
		u64 late = status & cpuc->pebs_captured & ARCH_PEBS_COUNTERS;

		pebs->late |= late;
		return status & ~(late | GLOBAL_STATUS_ARCH_PEBS_THRESHOLD);
	}

	/* The handler has stopped the counters, and NMIs do not nest. */
	pebs->busy = true;
	seen = __drain(pebs, regs);
	pebs->busy = false;

	if (seen && pebs->buf->nr_samples > 1) {
		cpuc->pmi_samples += pebs->buf->nr_samples;
		duration = native_sched_clock_from_tsc(rdtsc()) -
			   native_sched_clock_from_tsc(pebs->buf->drain_tsc);
	}

	/* The counters in @seen pay for a threshold PMI, and for any long drain. */
	while (((status & GLOBAL_STATUS_ARCH_PEBS_THRESHOLD) || duration) && seen) {
		struct perf_event *event = cpuc->events[arch_pebs_pop(&seen)];

		if (perf_event_throttle_interrupt(event, duration) ||
		    READ_ONCE(event->pending_disable))
			x86_pmu_stop(event, 0);
	}

	return status & ~GLOBAL_STATUS_ARCH_PEBS_THRESHOLD;
}

static void set_captured(struct arch_pebs_cpu *pebs, u64 captured, u64 uncaptured)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 mask = (captured | cpuc->pebs_captured) & ARCH_PEBS_COUNTERS;
	int enabled;

	if (captured == cpuc->pebs_captured && uncaptured == pebs->uncaptured)
		return;

	enabled = arch_pebs_enter(pebs);
	drain(pebs);

	cpuc->pebs_captured = captured;
	pebs->uncaptured = uncaptured;
	pebs->counting = captured & *(u64 *)cpuc->active_mask;

	while (mask) {
		int idx = arch_pebs_pop(&mask);

		intel_pmu_update_cfg_c(idx, CFG_C_CAPTURE, capture_bits(cpuc, idx));
	}
	if (cpuc->pebs_enabled)
		arch_pebs_set_threshold(pebs);

	arch_pebs_leave(pebs, enabled);
}

/* The counters are assigned: choose those whose values go into the records. */
void intel_arch_pebs_assigned(struct cpu_hw_events *cpuc)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);
	u64 captured = 0, uncaptured = 0;
	int i, j;

	if (!pebs->nr_readers)
		return;

	for (i = 0; i < cpuc->n_events; i++) {
		struct perf_event *event = cpuc->event_list[i];
		u64 group = 0;

		if (!is_arch_pebs_event(event) || !arch_pebs_reads_group(event) ||
		    !event->group_leader->nr_siblings)
			continue;

		for (j = 0; j < cpuc->n_events; j++) {
			if (cpuc->event_list[j]->group_leader == event->group_leader)
				group |= BIT_ULL(cpuc->assign[j]);
		}

		/* This bit is also the overflow of the metrics in the status. */
		if (is_topdown_count(event->group_leader))
			group |= BIT_ULL(GLOBAL_STATUS_PERF_METRICS_OVF_BIT);

		if (group & ~arch_pebs_capturable(&pebs->caps))
			uncaptured |= BIT_ULL(cpuc->assign[i]);
		else
			captured |= group;
	}

	set_captured(pebs, captured, uncaptured);
}

enum hrtimer_restart arch_pebs_timeout(struct hrtimer *timer)
{
	struct arch_pebs_cpu *pebs = container_of(timer, struct arch_pebs_cpu, timer);
	int enabled;
	u64 mask;

	if (!pebs->nr_events)
		return HRTIMER_NORESTART;

	enabled = arch_pebs_enter(pebs);

	/* A drain that finds records sets the threshold itself. */
	mask = __this_cpu_read(cpu_hw_events.pebs_enabled);
	if (!drain(pebs) && mask)
		arch_pebs_set_threshold(pebs);
	while (mask) {
		struct arch_pebs_slot *slot = pebs->buf->slots[arch_pebs_pop(&mask)];

		if (events_left(slot) < -MAX_SKID) {
			save_counter(slot);
			program_counter(slot);
		}
	}

	arch_pebs_leave(pebs, enabled);
	hrtimer_set_expires_range_ns(timer,
				     hrtimer_cb_get_time(timer) + TIMER_LIMIT_NS - TIMER_SLACK_NS,
				     TIMER_SLACK_NS);

	return HRTIMER_RESTART;
}

void intel_arch_pebs_add(struct perf_event *event)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);

	pebs->nr_readers += arch_pebs_reads_group(event);

	/* A record does not say which task ran, and its interrupt can be late. */
	perf_sched_cb_inc(event->pmu);

	if (event->hw.flags & PERF_X86_EVENT_LARGE_PEBS)
		__this_cpu_inc(perf_nr_batched_events);
	if (!pebs->nr_events++ && !hrtimer_is_queued(&pebs->timer))
		hrtimer_start_range_ns(&pebs->timer, TIMER_LIMIT_NS - TIMER_SLACK_NS,
				       TIMER_SLACK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

void intel_arch_pebs_del(struct perf_event *event)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);

	if (arch_pebs_reads_group(event) && !--pebs->nr_readers)
		set_captured(pebs, 0, 0);

	if (event->hw.flags & PERF_X86_EVENT_LARGE_PEBS)
		__this_cpu_dec(perf_nr_batched_events);
	pebs->nr_events--;
	perf_sched_cb_dec(event->pmu);
}
