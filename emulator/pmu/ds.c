// SPDX-License-Identifier: GPL-2.0
/* The debug store: the branch trace, and the adaptive PEBS of earlier cores. */
#include "record.h"

/* Offsets in the DS area. */
#define DS_BTS			0x00
#define DS_PEBS			0x20
#define DS_RESET_VALUES		0x40

/* MSR_PEBS_DATA_CFG */
#define DATA_MEMORY		BIT(0)
#define DATA_GPR		BIT(1)
#define DATA_XMM		BIT(2)
#define DATA_LBR		BIT(3)
#define DATA_LBR_LAST		BITS(31, 24)

#define BTS_PREDICTED		BIT(4)

struct ds_buffer {
	uint64_t base, index, end, threshold;
};

enum outcome { DROPPED, STORED, STORED_BEYOND_THRESHOLD };

static enum outcome append(struct pmu *pmu, uint64_t field, const uint64_t *words, size_t bytes,
			   bool circular)
{
	uint64_t address = pmu->state.ds_area + field;
	struct ds_buffer buffer;

	if (!linear_read(pmu, address, &buffer, sizeof(buffer))) {
		monitor_stray_write(pmu, address, "the DS area is not mapped");
		return DROPPED;
	}
	if (circular && buffer.index + bytes > buffer.end)
		buffer.index = buffer.base;
	if (buffer.index + bytes > buffer.end)
		return DROPPED;
	if (!linear_write(pmu, buffer.index, words, bytes)) {
		monitor_stray_write(pmu, buffer.index, "the DS buffer is not mapped");
		return DROPPED;
	}
	buffer.index += bytes;
	linear_write(pmu, address + offsetof(struct ds_buffer, index), &buffer.index, 8);
	return buffer.index >= buffer.threshold ? STORED_BEYOND_THRESHOLD : STORED;
}

bool bts_enabled(const struct pmu *pmu)
{
	return switches.debug_store && !(~pmu->state.debugctl & (DEBUGCTL_TRACE | DEBUGCTL_BTS));
}

void bts_branch(struct pmu *pmu, uint64_t from, uint64_t to, bool to_user, uint32_t facts)
{
	const uint64_t words[] = { from, to, facts & FACT_MISPREDICT ? 0 : BTS_PREDICTED };
	bool interrupts = pmu->state.debugctl & DEBUGCTL_BTS_INT;
	enum outcome outcome;

	if (!bts_enabled(pmu) ||
	    pmu->state.debugctl & (to_user ? DEBUGCTL_BTS_OFF_USER : DEBUGCTL_BTS_OFF_KERNEL))
		return;
	outcome = append(pmu, DS_BTS, words, sizeof(words), !interrupts);
	pmu->tallies.bts_records += outcome != DROPPED;
	if (outcome == STORED_BEYOND_THRESHOLD && interrupts)
		pmi_raise(pmu, 0);
}

static void put_adaptive_groups(struct record *record, struct pmu *pmu, uint64_t counters,
				uint64_t groups)
{
	static const struct lbr_entry empty;

	if (groups & DATA_MEMORY) {
		struct memory_info info = memory_info(pmu, counters);

		put(record, info.address);
		put(record, info.source);
		put(record, info.latency);
		put(record, 0);		/* no TSX */
	}
	if (groups & DATA_GPR) {
		struct host_registers regs;

		host_read_registers(pmu->cpu, &regs);
		put_registers(record, &regs);
	}
	if (groups & DATA_XMM) {
		struct host_vectors vectors;

		host_read_vectors(pmu->cpu, &vectors);
		for (unsigned int i = 0; i < 32; i++)
			put(record, vectors.zmm[i / 2][i % 2]);
	}
	for (unsigned int age = 0; groups & DATA_LBR && age <= FIELD(groups, DATA_LBR_LAST); age++)
		put_lbr_entry(record, age < pmu->state.lbr.depth ? lbr_entry(pmu, age) : &empty);
}

static void reload(struct pmu *pmu, unsigned int index)
{
	/* Format 4 has room for the values of 8 GP counters, and later ones for 32. */
	bool narrow = FIELD(pmu->core->perf_capabilities, CAP_PEBS_FORMAT) == 4;
	uint64_t slot = narrow && index >= FIRST_FIXED ? index - FIRST_FIXED + 8 : index;
	uint64_t value;

	if (linear_read(pmu, pmu->state.ds_area + DS_RESET_VALUES + 8 * slot, &value, 8))
		pmu->state.counters[index].value = value & COUNTER_BITS;
}

void ds_record(struct pmu *pmu, uint64_t counters)
{
	struct record record;
	enum outcome outcome;
	uint64_t groups = 0;

	for_each_bit(i, counters)
		if (pmu->state.counters[i].select & SELECT_ADAPTIVE)
			groups = pmu->state.ds_data_config;

	record.words = 0;
	put(&record, groups);
	put(&record, pmu->step->ip);
	put(&record, counters);
	put(&record, host_tsc(pmu->cpu));
	put_adaptive_groups(&record, pmu, counters, groups);
	record.word[0] |= 8ULL * record.words << 48;
	if (pmu->core->perf_capabilities & CAP_TIMING)
		record.word[0] |= retire_latency(pmu) << 32;

	outcome = append(pmu, DS_PEBS, record.word, 8UL * record.words, false);
	tally_record(pmu, counters, outcome != DROPPED);
	if (outcome == STORED_BEYOND_THRESHOLD) {
		pmu->state.status |= STATUS_DS_BUFFER;
		pmi_raise(pmu, STATUS_DS_BUFFER);
	}
	for_each_bit(i, counters)
		reload(pmu, i);
}
