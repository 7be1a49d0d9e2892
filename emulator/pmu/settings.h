/* SPDX-License-Identifier: GPL-2.0 */
/* What profiles and switches can say. docs/emulator.md describes each key. */
#ifndef PMU_SETTINGS_H
#define PMU_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/*
 * X(name, default, words). A switch that has words takes one of them or its
 * position; any other takes a number.
 */
#define BOOT_SWITCHES(X)						\
	X(signature,		0,	NULL)				\
	X(max_leaf,		0x23,	NULL)				\
	X(boot_core,		0,	"0|1")				\
	X(avx512,		0,	"off|on")			\
	X(waitpkg,		0,	"off|on")			\
	X(shadow_stacks,	1,	"off|on")			\
	X(debug_store,		1,	"off|on")			\
	X(hypervisor,		0,	"off|on")

/* X(name, minimum, maximum): the defaults, which timing=exact replaces with 0. */
#define TIMING_SWITCHES(X)						\
	X(pmi_delay,		100,	500)				\
	X(skid,			1,	3)

#define RUN_SWITCHES(X)							\
	X(seed,			1,	NULL)				\
	X(second_nmi,		1,	"off|on")			\
	X(return_counts_as,	0,	"kernel|user")			\
	X(load_sampling,	8,	NULL)				\
	X(prefetch,		1,	"off|on")			\
	X(pmi_kernel_delay,	0,	NULL)				\
	X(pmi_hold,		0,	"off|on|full")			\
	X(pmi_at,		0,	NULL)				\
	X(pmi_status,		1ULL << 54, NULL)			\
	X(masked_pmi,		0,	"waits|lost")			\
	X(skid_unit,		0,	"events|instructions")		\
	X(skid_events,		0,	"lost|kept")			\
	X(stopped_record,	0,	"pending|written|dropped")	\
	X(reload_extend,	0,	"ones|sign")			\
	X(reload_zero,		0,	"loads|skips")			\
	X(full_record,		0,	"dropped|cut")			\
	X(full_pmi,		1,	"off|on")			\
	X(full_reload,		1,	"off|on")			\
	X(full_blocks,		1,	"off|on")			\
	X(index_enable,		0,	"interrupt|recording")		\
	X(threshold_test,	0,	"ge|gt")			\
	X(threshold_fires,	0,	"beyond|crossing")		\
	X(threshold_on_write,	0,	"off|on")			\
	X(simultaneous,		0,	"merged|separate")		\
	X(lbr_merge,		0,	"max|or")			\
	X(fragments,		0,	"off|varied|all|nulls")		\
	X(xer_split,		0,	"off|on")			\
	X(padding,		0,	"inside|null|coarse")		\
	X(reserved,		0,	"stale|zero|ones")		\
	X(aux_unused,		0,	"zero|unwritten")		\
	X(header_allow,		0,	"off|on")			\
	X(no_metrics,		0,	NULL)				\
	X(metrics_need_allow,	0,	"off|on")			\
	X(recorded_metrics,	0,	"cleared|kept|clear_mode")	\
	X(counter_high,		0,	"zero|ones")			\
	X(stopped_counters,	0,	"value|ones")			\
	X(xer_disabled,		0,	"unwritten|omitted")		\
	X(xer_initial,		0,	"unwritten|written")		\
	X(xer_bitmap,		0,	"requested|all")		\
	X(xer_needs_lower,	0,	"off|on")			\
	X(lbr_disabled,		0,	"copied|zero|unwritten")	\
	X(lbr_excess,		0,	"zero|unwritten")		\
	X(lbr_hides_from,	0,	"off|on")			\
	X(base_max_size,	15,	NULL)				\
	X(base_aligned,		0,	"off|on")			\
	X(base_resets_index,	0,	"off|on")			\
	X(base_zero,		0,	"writes|disables")		\
	X(legacy_pebs,		0,	"faults|ignored")		\
	X(guest_buffer,		0,	"guest|host")			\
	X(stale_ssp,		0,	"off|on")			\
	X(init_resets,		0,	"off|on")			\
	X(sleep_resets,		1,	"off|on")			\
	X(pebs_int,		0,	"ignored|pmi")			\
	X(pebs_status,		0,	"cleared|sticky")		\
	X(leftovers,		0,	"off|stopped|running")		\
	X(damage,		0,	"off|size|truncate|header|applicable|groups|" \
					"unknown_group|lbr_entries|lbr_depth|data_source") \
	X(damage_value,		0,	NULL)				\
	X(damage_at,		1,	NULL)				\
	X(index_offset,		0,	NULL)				\
	X(monitor,		0,	"stop|count")			\
	X(monitor_clearing,	0,	"allowed|stray")		\
	X(histogram,		0,	"off|on")

