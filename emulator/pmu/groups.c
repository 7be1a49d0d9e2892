// SPDX-License-Identifier: GPL-2.0
/* The groups of an architectural PEBS record. */
#include "record.h"

#define RETIRE_LATENCY_VALID	BIT(16)
#define METRICS_INCLUDED	3
#define NEVER_A_SHADOW_STACK	0x7ffedeadbee8
#define UNKNOWN_GROUP_WORD	0x5a5a5a5a5a5a5a5a
#define UNKNOWN_GROUP_MAX	1024

/* A vector component is the same ->words of each of ->count registers. */
static const struct component {
	uint64_t group;
	unsigned int xstate_bit;
	unsigned int first, count, offset, words;
} components[] = {
	{ GROUP_XMM,		1,	0,  16, 0, 2 },
	{ GROUP_YMMH,		2,	0,  16, 2, 2 },
	{ GROUP_EGPR,		19,	0,  16, 0, 1 },
	{ GROUP_OPMASK,		5,	0,  8,  0, 1 },
	{ GROUP_ZMMH,		6,	0,  16, 4, 4 },
	{ GROUP_HI16_ZMM,	7,	16, 16, 0, 8 },
};

#define for_each_component(c) \
	for (const struct component *c = components; c < components + ARRAY_SIZE(components); c++)

void put_reserved(struct record *record, unsigned int words)
{
	if (switches.reserved == RESERVED_STALE)
		put_stale(record, words);
	else
		while (words--)
			put(record, switches.reserved == RESERVED_ONES ? ~0ULL : 0);
}

static uint64_t reserved_bits(uint64_t bits)
{
	return switches.reserved == RESERVED_ONES ? bits : 0;
}

static uint64_t unless_damaged(const struct record_request *request, enum damage damage,
			       uint64_t value)
{
	return request->damage == damage ? switches.damage_value : value;
}

static void put_basic(struct record *record, const struct record_request *request)
{
	const struct pmu *pmu = request->pmu;
	/* The cores with PERF_METRICS are the P-cores, whose FX0 gives no latency. */
	bool timed = pmu->core->perf_capabilities & CAP_TIMING &&
		     !(pmu->has.metrics && request->counters == BIT(FIRST_FIXED));

	put(record, pmu->step->ip);
	put(record, unless_damaged(request, DAMAGE_APPLICABLE, request->counters));
	put(record, host_tsc(pmu->cpu));
	put(record, (timed ? RETIRE_LATENCY_VALID | retire_latency(pmu) : reserved_bits(0xffff)) |
		    reserved_bits(BITS(63, 17)));
	put_reserved(record, 2);
}

static void put_aux_field(struct record *record, bool applies, uint64_t word)
{
	if (!applies && switches.aux_unused)
		put_stale(record, 1);
	else
		put(record, word);
}

static void put_aux(struct record *record, const struct record_request *request)
{
	struct memory_info info = memory_info(request->pmu, request->counters);
	bool access = info.latency;

	put_aux_field(record, access, info.address);
	put_reserved(record, 4);
	put_aux_field(record, access, unless_damaged(request, DAMAGE_DATA_SOURCE, info.source));
	put_aux_field(record, access, info.latency | reserved_bits(BITS(63, 48) | BITS(31, 16)));
	put_aux_field(record, false, 0);	/* no TSX */
}

static void put_gpr(struct record *record, const struct record_request *request)
{
	struct pmu *pmu = request->pmu;

	put_registers(record, &request->regs);
	if (request->regs.shadow_stack) {
		pmu->last_ssp = request->regs.ssp;
		put(record, request->regs.ssp);
	} else if (switches.stale_ssp) {
		put(record, pmu->last_ssp ? pmu->last_ssp : NEVER_A_SHADOW_STACK);
	} else {
		put(record, 0);
	}
	put_reserved(record, 1);
}

/* The header bits of the components that XCR0 enables. */
uint64_t enabled_components(const struct host_vectors *vectors)
{
	uint64_t groups = 0;

	for_each_component(c)
		if (vectors->xcr0 & BIT(c->xstate_bit))
			groups |= c->group;
	return groups;
}

static uint64_t component_word(const struct host_vectors *vectors, const struct component *c,
			       unsigned int i)
{
	if (c->group == GROUP_OPMASK)
		return vectors->opmask[i];
	if (c->group == GROUP_EGPR)
		return 0;	/* the emulated CPU has no APX */
	return vectors->zmm[c->first + i / c->words][c->offset + i % c->words];
}

