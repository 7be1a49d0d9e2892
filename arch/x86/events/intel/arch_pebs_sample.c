// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS: from records to samples, in the order of the buffer.
 *
 * The first record of an event in a drain takes the slow path, which prepares a
 * whole sample. If the event is batched, the records that follow only replace
 * what a record supplies. Nothing prepared outlives the drain: between two
 * drains the task, the period and the group can all change.
 */
#include <linux/sched/clock.h>

#include <asm/shstk.h>
#include <asm/timer.h>

#include "arch_pebs.h"

#define MISC_USER	(PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP)
#define MISC_KERNEL	(PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP)

static_assert(sizeof(struct pebs_gprs) == sizeof_field(struct arch_pebs_gpr, regs));
static_assert(sizeof(struct lbr_entry) == sizeof_field(struct arch_pebs_lbr, entries[0]));

static __always_inline struct pebs_gprs *record_gprs(const struct arch_pebs_record *rec)
{
	return (struct pebs_gprs *)rec->gpr->regs;
}

static __always_inline u64 scale_tsc(const struct arch_pebs_timescale *scale, u64 tsc)
{
	return scale->ns + mul_u64_u32_shr(tsc - scale->tsc, scale->mult, scale->shift);
}

/*
 * Whether the record has the registers that the event asks for and may see.
 * The privilege filter applies to counting only: the eventing instruction can
 * enter the kernel, and a record can skid into it.
 */
static __always_inline bool has_regs(struct arch_pebs_slot *slot,
				     const struct arch_pebs_record *rec)
{
	if (!(rec->groups & ARCH_PEBS_GPR))
		return !(slot->groups & ARCH_PEBS_GPR) &&
		       !(slot->user_only && kernel_ip(rec->basic->ip));

	return !slot->user_only || !(kernel_ip(rec->basic->ip) || kernel_ip(record_gprs(rec)->ip));
}

static __always_inline void set_regs(struct arch_pebs_buffer *buf, u64 groups)
{
	const struct arch_pebs_record *rec = &buf->rec;
	struct perf_ext_regs *ext = &buf->ext_regs;

	if (groups & ARCH_PEBS_GPR) {
		struct pebs_gprs *gprs = record_gprs(rec);

		/* The field is defined only while a shadow stack is in use. */
		ext->ssp = kernel_ip(gprs->ip) ? 0 : rec->gpr->ssp & buf->ssp_mask;
		buf->regs.flags = gprs->flags | PERF_EFLAGS_EXACT;
		adaptive_pebs_save_regs(&buf->regs, gprs);
	}
	set_linear_ip(&buf->regs, rec->basic->ip);

	if (groups & rec->groups & ARCH_PEBS_XER) {
		ext->xmm	= rec->xer[ARCH_PEBS_XER_XMM];
		ext->ymmh	= rec->xer[ARCH_PEBS_XER_YMMH];
		ext->opmask	= rec->xer[ARCH_PEBS_XER_OPMASK];
		ext->zmmh	= rec->xer[ARCH_PEBS_XER_ZMMH];
		ext->hi16_zmm	= rec->xer[ARCH_PEBS_XER_HI16_ZMM];
	}
}

static noinline void set_memory(struct arch_pebs_slot *slot, const struct arch_pebs_record *rec)
{
	const struct arch_pebs_basic *basic = rec->basic;
	struct perf_sample_data *data = &slot->data;
	const struct arch_pebs_aux *aux = rec->aux;
	struct perf_event *event = slot->event;
	u64 type = event->attr.sample_type;

	data->weight.full = 0;
	if ((type & PERF_SAMPLE_WEIGHT_STRUCT) && (basic->retire_flags & ARCH_PEBS_RETIRE_VALID))
		data->weight.var3_w = basic->retire_latency;
	data->sample_flags |= PERF_SAMPLE_WEIGHT_TYPE;

	if (!(rec->groups & ARCH_PEBS_AUX))
		return;

	__setup_pebs_meminfo_group(event, data, type, aux->cache_latency, aux->instr_latency,
				   kernel_ip(aux->address) && slot->user_only ? 0 : aux->address,
				   aux->source, aux->tsx,
				   rec->groups & ARCH_PEBS_GPR ? record_gprs(rec)->ax : 0);
}

