/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Architectural PEBS. See Documentation/arch/x86/arch-pebs.rst for the design.
 *
 *   arch_pebs_config.c    CPUID and event attributes to register values
 *   arch_pebs_event.c     the life of an event on a counter
 *   arch_pebs_cpu.c       probing, hotplug, sleep and reboot
 *   ds.c                  the buffer, its two MSRs and the drain
 *   arch_pebs_record.c    bytes to records
 *   arch_pebs_sample.c    records to samples
 *   arch_pebs_counters.c  records to counts
 *   arch_pebs_loss.c      estimates of the records that were dropped
 *   arch_pebs_clock.c     time stamps to the clock of the event
 */
#ifndef _INTEL_ARCH_PEBS_H
#define _INTEL_ARCH_PEBS_H

#include <linux/hrtimer.h>
#include <linux/perf_batch.h>
#include <linux/sizes.h>

#include "../perf_event.h"
#include "arch_pebs_record.h"

#define ARCH_PEBS_BUFFER_SIZE	SZ_64K
/* The threshold for an interrupt after each record. */
#define ARCH_PEBS_EACH_RECORD	ARCH_PEBS_ALIGN
/* The reload field is negative and has 32 bits. */
#define ARCH_PEBS_MAX_RELOAD	BIT_ULL(31)

#define ARCH_PEBS_IDX_MAX	(INTEL_PMC_IDX_FIXED + INTEL_PMC_MAX_FIXED)
#define ARCH_PEBS_COUNTERS	GENMASK_ULL(ARCH_PEBS_IDX_MAX - 1, 0)
/* Of which at most this many are used for precise events. */
#define ARCH_PEBS_NR_SLOTS	32

/* The fields that a record supplies, beyond the IP and the time. */
#define ARCH_PEBS_REGS_FIELDS	(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER)
#define ARCH_PEBS_EXTRA_FIELDS	(ARCH_PEBS_REGS_FIELDS | PERF_PEBS_MEMINFO_TYPE | \
				 PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_READ)

/* In arch_pebs_slot::extras only: PERF_SAMPLE_READ has the enabled or running time. */
#define ARCH_PEBS_READ_TIMES	PERF_SAMPLE_TIME

/* Whether the records of an event may wait in the buffer, or why not. */
enum arch_pebs_batching {
	ARCH_PEBS_BATCHED,
	ARCH_PEBS_FOR_CALLCHAIN,
	ARCH_PEBS_FOR_USER_STACK,
	ARCH_PEBS_FOR_USER_REGS,
	ARCH_PEBS_FOR_SEGMENT_REGS,
	ARCH_PEBS_FOR_WAKEUP_EVENTS,
	ARCH_PEBS_FOR_PERIOD,
	ARCH_PEBS_FOR_CLOCK,
	ARCH_PEBS_FOR_READ,
	ARCH_PEBS_FOR_CGROUP,
	ARCH_PEBS_FOR_PAGE_SIZE,
	ARCH_PEBS_FOR_RAW,
	ARCH_PEBS_FOR_AUX,
	ARCH_PEBS_FOR_HANDLER,
	ARCH_PEBS_FOR_SYSCTL,
};

/* Time stamps from @tsc on, and for @length, are @ns + cycles * @mult >> @shift. */
struct arch_pebs_timescale {
	u64 tsc;
	u64 length;
	u64 ns;
	u32 mult;
	u32 shift;
};

/**
 * struct arch_pebs_slot - a counter that runs a precise event
 * @data:	the event's sample, prepared once per drain
 * @image:	that sample in the batch
 * @event:	the event
 * @groups:	the groups that it asks for, but for the counter group
 * @record_size: bytes in a record with them
 * @extras:	the fields that it takes from a record, beyond the IP and the time
 * @user_only:	attr.exclude_kernel
 * @dyn_size:	@data.dyn_size without the branch stack
 * @scale:	turns a time stamp into the event's clock; of length 0 unless
 *		@data is prepared
 * @period:	hw.sample_period when the counter was last programmed
 * @interval:	the same, within the limits of the hardware
 * @reload:	the part of @interval that the hardware can reload
 * @excess:	events that are left in the current interval at the next record
 * @records:	records so far in this drain
 * @counted:	records of this drain that the event's count includes
 * @first_tsc:	time stamp of the first record
 * @last_tsc:	and of the last, which can be that of an earlier drain
 * @start_tsc:	when the event was started on this counter
 * @total_records: records from then up to this drain, lost ones included
 * @lost_tsc:	up to when the lost ones have been reported
 * @first_period: length of the interval that the first record ended
 */
