// SPDX-License-Identifier: GPL-2.0
/* An architectural PEBS record: which groups it has, and the fragments that hold them. */
#include "record.h"

#define HEADER_SIZE		BITS(15, 0)
#define HEADER_RESERVED		BITS(29, 16)
#define HEADER_MODE64		BIT(30)
#define HEADER_CONTINUED	BIT(31)
#define HEADER_WORDS		2

#define WORDS_IN_16_BYTES	2
#define WORDS_IN_64_BYTES	8

struct builder {
	struct record *record;
	struct record_request request;
	unsigned int header;	/* of the open fragment */
	uint64_t splits;	/* one bit for each boundary to come */
	uint64_t nulls;		/* likewise */
};

static uint64_t requested_groups(const struct pmu *pmu, uint64_t counters)
{
	uint64_t groups = GROUP_BASIC, lbr = 0;

	for_each_bit(i, counters) {
		uint64_t config = pmu->state.counters[i].config;

		groups |= config & CFG_GROUPS;
		if ((config & GROUP_LBR) > lbr)
			lbr = config & GROUP_LBR;
	}
	if (!switches.lbr_merge)
		groups = (groups & ~GROUP_LBR) | lbr;
	if (!switches.header_allow)
		groups &= ~CFG_ALLOW_IN_RECORD;
	return groups;
}

static enum damage take_damage(void)
{
	enum damage damage = switches.damage;

	if (damage && switches.damage_at > 1) {
		switches.damage_at--;
		return DAMAGE_OFF;
	}
	switches.damage = DAMAGE_OFF;
	return damage;
}

static void make_request(struct record_request *request, struct pmu *pmu, uint64_t counters)
{
	uint64_t groups = requested_groups(pmu, counters);

	request->pmu = pmu;
	request->counters = counters;
	request->damage = take_damage();
	if (request->damage == DAMAGE_GROUPS)
		groups |= switches.damage_value & CFG_GROUPS;
	else if (request->damage == DAMAGE_UNKNOWN_GROUP)
		groups |= GROUP_UNKNOWN;
	else if (request->damage == DAMAGE_LBR_ENTRIES)
		groups = (groups & ~GROUP_LBR) | (switches.damage_value << 40 & GROUP_LBR);

	host_read_registers(pmu->cpu, &request->regs);
	if (groups & GROUP_XER) {
		host_read_vectors(pmu->cpu, &request->vectors);
		if (switches.xer_disabled)
			groups &= ~GROUP_XER | enabled_components(&request->vectors);
	}
	request->groups = groups;
}

static void choose_fragments(struct builder *builder)
{
	const struct tallies *tallies = &builder->request.pmu->tallies;
	/* Multiplying by 2^64 over the golden ratio scatters successive numbers. */
	uint64_t pattern = (tallies->records + tallies->records_dropped + 1) * 0x9e3779b97f4a7c15;

	builder->splits = switches.fragments ? ~0ULL : 0;
	builder->nulls = switches.fragments == FRAGMENTS_NULLS ? ~0ULL : 0;
	if (switches.fragments == FRAGMENTS_VARIED) {
		builder->splits = pattern >> 48;
		builder->nulls = pattern >> 32;
	}
}

static bool next_bit(uint64_t *bits)
{
	bool bit = *bits & 1;

	*bits >>= 1;
	return bit;
}

static void put_null_fragment(struct record *record, unsigned int words)
{
	put(record, 8ULL * words);
	put_reserved(record, words - 1);
}

static void open_fragment(struct builder *builder)
{
	struct record *record = builder->record;

	if (next_bit(&builder->nulls))
		put_null_fragment(record, record->words % 4 ? 2 : 4);
	builder->header = record->words;
	put(record, (builder->request.regs.mode64 ? HEADER_MODE64 : 0) |
		    (switches.reserved == RESERVED_ONES ? HEADER_RESERVED : 0));
	put_reserved(record, 1);
}

static void close_fragment(struct builder *builder, bool last)
{
	struct record *record = builder->record;
	bool coarse = last && switches.padding == PADDING_COARSE;

	put_reserved(record, -record->words % (coarse ? WORDS_IN_64_BYTES : WORDS_IN_16_BYTES));
	record->word[builder->header] |= 8ULL * (record->words - builder->header) |
					 (last ? 0 : HEADER_CONTINUED);
	if (last && switches.padding == PADDING_NULL && record->words % WORDS_IN_64_BYTES)
		put_null_fragment(record, -record->words % WORDS_IN_64_BYTES);
}

static void add_group(struct builder *builder, uint64_t group, bool split)
{
	group &= builder->request.groups;
	if (!group)
		return;
	if (split) {
		close_fragment(builder, false);
		open_fragment(builder);
	}
	builder->record->word[builder->header] |= group;
	put_group(builder->record, &builder->request, group);
}

static void add_vectors(struct builder *builder)
{
	if (!switches.xer_split) {
		add_group(builder, GROUP_XER, next_bit(&builder->splits));
		return;
	}
	for_each_bit(component, GROUP_XER)
		add_group(builder, BIT(component), true);
}

static void damage_header(struct record *record, unsigned int header, enum damage damage)
{
	uint64_t *word = &record->word[header], value = switches.damage_value;

	if (damage == DAMAGE_HEADER)
		*word ^= value;
	if (damage == DAMAGE_SIZE || damage == DAMAGE_TRUNCATE)
		*word = (*word & ~HEADER_SIZE) | (value & HEADER_SIZE);
	if (damage == DAMAGE_TRUNCATE && value / 8 < record->words - header) {
		*word &= ~HEADER_CONTINUED;
		record->words = header + (value < 16 ? HEADER_WORDS : value / 16 * 2);
	}
}

void record_build(struct record *record, struct pmu *pmu, uint64_t counters)
{
	struct builder builder;
	unsigned int first;

	record->words = 0;
	record->has_metrics = false;
	builder.record = record;
	make_request(&builder.request, pmu, counters);
	choose_fragments(&builder);

	open_fragment(&builder);
	first = builder.header;
	add_group(&builder, GROUP_BASIC, false);
	add_group(&builder, GROUP_AUX, next_bit(&builder.splits));
	add_group(&builder, GROUP_GPR, next_bit(&builder.splits));
	add_vectors(&builder);
	add_group(&builder, GROUP_UNKNOWN, next_bit(&builder.splits));
	add_group(&builder, GROUP_LBR, next_bit(&builder.splits));
	add_group(&builder, GROUP_COUNTERS, next_bit(&builder.splits));
	close_fragment(&builder, true);

	damage_header(record, first, builder.request.damage);
}