static noinline void set_branches(struct arch_pebs_buffer *buf, struct arch_pebs_slot *slot)
{
	const struct arch_pebs_record *rec = &buf->rec;
	bool present = rec->groups & ARCH_PEBS_LBR;

	slot->data.dyn_size = slot->dyn_size;
	intel_pmu_lbr_save_record(&slot->data, slot->event, &buf->branches,
				  present ? (struct lbr_entry *)rec->lbr->entries : NULL,
				  present ? rec->nr_lbr : 0);
}

/* Replace what a record supplies beyond the IP, the time and the registers. */
static __always_inline void set_extras(struct arch_pebs_buffer *buf, struct arch_pebs_slot *slot)
{
	if (slot->extras & PERF_PEBS_MEMINFO_TYPE)
		set_memory(slot, &buf->rec);
	if (slot->extras & PERF_SAMPLE_READ) {
		arch_pebs_count_pending(slot);
		if (unlikely(slot->extras & ARCH_PEBS_READ_TIMES))
			perf_sample_save_read_clock(&slot->data,
						    arch_pebs_local_clock(buf->rec.basic->tsc));
	}
	if (slot->extras & PERF_SAMPLE_BRANCH_STACK)
		set_branches(buf, slot);
}

/* Mark the blocks of registers in @fields as absent, unless they are set. */
static void omit_regs(struct arch_pebs_slot *slot, u64 fields)
{
	struct perf_sample_data *data = &slot->data;

	fields &= ~data->sample_flags;
	if (fields & PERF_SAMPLE_REGS_USER)
		data->regs_user = (struct perf_regs) {};
	if (fields & PERF_SAMPLE_REGS_INTR)
		data->regs_intr = (struct perf_regs) {};

	data->sample_flags |= fields;
	data->dyn_size += hweight64(fields & slot->event->attr.sample_type) * sizeof(u64);
}

/*
 * The stacks have changed since the record was written, so they can be unwound
 * only from the current registers. Outside the PMI, only the user's are known.
 */
static void set_stacks(struct arch_pebs_slot *slot, struct pt_regs *iregs)
{
	static struct perf_callchain_entry empty;
	struct perf_sample_data *data = &slot->data;
	u64 type = slot->event->attr.sample_type;

	if (!iregs && is_user_task(current)) {
		struct perf_regs user;

		perf_get_regs_user(&user, NULL);
		iregs = user.regs;
	}

	if (iregs) {
		perf_sample_save_callchain(data, slot->event, iregs);
		perf_sample_save_stack_regs(data, slot->event, iregs);
		return;
	}

	if (type & PERF_SAMPLE_STACK_USER)
		omit_regs(slot, PERF_SAMPLE_REGS_USER);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		data->callchain = &empty;
		data->dyn_size += sizeof(empty.nr);
		data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
	}
}

/* The registers that a record does not supply; all of them without @iregs. */
static void init_regs(struct arch_pebs_buffer *buf, unsigned long ip, struct pt_regs *iregs)
{
	if (iregs && user_mode(iregs) != kernel_ip(ip)) {
		buf->regs = *iregs;
	} else {
		memset(&buf->regs, 0, sizeof(buf->regs));
		buf->regs.ss = kernel_ip(ip) ? __KERNEL_DS : __USER_DS;
	}
	buf->regs.flags |= PERF_EFLAGS_EXACT;
	buf->ext_regs = (struct perf_ext_regs) {};
}

/* Return the length of the interval that a record ends, or 0 if it ends none. */
static u64 end_interval(struct arch_pebs_slot *slot)
{
	struct hw_perf_event *hwc = &slot->event->hw;
	u64 period = hwc->last_period;

	if (slot->excess > 0) {
		slot->excess -= slot->reload;
		return 0;
	}

	slot->excess = slot->interval - slot->reload;
	hwc->last_period = slot->interval;
	hwc->pebs_delay = 0;

	return period;
}

