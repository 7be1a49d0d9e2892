// SPDX-License-Identifier: GPL-2.0
/* The contents that architectural and DS-based PEBS records share. */
#include "record.h"

/* From dispatch to completion, beyond the access itself. */
#define DISPATCH_CYCLES 3

uint64_t retire_latency(const struct pmu *pmu)
{
	uint64_t cycles = pmu->cycles;

	if (pmu->step->facts & FACT_LOAD)
		cycles += access_latency(&pmu->load);
	return cycles < 0xffff ? cycles : 0xffff;
}

struct memory_info memory_info(const struct pmu *pmu, uint64_t counters)
{
	const struct core *core = pmu->core;
	const struct access *access;
	uint32_t facts = 0;
	uint64_t latency;

	for_each_bit(i, counters)
		facts |= pmu->state.counters[i].event.any & pmu->step->facts;
	if (!(facts & (FACTS_LOAD | FACTS_STORE)))
		return (struct memory_info){};

	access = facts & FACTS_LOAD ? &pmu->load : &pmu->store;
	latency = access_latency(access);
	return (struct memory_info){
		.address = access->address,
		.source = core->sources[access->source] |
			  (access->tlb_miss ? core->source_tlb_miss : 0) |
			  (pmu->step->facts & FACT_LOCKED ? core->source_locked : 0),
		.latency = latency << 32 | (latency + DISPATCH_CYCLES),
	};
}

void put_registers(struct record *record, const struct host_registers *regs)
{
	put(record, regs->flags);
	put(record, regs->ip);
	for (unsigned int i = 0; i < 16; i++)
		put(record, regs->mode64 ? regs->gpr[i] : i < 8 ? (uint32_t)regs->gpr[i] : 0);
}

void put_lbr_entry(struct record *record, const struct lbr_entry *entry)
{
	put(record, entry->from);
	put(record, entry->to);
	put(record, entry->info);
}