static bool in_use(const struct host_vectors *vectors, const struct component *c)
{
	if (!(vectors->xcr0 & BIT(c->xstate_bit)))
		return false;
	for (unsigned int i = 0; i < c->count * c->words; i++)
		if (component_word(vectors, c, i))
			return true;
	return switches.xer_initial;
}

static void put_xer(struct record *record, const struct host_vectors *vectors, uint64_t groups)
{
	uint64_t bitmap = 0;

	for_each_component(c)
		if ((groups & c->group || switches.xer_bitmap) && in_use(vectors, c))
			bitmap |= BIT(c->xstate_bit);
	put(record, bitmap);
	put_reserved(record, 1);

	for_each_component(c) {
		if (!(groups & c->group))
			continue;
		if (bitmap & BIT(c->xstate_bit))
			for (unsigned int i = 0; i < c->count * c->words; i++)
				put(record, component_word(vectors, c, i));
		else
			put_stale(record, c->count * c->words);
	}
}

static void put_lbr(struct record *record, const struct record_request *request, uint64_t encoding)
{
	static const struct lbr_entry empty;
	const struct lbr *lbr = &request->pmu->state.lbr;
	unsigned int entries = encoding == 3 ? lbr->depth : 8 * encoding;
	uint64_t reading = lbr->control & LBR_ENABLE ? LBR_COPIED : switches.lbr_disabled;

	put_reserved(record, 1);
	put(record, lbr->control);
	put(record, unless_damaged(request, DAMAGE_LBR_DEPTH, lbr->depth));
	put_lbr_entry(record, &lbr->last_event);

	for (unsigned int age = 0; age < entries; age++) {
		if (reading == LBR_UNWRITTEN || (age >= lbr->depth && switches.lbr_excess))
			put_stale(record, 3);
		else if (reading == LBR_ZERO || age >= lbr->depth)
			put_lbr_entry(record, &empty);
		else
			put_lbr_entry(record, lbr_entry(request->pmu, age));
	}
}

static void put_count(struct record *record, const struct counter *counter)
{
	if (switches.stopped_counters && !(counter->select & SELECT_ENABLE))
		put(record, ~0ULL);
	else
		put(record, counter->value | (switches.counter_high ? ~COUNTER_BITS : 0));
}

static void put_counters(struct record *record, const struct pmu *pmu, uint64_t groups)
{
	const struct counter *counters = pmu->state.counters;
	uint64_t allowed = 0, included;
	bool metrics;

	for_each_bit(i, pmu->has.counters)
		if (counters[i].config & CFG_ALLOW_IN_RECORD)
			allowed |= BIT(i);
	included = allowed & ((groups & GROUP_GP ? GP_COUNTERS : 0) |
			      (groups & GROUP_FIXED ? FIXED_COUNTERS : 0));
	metrics = groups & GROUP_METRICS &&
		  (allowed & BIT(SLOTS_COUNTER) || !switches.metrics_need_allow);

	put(record, included);
	put(record, (metrics ? METRICS_INCLUDED : (uint32_t)switches.no_metrics) |
		    reserved_bits(BITS(63, 32)));
	for_each_bit(i, included)
		put_count(record, &counters[i]);
	if (metrics) {
		put_count(record, &counters[SLOTS_COUNTER]);
		put(record, metrics_read(pmu));
		record->has_metrics = true;
	}
}

static void put_unknown(struct record *record)
{
	for (uint64_t bytes = 0; bytes < switches.damage_value && bytes < UNKNOWN_GROUP_MAX;
	     bytes += 8)
		put(record, UNKNOWN_GROUP_WORD);
}

void put_group(struct record *record, const struct record_request *request, uint64_t group)
{
	if (group & GROUP_BASIC)
		put_basic(record, request);
	else if (group & GROUP_AUX)
		put_aux(record, request);
	else if (group & GROUP_GPR)
		put_gpr(record, request);
	else if (group & GROUP_XER)
		put_xer(record, &request->vectors, group);
	else if (group & GROUP_LBR)
		put_lbr(record, request, FIELD(group, GROUP_LBR));
	else if (group & GROUP_COUNTERS)
		put_counters(record, request->pmu, group);
	else
		put_unknown(record);
}
