/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the model, and what its files offer each other. */
#ifndef PMU_MODEL_H
#define PMU_MODEL_H

#include <stddef.h>

#include "host.h"
#include "pmu.h"
#include "registers.h"
#include "settings.h"

#define for_each_bit(bit, mask) \
	for (uint64_t bit##_rest = (mask), bit; \
	     bit##_rest && (bit = __builtin_ctzll(bit##_rest), 1); bit##_rest &= bit##_rest - 1)

#define PAGE_BYTES	4096
#define LINE_BYTES	64

#define FACTS_CONDITIONAL	(FACT_TAKEN_BACKWARD | FACT_TAKEN_FORWARD | FACT_NOT_TAKEN)
#define FACTS_BRANCH		(2 * FACT_FAR_BRANCH - 1)
#define FACTS_TAKEN		(FACTS_BRANCH & ~FACT_NOT_TAKEN)
#define FACTS_LOAD		(FACT_LOAD | FACT_SLOW_LOAD | FACT_L2_MISS_LOAD | FACT_L3_MISS_LOAD)
#define FACTS_STORE		(FACT_STORE | FACT_L2_MISS_STORE | FACT_L3_MISS_STORE)

/* How much an instruction adds to a counter. The last eight are PERF_METRICS's bytes. */
enum weight {
	WEIGHT_ONE, WEIGHT_CYCLES, WEIGHT_REF_CYCLES, WEIGHT_SLOTS,
	WEIGHT_RETIRING, WEIGHT_BAD_SPECULATION, WEIGHT_FRONTEND, WEIGHT_BACKEND,
	WEIGHT_HEAVY, WEIGHT_MISPREDICTS, WEIGHT_FETCH_LATENCY, WEIGHT_MEMORY_BOUND,
};

#define METRICS 8

/* An instruction counts if it has one of ->any and each of ->all. */
struct event {
	uint32_t any, all;
	enum weight weight;
};

struct event_kind {
	const char *name;
	struct event event;
};

struct counter {
	uint64_t value;
	uint64_t select;	/* for a fixed counter, made from FIXED_CTR_CTRL */
	uint64_t causes;	/* CFG_B */
	uint64_t config;	/* CFG_C */
	struct event event;
	uint64_t skid_left;
	bool was_true;		/* for edge detection */
};

/* What the hardware has, worked out from what it enumerates. */
struct features {
	unsigned int version;
	uint64_t counters, pebs_counters, pdist_counters;
	uint64_t reload_targets, reload_causes;
	uint64_t groups;
	uint32_t extensions;	/* CPUID.23H.0:EBX */
	bool arch_pebs, ds_pebs, metrics, lbr;
};

#define LBR_MAX_DEPTH 32

struct lbr_entry {
	uint64_t from, to, info;
};

struct lbr {
	uint64_t control, depth;
	struct lbr_entry ring[LBR_MAX_DEPTH], last_event;
	unsigned int newest;
	uint64_t cycles;	/* since the newest entry */
	uint64_t counts;	/* likewise, as in an entry's INFO */
};

struct access {
	uint64_t address;
	enum source source;
	bool tlb_miss;
};

/* A PMI on its way. */
struct pmi {
	bool pending;
	uint64_t causes;	/* status bits, or none for BTS */
	uint64_t delay, kernel_delay;
	uint64_t inject_in;
	uint64_t record_counters;	/* counters that wrote a record during the delay */
	bool needs_second;		/* a second PMI follows this one */
	bool second_pending;		/* that PMI waits for the APIC entry to be unmasked */
};

#define PREFETCH_ENTRY_COUNT 64

/* The latest L1 miss of a load instruction. Both fields are in cache lines. */
struct prefetch_entry {
	uint64_t line, stride;
};

enum random_stream { RANDOM_PMI_DELAY, RANDOM_SKID, RANDOM_LOAD_SAMPLING, RANDOM_STREAM_COUNT };

struct tallies {
	uint64_t pmis, second_nmis, interrupts, rdpmcs;
	uint64_t msr_accesses, pebs_msr_accesses, other_msr_accesses, msr_faults;
	uint64_t records, records_dropped, bts_records;
	uint64_t guest_records, stray_writes;
	uint64_t written[COUNTERS], dropped[COUNTERS], cancelled[COUNTERS];
};

/* What a reset clears. */
struct pmu_state {
	struct counter counters[COUNTERS];
	uint64_t global_ctrl, status, fixed_ctrl;
	uint64_t debugctl, misc_enable;
	uint64_t pebs_base, pebs_index;
	uint64_t ds_area, ds_pebs_enable, ds_data_config;
	uint64_t event_msrs[CORE_MSRS];
	uint64_t metrics[METRICS];
	struct lbr lbr;
	struct pmi pmi;
	uint64_t armed;		/* overflowed counters whose record is still to come */
	bool buffer_reused;	/* software has stored into the PEBS buffer */
	uint64_t cleared_bytes;	/* end of the driver's stores since it stopped the counters */
	bool buffer_inherited;	/* it is the one of the leftovers switch */
	bool driver_started;
};

struct pmu {
	unsigned int cpu;
	struct pmu_step *step;
	const struct core *core;
	struct features has;
	struct pmu_state state;
	struct tallies tallies;

	/* Worked out by pmu_reconfigure(); the first by step->user. */
	uint64_t running[2];
	uint64_t precise;
	uint64_t latency_threshold;

	struct access load, store;	/* the latest of each */
	uint64_t cycles;		/* of the retiring instruction */
	uint64_t last_ssp;
	uint64_t draw_counts[RANDOM_STREAM_COUNT];
	struct prefetch_entry prefetch_table[PREFETCH_ENTRY_COUNT];
};

/* machine.c */
extern struct pmu pmus[PMU_MAX_CPUS];
extern unsigned int nr_pmus;

/* random.c */
uint64_t draw_random(struct pmu *pmu, enum random_stream stream, struct range range);

/* cpuid.c */
struct features core_features(const struct core *core);

/* events.c */
const struct event_kind *event_kind_named(const char *name);
struct event event_of_counter(const struct pmu *pmu, unsigned int index);
uint64_t event_msr(const struct pmu *pmu, uint64_t index);

/* pipeline.c */
void predictor_reset(void);
bool branch_mispredicted(const struct pmu *pmu, uint64_t target);
uint64_t instruction_weight(const struct pmu *pmu, enum weight weight);

/* metrics.c */
void metrics_count(struct pmu *pmu);
uint64_t metrics_read(const struct pmu *pmu);
void metrics_write(struct pmu *pmu, uint64_t value);
void clear_recorded_metrics(struct pmu *pmu);

/* residency.c */
bool residency_read(const struct pmu *pmu, uint32_t index, uint64_t *value);

/* counters.c */
void pmu_reconfigure(struct pmu *pmu);
void counters_count(struct pmu *pmu, bool user, uint64_t *counted, uint64_t *overflowed);
void counters_overflow(struct pmu *pmu, uint64_t overflowed);
void counters_auto_reload(struct pmu *pmu, uint64_t overflowed);
void counter_reload(struct counter *counter, uint64_t excess);
void counter_write(struct pmu *pmu, unsigned int index, uint64_t value);

/* retire.c */
void pmu_update_watch(struct pmu *pmu);

/* pmi.c */
void pmi_raise(struct pmu *pmu, uint64_t causes);
void pmi_note_record(struct pmu *pmu, uint64_t counters);
void pmi_step(struct pmu *pmu);

static inline bool pmi_needs_step(const struct pmi *pmi)
{
	return pmi->pending || pmi->second_pending || pmi->inject_in;
}

/* trigger.c */
bool has_pdist(const struct pmu *pmu, unsigned int index);
void pebs_step(struct pmu *pmu, uint64_t counted, uint64_t overflowed);
void pebs_cancel(struct pmu *pmu, uint64_t counters);

/* buffer.c */
uint64_t buffer_bytes(const struct pmu *pmu);
void buffer_record(struct pmu *pmu, uint64_t counters);
bool buffer_write_base(struct pmu *pmu, uint64_t value);
void buffer_write_index(struct pmu *pmu, uint64_t value);
uint64_t buffer_read_index(const struct pmu *pmu);

/* ds.c */
void ds_record(struct pmu *pmu, uint64_t counters);
bool bts_enabled(const struct pmu *pmu);
void bts_branch(struct pmu *pmu, uint64_t from, uint64_t to, bool to_user, uint32_t facts);

/* lbr.c */
struct lbr_entry *lbr_entry(const struct pmu *pmu, unsigned int age);
bool lbr_set_depth(struct pmu *pmu, uint64_t depth);
bool lbr_accepts(const struct pmu *pmu, uint32_t facts, bool to_user);
void lbr_count(struct pmu *pmu, uint64_t counted);
void lbr_branch(struct pmu *pmu, uint64_t from, bool from_user, uint64_t to, uint32_t facts);

/* cache.c */
void cache_reset(void);
unsigned int access_latency(const struct access *access);

/* prefetch.c */
bool train_prefetcher(struct pmu *pmu, uint64_t linear);

/* memory.c */
bool linear_read(const struct pmu *pmu, uint64_t address, void *data, size_t bytes);
bool linear_write(const struct pmu *pmu, uint64_t address, const void *data, size_t bytes);

/* monitor.c */
void monitor_new_buffer(struct pmu *pmu);
void monitor_store(const struct pmu *writer, uint64_t physical);
void monitor_end_clearing(struct pmu *pmu);
bool monitor_allows_record(struct pmu *pmu);
void monitor_stray_write(struct pmu *pmu, uint64_t address, const char *reason);

/* tally.c */
void tally_record(struct pmu *pmu, uint64_t counters, bool written);
bool tally_read(const struct pmu *pmu, const char *name, uint64_t *value);

/* histogram.c */
void histogram_clear(void);
void histogram_add(uint64_t address, uint64_t count);
bool histogram_entry(uint32_t number, uint64_t *address, uint64_t *count);

#endif
