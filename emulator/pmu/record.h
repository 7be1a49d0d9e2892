/* SPDX-License-Identifier: GPL-2.0 */
/* A PEBS record while it is being put together. */
#ifndef PMU_RECORD_H
#define PMU_RECORD_H

#include "model.h"

#define RECORD_WORDS 1024

/* A word that is not written keeps what the buffer held before. */
struct record {
	uint64_t word[RECORD_WORDS];
	bool written[RECORD_WORDS];
	unsigned int words;
	bool has_metrics;
};

/* What a record is to say. */
struct record_request {
	struct pmu *pmu;
	uint64_t counters;
	uint64_t groups;
	enum damage damage;
	struct host_registers regs;
	struct host_vectors vectors;	/* only with a vector group */
};

/* The memory access behind a record; zeros if its event is about none. */
struct memory_info {
	uint64_t address, source, latency;
};

static inline void put(struct record *record, uint64_t word)
{
	record->word[record->words] = word;
	record->written[record->words++] = true;
}

static inline void put_stale(struct record *record, unsigned int words)
{
	while (words--)
		record->written[record->words++] = false;
}

/* sample.c: the contents that both kinds of PEBS share. */
uint64_t retire_latency(const struct pmu *pmu);
struct memory_info memory_info(const struct pmu *pmu, uint64_t counters);
void put_registers(struct record *record, const struct host_registers *regs);
void put_lbr_entry(struct record *record, const struct lbr_entry *entry);

/* groups.c. @group is one group's header bits, or any of the vector components. */
void put_reserved(struct record *record, unsigned int words);
void put_group(struct record *record, const struct record_request *request, uint64_t group);
uint64_t enabled_components(const struct host_vectors *vectors);

/* record.c */
#define GROUP_UNKNOWN BIT(56)
void record_build(struct record *record, struct pmu *pmu, uint64_t counters);

#endif