struct arch_pebs_slot {
	struct perf_sample_data		data;
	struct perf_sample_image	image;
	struct perf_event		*event;
	u64				groups;
	unsigned int			record_size;
	u64				extras;
	bool				user_only;
	u64				dyn_size;
	struct arch_pebs_timescale	scale;
	u64				period;
	u64				interval;
	u64				reload;
	s64				excess;
	unsigned int			records;
	unsigned int			counted;
	u64				first_tsc;
	u64				last_tsc;
	u64				start_tsc;
	u64				total_records;
	u64				lost_tsc;
	u64				first_period;
};

/**
 * struct arch_pebs_buffer - what a CPU holds only while precise events exist
 * @records:	where the hardware writes
 * @is_cleared:	each drain clears what it has read of @records
 * @drain_tsc:	when this drain began
 * @nr_samples:	its records, once for each event that they name
 * @slots:	by counter, for those that run a precise event
 * @pool:	one for each counter that can
 * @batch:	samples on their way to the ring buffers
 * @rec:	the record at hand
 * @regs:	its registers
 * @ext_regs:	its SSP and vector registers
 * @ssp_mask:	~0 if the task has a shadow stack, else 0
 * @branches:	its branch stack
 * @has_metrics: a record of this drain had the top-down metrics
 * @topdown:	slots credited to the slots event and to each metric since their
 *		registers were last cleared
 */
struct arch_pebs_buffer {
	void				*records;
	bool				is_cleared;
	u64				drain_tsc;
	unsigned int			nr_samples;
	struct arch_pebs_slot		*slots[ARCH_PEBS_IDX_MAX];
	struct arch_pebs_slot		pool[ARCH_PEBS_NR_SLOTS];
	struct perf_batch		batch;
	struct arch_pebs_record		rec;
	struct pt_regs			regs;
	struct perf_ext_regs		ext_regs;
	u64				ssp_mask;
	struct intel_lbr_sample		branches;
	bool				has_metrics;
	u64				topdown[1 + INTEL_TD_METRIC_NUM];
};

/**
 * struct arch_pebs_cpu - per-CPU state
 * @buf:	NULL until a precise event can run here, and after the last one
 * @caps:	what this CPU enumerates
 * @index:	shadow of IA32_PEBS_INDEX with an empty buffer; 0 while
 *		IA32_PEBS_BASE does not point at @buf
 * @empty:	the buffer was drained and the counters have not run since
 * @off:	the CPU is going down: write no more records
 * @busy:	see arch_pebs_enter()
 * @late:	captured counters that overflowed while @busy
 * @counting:	captured counters whose values in records belong to their event
 * @uncaptured:	precise counters that must read their group in the interrupt
 * @nr_events:	added precise events
 * @nr_readers:	those of them that sample the values of a group
 * @timer:	bounds the time that a record waits, or is waited for
 *
 * cpu_hw_events::pebs_enabled has the counters that write records, and
 * ::pebs_captured those whose values appear in records.
 */
struct arch_pebs_cpu {
	struct arch_pebs_buffer		*buf;
	struct arch_pebs_caps		caps;
	u64				index;
	bool				empty;
	bool				off;
	bool				busy;
	u64				late;
	u64				counting;
	u64				uncaptured;
	unsigned int			nr_events;
	unsigned int			nr_readers;
	struct hrtimer			timer;
};

static_assert(sizeof(struct arch_pebs_buffer) <= SZ_32K);

DECLARE_PER_CPU(struct arch_pebs_cpu, arch_pebs_cpu);

/* Remove the lowest counter from @mask, which is not empty, and return it. */
static __always_inline int arch_pebs_pop(u64 *mask)
{
	int idx = __ffs64(*mask);

	*mask &= *mask - 1;
	return idx;
}