/* Queue the first sample of a series, and return whether more can follow it. */
static noinline bool start_series(struct arch_pebs_buffer *buf, struct arch_pebs_slot *slot)
{
	struct perf_sample_data *data = &slot->data;
	u64 dyn_size = data->dyn_size;

	/* The counts of the group are up to date. */
	data->sample_flags |= PERF_SAMPLE_READ;
	perf_prepare_sample(data, slot->event, &buf->regs);
	slot->dyn_size += data->dyn_size - dyn_size;
	perf_batch_add(&buf->batch, slot->event, data,
		       user_mode(&buf->regs) ? MISC_USER : MISC_KERNEL);

	data->period = slot->interval;
	perf_sample_image_init(&slot->image, slot->event, data);

	return !(slot->groups & ~buf->rec.groups);
}

static noinline void deliver_slow(struct arch_pebs_cpu *pebs, struct arch_pebs_slot *slot,
				  struct pt_regs *iregs)
{
	struct arch_pebs_buffer *buf = pebs->buf;
	const struct arch_pebs_record *rec = &buf->rec;
	struct perf_sample_data *data = &slot->data;
	struct perf_event *event = slot->event;
	unsigned long ip = rec->basic->ip;
	bool hidden = kernel_ip(ip) && slot->user_only;
	bool regs = has_regs(slot, rec);
	u64 period = end_interval(slot);
	bool batched, plain, timed;
	int err;

	if (slot->records == 1) {
		slot->first_tsc = rec->basic->tsc;
		slot->first_period = period;
	}

	/* An event that has reached its refresh limit is as good as stopped. */
	if (unlikely(!period || READ_ONCE(event->pending_disable)))
		goto end_series;

	perf_sample_data_init(data, 0, period);
	data->ip = hidden ? 0 : ip;
	data->sample_flags |= PERF_SAMPLE_IP;

	err = arch_pebs_timescale(event, rec->basic->tsc, &slot->scale);
	timed = !err;
	if (likely(timed)) {
		data->time = scale_tsc(&slot->scale, rec->basic->tsc);
		data->sample_flags |= PERF_SAMPLE_TIME;
	} else if (err == -ERANGE) {
		perf_batch_flush(&buf->batch);
		perf_event_account_lost(event, 1);
		goto end_series;
	}

	buf->ssp_mask = shstk_is_enabled() ? ~0ULL : 0;
	plain = !perf_event_needs_overflow(event);

	if (plain &&
	    !(event->attr.sample_type & (ARCH_PEBS_REGS_FIELDS | PERF_SAMPLE_STACK_USER))) {
		/* Only the header is made from them. */
		buf->regs.flags = PERF_EFLAGS_EXACT;
		set_linear_ip(&buf->regs, ip);
	} else {
		init_regs(buf, ip, regs ? iregs : NULL);
		set_regs(buf, regs ? slot->groups : 0);
		perf_sample_save_ext_regs(data, &buf->ext_regs);
	}

	if (event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))
		set_stacks(slot, iregs);

	batched = (event->hw.flags & PERF_X86_EVENT_LARGE_PEBS) && plain &&
		  arch_pebs_batching(event) == ARCH_PEBS_BATCHED &&
		  !(pebs->uncaptured & BIT_ULL(event->hw.idx));

	/* The task's saved user state is that of the sample only in its interrupt. */
	if (unlikely(!regs))
		omit_regs(slot, hidden && !batched && iregs ? PERF_SAMPLE_REGS_INTR :
							      ARCH_PEBS_REGS_FIELDS);

	slot->dyn_size = data->dyn_size;
	if (slot->extras)
		set_extras(buf, slot);

	if (!batched) {
		/* Keep the order, also for a handler that writes to the ring. */
		perf_batch_flush(&buf->batch);
		arch_pebs_count_pending(slot);
		if (plain)
			perf_event_output(event, data, &buf->regs);
		else
			perf_event_handle_overflow(event, data, &buf->regs);
	} else if (start_series(buf, slot) && regs && timed) {
		return;
	}

end_series:
	slot->scale.length = 0;
}

static noinline bool repeat_regs(struct arch_pebs_buffer *buf, struct arch_pebs_slot *slot)
{
	if (unlikely(!has_regs(slot, &buf->rec)))
		return false;

	set_regs(buf, slot->groups);
	return true;
}

