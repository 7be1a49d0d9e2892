// SPDX-License-Identifier: GPL-2.0
/* Architectural last branch records. */
#include <string.h>

#include "model.h"

#define INFO_CYCLES		BITS(15, 0)
#define INFO_COUNTS_SHIFT	32
#define INFO_TYPE_SHIFT		56
#define INFO_CYCLES_VALID	BIT(60)
#define INFO_MISPREDICTED	BIT(63)

#define LOGGED_COUNTERS		BITS(3, 0)

/* Words of the XSAVES component. */
enum { STATE_CONTROL, STATE_DEPTH, STATE_LAST_EVENT, STATE_ENTRIES = 5 };

/* By the bit number of a branch's fact: its bit in IA32_LBR_CTL, and its type in INFO. */
static const struct {
	uint64_t filter, type;
} branch_kinds[] = {
	{ BIT(16), 0 },		/* conditional, backward */
	{ BIT(16), 0 },		/* conditional, forward */
	{ 0, 0 },		/* not taken */
	{ BIT(21), 5 },		/* return */
	{ BIT(20), 3 },		/* indirect call */
	{ BIT(19), 4 },		/* relative call */
	{ BIT(18), 1 },		/* indirect jump */
	{ BIT(17), 2 },		/* relative jump */
	{ BIT(22), 8 },		/* other */
};

bool pmu_has_lbr(const struct pmu *pmu)
{
	return pmu->has.lbr;
}

/* Entry 0 is the newest. */
struct lbr_entry *lbr_entry(const struct pmu *pmu, unsigned int age)
{
	struct lbr *lbr = &pmus[pmu->cpu].state.lbr;

	return &lbr->ring[(lbr->newest + age) % LBR_MAX_DEPTH];
}

static void clear_entries(struct lbr *lbr)
{
	memset(lbr->ring, 0, sizeof(lbr->ring));
}

bool lbr_set_depth(struct pmu *pmu, uint64_t depth)
{
	if (!depth || depth % 8 || depth > LBR_MAX_DEPTH ||
	    !(pmu->core->leaf_1c[CPUID_EAX] & BIT(depth / 8 - 1)))
		return false;
	pmu->state.lbr.depth = depth;
	clear_entries(&pmu->state.lbr);
	return true;
}

/* A branch between privilege levels is filtered by the level at which it ends. */
bool lbr_accepts(const struct pmu *pmu, uint32_t facts, bool to_user)
{
	uint64_t control = pmu->state.lbr.control;

	return control & LBR_ENABLE && control & (to_user ? LBR_USER : LBR_KERNEL) &&
	       control & branch_kinds[__builtin_ctz(facts)].filter &&
	       !(pmu->state.status & STATUS_LBRS_FROZEN);
}

/* Note the cycles and the logged events of the retiring instruction. */
void lbr_count(struct pmu *pmu, uint64_t counted)
{
	struct lbr *lbr = &pmu->state.lbr;

	lbr->cycles += pmu->cycles;
	for_each_bit(i, counted & LOGGED_COUNTERS)
		if (pmu->state.counters[i].select & SELECT_LOG_IN_LBR &&
		    (lbr->counts >> 2 * i & 3) != 3)
			lbr->counts += BIT(2 * i);
}

void lbr_branch(struct pmu *pmu, uint64_t from, bool from_user, uint64_t to, uint32_t facts)
{
	struct lbr *lbr = &pmu->state.lbr;

	if (lbr->control & LBR_CALL_STACK && facts & FACT_RETURN) {
		lbr->newest++;
		*lbr_entry(pmu, lbr->depth - 1) = (struct lbr_entry){};
		return;
	}
	if (switches.lbr_hides_from && !(lbr->control & (from_user ? LBR_USER : LBR_KERNEL)))
		from = ~0ULL;

	lbr->newest--;
	*lbr_entry(pmu, 0) = (struct lbr_entry){
		.from = from,
		.to = to,
		.info = (lbr->cycles < INFO_CYCLES ? lbr->cycles : INFO_CYCLES) |
			INFO_CYCLES_VALID | lbr->counts << INFO_COUNTS_SHIFT |
			branch_kinds[__builtin_ctz(facts)].type << INFO_TYPE_SHIFT |
			(facts & FACT_MISPREDICT ? INFO_MISPREDICTED : 0),
	};
	lbr->cycles = 0;
	lbr->counts = 0;
}

unsigned int pmu_lbr_save(const struct pmu *pmu, uint64_t state[PMU_LBR_STATE_WORDS])
{
	const struct lbr *lbr = &pmu->state.lbr;

	state[STATE_CONTROL] = lbr->control;
	state[STATE_DEPTH] = lbr->depth;
	memcpy(&state[STATE_LAST_EVENT], &lbr->last_event, sizeof(struct lbr_entry));
	for (unsigned int age = 0; age < lbr->depth; age++)
		memcpy(&state[STATE_ENTRIES + 3 * age], lbr_entry(pmu, age),
		       sizeof(struct lbr_entry));
	return STATE_ENTRIES + 3 * lbr->depth;
}

bool pmu_lbr_in_use(const struct pmu *pmu)
{
	uint64_t state[PMU_LBR_STATE_WORDS];
	unsigned int words = pmu_lbr_save(pmu, state);

	for (unsigned int i = 0; i < words; i++)
		if (i != STATE_DEPTH && state[i])
			return true;
	return false;
}

bool pmu_lbr_restore(struct pmu *pmu, const uint64_t state[PMU_LBR_STATE_WORDS])
{
	struct lbr *lbr = &pmu->state.lbr;

	if (state[STATE_CONTROL] & ~LBR_CTL_VALID)
		return false;
	lbr->control = state[STATE_CONTROL];
	memcpy(&lbr->last_event, &state[STATE_LAST_EVENT], sizeof(struct lbr_entry));
	clear_entries(lbr);
	lbr->newest = 0;
	if (state[STATE_DEPTH] == lbr->depth)
		memcpy(lbr->ring, &state[STATE_ENTRIES], lbr->depth * sizeof(struct lbr_entry));
	pmu_update_watch(pmu);
	return true;
}

void pmu_lbr_init(struct pmu *pmu)
{
	static const uint64_t initial[PMU_LBR_STATE_WORDS];

	pmu_lbr_restore(pmu, initial);
}