static inline bool arch_pebs_reads_group(struct perf_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_READ) &&
	       (event->attr.read_format & PERF_FORMAT_GROUP);
}

static inline bool arch_pebs_uses_clockid(struct perf_event *event)
{
	return event->attr.use_clockid && (event->attr.sample_type & PERF_SAMPLE_TIME);
}

/* arch_pebs_config.c */
void arch_pebs_read_caps(struct arch_pebs_caps *caps);
u64 arch_pebs_xfeatures(struct pmu *pmu);
u64 arch_pebs_groups(const struct perf_event *event);
enum arch_pebs_batching arch_pebs_attr_batching(const struct perf_event *event);
enum arch_pebs_batching arch_pebs_batching(struct perf_event *event);
u64 arch_pebs_capturable(const struct arch_pebs_caps *caps);

/* arch_pebs_event.c */
u64 arch_pebs_threshold(struct arch_pebs_cpu *pebs);
void arch_pebs_shutdown(void *unused);
enum hrtimer_restart arch_pebs_timeout(struct hrtimer *timer);

/* ds.c */
int arch_pebs_get_buffers(struct perf_event *event);
void arch_pebs_put_buffers(void);
void arch_pebs_set_threshold(struct arch_pebs_cpu *pebs);
void arch_pebs_start_clearing(struct arch_pebs_buffer *buf);
void arch_pebs_detach(void *unused);
u64 arch_pebs_drain(struct arch_pebs_cpu *pebs, struct pt_regs *iregs, bool *lost);

/* arch_pebs_sample.c */
u64 arch_pebs_deliver(struct arch_pebs_cpu *pebs, u64 active, unsigned int size,
		      struct pt_regs *iregs, bool *lost);

/* arch_pebs_counters.c */
/* Count up to the reload after @nr more records. */
static __always_inline void arch_pebs_count_periods(struct arch_pebs_slot *slot, u64 nr)
{
	struct perf_event *event = slot->event;
	s64 first = -local64_read(&event->hw.prev_count);

	local64_add(max(first, 0) + (nr - 1) * slot->reload, &event->count);
	local64_set(&event->hw.prev_count, -slot->reload);
}

static __always_inline void arch_pebs_count_records(struct arch_pebs_slot *slot,
						    unsigned int records)
{
	arch_pebs_count_periods(slot, records - slot->counted);
	slot->counted = records;
}

/* Bring the count up to the last record that was delivered. */
static __always_inline void arch_pebs_count_pending(struct arch_pebs_slot *slot)
{
	if (slot->records > slot->counted)
		arch_pebs_count_records(slot, slot->records);
}

s64 arch_pebs_count_live(struct arch_pebs_slot *slot);
void arch_pebs_count_ahead(struct arch_pebs_cpu *pebs, u64 mask, const void *at,
			   const void *end);
void arch_pebs_count_captured(struct arch_pebs_cpu *pebs,
			      const struct arch_pebs_counters *counters);
bool arch_pebs_metrics_are_checked(struct perf_event *leader);
void arch_pebs_check_metrics(const void *at, const void *end);
void arch_pebs_finish_topdown(struct arch_pebs_cpu *pebs);

/* The value of the counter of @event, which is negative before its overflow. */
static __always_inline s64 arch_pebs_read_counter(struct perf_event *event)
{
	u64 raw;

	rdpmcl(event->hw.event_base_rdpmc, raw);
	return sign_extend64(raw, x86_pmu.cntval_bits - 1);
}

/* arch_pebs_loss.c */
void arch_pebs_report_loss(struct arch_pebs_buffer *buf, u64 active, bool dropped,
			   unsigned int unread_size);

/* arch_pebs_clock.c */
void arch_pebs_clock_get(void);
void arch_pebs_clock_put(void);
u64 arch_pebs_local_clock(u64 tsc);
bool arch_pebs_has_clock(struct perf_event *event);
int arch_pebs_timescale(struct perf_event *event, u64 tsc,
			struct arch_pebs_timescale *scale);

#endif /* _INTEL_ARCH_PEBS_H */