/* Return false if the record is not like the one that started the series. */
static __always_inline bool deliver_fast(struct arch_pebs_buffer *buf,
					 struct arch_pebs_slot *slot)
{
	unsigned long ip = buf->rec.basic->ip;
	u64 tsc = buf->rec.basic->tsc;

	slot->records++;
	slot->last_tsc = tsc;

	if (unlikely(tsc - slot->scale.tsc >= slot->scale.length) ||
	    (kernel_ip(ip) && unlikely(slot->user_only)))
		return false;

	slot->data.ip = ip;
	slot->data.time = scale_tsc(&slot->scale, tsc);

	if (slot->extras) {
		if (unlikely(slot->groups & ~buf->rec.groups) ||
		    ((slot->extras & ARCH_PEBS_REGS_FIELDS) && !repeat_regs(buf, slot)))
			return false;
		set_extras(buf, slot);
	}

	perf_batch_repeat(&buf->batch, &slot->image, kernel_ip(ip) ? MISC_KERNEL : MISC_USER);
	return true;
}

/*
 * In frequency mode, adjust the period as one interrupt per record would have.
 * The first interval stands apart, because the task may have slept in it.
 */
static void retune(struct arch_pebs_slot *slot)
{
	perf_event_account_periods(slot->event, native_sched_clock_from_tsc(slot->first_tsc),
				   slot->first_period, 1);
	if (slot->records > 1)
		perf_event_account_periods(slot->event,
					   native_sched_clock_from_tsc(slot->last_tsc),
					   slot->interval, slot->records - 1);
}

/**
 * arch_pebs_deliver - turn the records in the buffer into counts and samples
 * @pebs: this CPU's state, entered
 * @active: the counters that run a precise event
 * @size: bytes in the buffer
 * @iregs: the interrupted registers, or NULL outside the PMI
 * @lost: set on entry if records were dropped; also set for a damaged one
 *
 * Return: the counters that had records.
 */
u64 arch_pebs_deliver(struct arch_pebs_cpu *pebs, u64 active, unsigned int size,
		      struct pt_regs *iregs, bool *lost)
{
	struct arch_pebs_buffer *buf = pebs->buf;
	const void *at = buf->records, *end = at + size;
	struct arch_pebs_record *rec = &buf->rec;
	bool damaged = false;
	u64 mask, seen = 0;

	guard(rcu)();
	buf->drain_tsc = rdtsc();
	buf->nr_samples = 0;

	if (unlikely(pebs->counting & INTEL_PMC_MSK_FIXED_SLOTS))
		arch_pebs_check_metrics(at, end);
	if (unlikely(pebs->uncaptured))
		arch_pebs_count_ahead(pebs, active & ~pebs->counting, at, end);

	while (at < end) {
		const void *next = arch_pebs_decode(rec, at, end);

		if (unlikely(!next)) {
			damaged = true;
			break;
		}
		at = next;

		if (rec->groups & ARCH_PEBS_CNTR)
			arch_pebs_count_captured(pebs, rec->counters);
		else if (unlikely(!rec->groups))
			break;

		for (mask = rec->basic->counters & active; mask;) {
			struct arch_pebs_slot *slot = buf->slots[arch_pebs_pop(&mask)];

			if (!deliver_fast(buf, slot))
				deliver_slow(pebs, slot, iregs);
		}
	}

	perf_batch_flush(&buf->batch);
	if (unlikely(buf->has_metrics))
		arch_pebs_finish_topdown(pebs);

	if (unlikely(*lost || damaged)) {
		arch_pebs_report_loss(buf, active, *lost, end - at);
		*lost = true;
	}

	for (mask = active; mask;) {
		int idx = arch_pebs_pop(&mask);
		struct arch_pebs_slot *slot = buf->slots[idx];

		if (!slot->records)
			continue;

		seen |= BIT_ULL(idx);
		arch_pebs_count_pending(slot);
		if (slot->event->attr.freq)
			retune(slot);
		buf->nr_samples += slot->records;
		slot->total_records += slot->records;
		slot->records = 0;
		slot->counted = 0;
		slot->scale.length = 0;
	}

	return seen;
}
