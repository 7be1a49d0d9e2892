// SPDX-License-Identifier: GPL-2.0
/* What each event code counts. A code that is not known counts nothing. */
#include <string.h>

#include "model.h"

#define EVENT_BRANCHES		0xc4
#define EVENT_MISPREDICTS	0xc5

#define OFFCORE_READS		BIT(0)
#define OFFCORE_WRITES		BIT(1)
#define OFFCORE_ANY_RESPONSE	BIT(16)

enum kind {
	NOTHING, CYCLES, REF_CYCLES, INSTRUCTIONS, LLC_REFERENCES, LLC_MISSES, SLOTS, RETIRING,
	BAD_SPECULATION, FRONTEND, BACKEND, LBR_INSERTS, LOADS, STORES, ACCESSES, SLOW_LOADS,
	OFFCORE,
};

#define EACH(facts)	{ .any = (facts) }
#define PER_CYCLE(unit)	{ .any = FACT_CYCLE, .weight = (unit) }

static const struct event_kind kinds[] = {
	[NOTHING]		= { "nothing", EACH(0) },
	[CYCLES]		= { "cycles", PER_CYCLE(WEIGHT_CYCLES) },
	[REF_CYCLES]		= { "ref_cycles", PER_CYCLE(WEIGHT_REF_CYCLES) },
	[INSTRUCTIONS]		= { "instructions", EACH(FACT_RETIRED) },
	[LLC_REFERENCES]	= { "llc_references",
				    EACH(FACT_L2_MISS_LOAD | FACT_L2_MISS_STORE) },
	[LLC_MISSES]		= { "llc_misses", EACH(FACT_L3_MISS_LOAD | FACT_L3_MISS_STORE) },
	[SLOTS]			= { "slots", PER_CYCLE(WEIGHT_SLOTS) },
	[RETIRING]		= { "retiring", PER_CYCLE(WEIGHT_RETIRING) },
	[BAD_SPECULATION]	= { "bad_speculation", PER_CYCLE(WEIGHT_BAD_SPECULATION) },
	[FRONTEND]		= { "frontend", PER_CYCLE(WEIGHT_FRONTEND) },
	[BACKEND]		= { "backend", PER_CYCLE(WEIGHT_BACKEND) },
	[LBR_INSERTS]		= { "lbr_inserts", EACH(FACT_LBR_INSERT) },
	[LOADS]			= { "loads", EACH(FACT_LOAD) },
	[STORES]		= { "stores", EACH(FACT_STORE) },
	[ACCESSES]		= { "accesses", EACH(FACT_LOAD | FACT_STORE) },
	[SLOW_LOADS]		= { "slow_loads", EACH(FACT_SLOW_LOAD) },
	[OFFCORE]		= { "offcore", EACH(0) },
};

static const enum kind fixed_kinds[8] = {
	INSTRUCTIONS, CYCLES, REF_CYCLES, SLOTS, BAD_SPECULATION, FRONTEND, RETIRING,
};

/* The events that every core has, branches apart. A core's own list comes first. */
static const struct {
	uint64_t code;
	enum kind kind;
} common_events[] = {
	{ 0x003c, CYCLES },		{ 0x00c0, INSTRUCTIONS },	{ 0x013c, REF_CYCLES },
	{ 0x4f2e, LLC_REFERENCES },	{ 0x412e, LLC_MISSES },		{ 0x01a4, SLOTS },
	{ 0x02a4, BACKEND },		{ 0x0073, BAD_SPECULATION },	{ 0x019c, FRONTEND },
	{ 0x02c2, RETIRING },		{ 0x01e4, LBR_INSERTS },	{ 0x81d0, LOADS },
	{ 0x82d0, STORES },
};

const struct event_kind *event_kind_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(name, kinds[i].name))
			return &kinds[i];
	return NULL;
}

/* The value of an MSR that qualifies events, or 0 if the core lacks it. */
uint64_t event_msr(const struct pmu *pmu, uint64_t index)
{
	for (unsigned int i = 0; i < pmu->core->nr_msrs; i++)
		if (pmu->core->msrs[i].index == index)
			return pmu->state.event_msrs[i];
	return 0;
}

/* Every response but "any" is taken to mean a miss in the last-level cache. */
static struct event offcore_event(uint64_t filter)
{
	bool any = filter & OFFCORE_ANY_RESPONSE;
	struct event event = {};

	if (filter & OFFCORE_READS)
		event.any |= any ? FACT_L2_MISS_LOAD : FACT_L3_MISS_LOAD;
	if (filter & OFFCORE_WRITES)
		event.any |= any ? FACT_L2_MISS_STORE : FACT_L3_MISS_STORE;
	return event;
}

static struct event core_event(const struct pmu *pmu, const struct core_event *event,
			       unsigned int index)
{
	if (event->counters && !(event->counters & BIT(index)))
		return kinds[NOTHING].event;
	if (event->kind == &kinds[OFFCORE])
		return offcore_event(event_msr(pmu, event->msr));
	return event->kind->event;
}

struct event event_of_counter(const struct pmu *pmu, unsigned int index)
{
	uint64_t select = pmu->state.counters[index].select;
	uint64_t code = (select & SELECT_CODE) | FIELD(select, SELECT_UMASK2) << 16;
	uint32_t number = code & 0xff, umask = code >> 8 & 0xff;

	if (index >= FIRST_FIXED)
		return kinds[fixed_kinds[index - FIRST_FIXED]].event;

	for (unsigned int i = 0; i < pmu->core->nr_events; i++)
		if (pmu->core->events[i].code == code)
			return core_event(pmu, &pmu->core->events[i], index);

	if (number == EVENT_BRANCHES || number == EVENT_MISPREDICTS)
		return (struct event){
			.any = code >> 8 ? umask : FACTS_BRANCH,
			.all = number == EVENT_MISPREDICTS ? FACT_MISPREDICT : 0,
		};

	for (size_t i = 0; i < ARRAY_SIZE(common_events); i++)
		if (common_events[i].code == code)
			return kinds[common_events[i].kind].event;
	return kinds[NOTHING].event;
}
