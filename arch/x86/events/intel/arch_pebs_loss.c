// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS: estimates of the records that were dropped.
 *
 * The hardware does not count what it drops from a full buffer, and a damaged
 * record hides those behind it. Each event is taken to have gone on at its
 * recent rate, from the last valid record to the drain.
 */
#include "arch_pebs.h"

/* With fewer records in the buffer, use the rate since the event was started. */
#define MIN_RATE_RECORDS	4

/* The records of @slot between the last valid one of any event and the drain. */
static u64 extrapolate_records(struct arch_pebs_slot *slot, u64 valid_tsc, u64 drain_tsc)
{
	u64 records = slot->total_records + slot->records, since = slot->start_tsc;
	u64 until = max(slot->last_tsc, slot->lost_tsc);

	if (slot->records >= MIN_RATE_RECORDS) {
		records = slot->records - 1;
		since = slot->first_tsc;
	}

	if (!records || until <= since)
		return 0;

	/* Its next record was due one interval after its last, unless it has slowed down. */
	until = max(until, valid_tsc - div64_u64(until - since, records));
	if (drain_tsc <= until)
		return 0;

	return mul_u64_u64_div_u64(drain_tsc - until, min(records, until - since), until - since);
}

/* Count @lost records of @slot as if they had been written, and report them. */
static void account_lost_records(struct arch_pebs_slot *slot, u64 lost, u64 drain_tsc)
{
	struct perf_event *event = slot->event;

	slot->lost_tsc = drain_tsc;
	slot->total_records += lost;
	arch_pebs_count_periods(slot, lost);
	event->hw.last_period = slot->interval;
	event->hw.pebs_delay = 0;
	perf_event_account_lost(event, lost);
}

/**
 * arch_pebs_report_loss - report and count the records that a drain did not get
 * @buf: the buffer, whose valid records have been delivered
 * @active: the counters that run a precise event
 * @dropped: an unknown number of records is missing
 * @unread_size: bytes in the buffer from the first damaged record on
 */
void arch_pebs_report_loss(struct arch_pebs_buffer *buf, u64 active, bool dropped,
			   unsigned int unread_size)
{
	struct arch_pebs_slot *slot, *busiest = NULL;
	u64 mask, valid_tsc = 0;

	for (mask = active; mask;) {
		slot = buf->slots[arch_pebs_pop(&mask)];
		valid_tsc = max(valid_tsc, slot->last_tsc);
		if (!busiest || slot->records > busiest->records)
			busiest = slot;
	}

	for (mask = active; mask;) {
		u64 lost, overflows, unread;
		s64 counter;

		slot = buf->slots[arch_pebs_pop(&mask)];
		arch_pebs_count_pending(slot);
		counter = arch_pebs_read_counter(slot->event);
		lost = extrapolate_records(slot, valid_tsc, buf->drain_tsc);

		if (!dropped) {
			unread = DIV_ROUND_UP(unread_size, slot->record_size);
			lost = hweight64(active) == 1 ? unread : min(lost, unread);
		}

		/* Some record was lost, and a counter that is further back was reloaded. */
		if (slot == busiest || counter < local64_read(&slot->event->hw.prev_count))
			lost = max(lost, 1);

		/*
		 * A dropped record may not reload its counter. That counter then
		 * has the exact count, and reports its samples as overdue.
		 */
		if (dropped && counter >= 0) {
			overflows = div64_u64(counter, slot->reload) + 1;
			lost = lost > 2 * overflows ? lost - overflows : 0;
		}

		if (lost)
			account_lost_records(slot, lost, buf->drain_tsc);
	}
}