/* Positions of the words above, where there are more than two. */
enum { HOLD_OFF, HOLD_ON, HOLD_UNTIL_FULL };
enum { STOPPED_PENDING, STOPPED_WRITTEN, STOPPED_DROPPED };
enum { FRAGMENTS_OFF, FRAGMENTS_VARIED, FRAGMENTS_ALL, FRAGMENTS_NULLS };
enum { PADDING_INSIDE, PADDING_NULL, PADDING_COARSE };
enum { RESERVED_STALE, RESERVED_ZERO, RESERVED_ONES };
enum { LBR_COPIED, LBR_ZERO, LBR_UNWRITTEN };
enum { METRICS_CLEARED, METRICS_KEPT, METRICS_CLEAR_MODE };
enum { LEFTOVERS_OFF, LEFTOVERS_STOPPED, LEFTOVERS_RUNNING };
enum damage {
	DAMAGE_OFF, DAMAGE_SIZE, DAMAGE_TRUNCATE, DAMAGE_HEADER, DAMAGE_APPLICABLE, DAMAGE_GROUPS,
	DAMAGE_UNKNOWN_GROUP, DAMAGE_LBR_ENTRIES, DAMAGE_LBR_DEPTH, DAMAGE_DATA_SOURCE,
};

/* Both bounds are inclusive. */
struct range {
	uint64_t min, max;
};

/* Zero is the first word, so "if (switches.skid_events)" asks for the second. */
struct switches {
#define X(name, initial, words) uint64_t name;
	BOOT_SWITCHES(X)
	RUN_SWITCHES(X)
#undef X
#define X(name, minimum, maximum) struct range name;
	TIMING_SWITCHES(X)
#undef X
};

enum source {
	SOURCE_L1, SOURCE_L2, SOURCE_L3, SOURCE_SNOOP_HIT, SOURCE_SNOOP_HITM, SOURCE_DRAM, SOURCES
};

/* A model-specific event. */
struct core_event {
	uint64_t code;
	const struct event_kind *kind;
	uint64_t counters;	/* where it counts; 0 is anywhere */
	uint64_t msr;
};

/* An MSR that qualifies an event. */
struct core_msr {
	uint64_t index;
	uint64_t valid;
};

#define CORE_EVENTS	32
#define CORE_MSRS	12
#define CORE_TYPES	2
#define PMU_SUBLEAVES	6

/* One type of core. */
struct core {
	uint32_t leaf_a[4], leaf_1a[4], leaf_1c[4], leaf_23[PMU_SUBLEAVES][4];
	uint64_t perfmon_ext;
	uint64_t perf_capabilities;
	uint64_t misc_enable;
	uint64_t sources[SOURCES];
	uint64_t source_tlb_miss;
	uint64_t source_locked;
	struct core_event events[CORE_EVENTS];
	struct core_msr msrs[CORE_MSRS];
	unsigned int nr_events, nr_msrs;
};

struct profile {
	char name[24];
	struct core cores[CORE_TYPES];
	unsigned int nr_cores;
};

extern struct switches switches;
extern struct profile profile;

/* syntax.c. A handler returns NULL, or what is wrong with the setting. */
typedef const char *(*setting_handler)(char *key, char *value, void *context);
bool parse_settings(const char *text, const char *origin, setting_handler handler, void *context);
bool parse_number(const char *text, uint64_t *number);
bool parse_range(const char *text, struct range *range);

/* switches.c */
void switches_reset(void);
const char *switch_set(const char *key, const char *value, bool running);

/* core.c */
bool core_has_key(const char *key);
const char *core_set(struct core *core, const char *key, const char *value);

/* profile.c */
bool profile_load(const char *path, const char *switch_text);

#endif
