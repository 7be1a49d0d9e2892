// SPDX-License-Identifier: GPL-2.0
/* Which MSRs a part has, and their valid bits. */
#include "msr.h"

#define ALL (~0ULL)

/* CPUID.23H.0:EBX */
#define HAS_UMASK2		BIT(0)
#define HAS_EQUAL		BIT(1)
#define HAS_NO_USER_RDPMC	BIT(2)

/* The registers of one counter, as version 6 lays them out. */
enum counter_register { CTR, CFG_A, CFG_B, CFG_C };

static struct msr present_if(bool present, enum msr_kind kind, uint64_t *value, uint64_t valid)
{
	return (struct msr){ .kind = present ? kind : MSR_ABSENT, .value = value, .valid = valid };
}

static struct msr absent(void)
{
	return (struct msr){ .kind = MSR_ABSENT };
}

static struct msr of_pebs(struct msr msr)
{
	msr.pebs = true;
	return msr;
}

static bool takes_adaptive_bits(const struct pmu *pmu)
{
	return pmu->has.ds_pebs || switches.legacy_pebs;
}

static uint64_t select_bits(const struct pmu *pmu, unsigned int index)
{
	uint64_t logged = FIELD(pmu->core->leaf_1c[CPUID_ECX], BITS(19, 16));
	uint32_t extensions = pmu->has.extensions;

	return BITS(18, 0) | SELECT_INT | BITS(31, 22) |
	       (pmu->has.version < 6 ? SELECT_PIN : 0) |
	       (takes_adaptive_bits(pmu) ? SELECT_ADAPTIVE : 0) |
	       (logged & BIT(index) ? SELECT_LOG_IN_LBR : 0) |
	       (extensions & HAS_EQUAL ? SELECT_EQUAL : 0) |
	       (extensions & HAS_NO_USER_RDPMC ? SELECT_NO_USER_RDPMC : 0) |
	       (extensions & HAS_UMASK2 ? SELECT_UMASK2 : 0);
}

static uint64_t fixed_ctrl_bits(const struct pmu *pmu)
{
	uint64_t valid = pmu->core->perf_capabilities & CAP_METRICS_CLEAR ? FIXED_METRICS_CLEAR : 0;
	uint64_t each = FIXED_KERNEL | FIXED_USER | FIXED_INT |
			(takes_adaptive_bits(pmu) ? FIXED_ADAPTIVE : 0) |
			(pmu->has.extensions & HAS_NO_USER_RDPMC ? FIXED_NO_USER_RDPMC : 0);

	for_each_bit(m, pmu->has.counters >> FIRST_FIXED)
		valid |= each << 4 * m;
	return valid;
}

static uint64_t global_ctrl_bits(const struct pmu *pmu)
{
	return pmu->has.counters | (pmu->has.metrics ? GLOBAL_METRICS : 0);
}

static uint64_t status_bits(const struct pmu *pmu)
{
	return global_ctrl_bits(pmu) | BITS(63, 62) |
	       (pmu->has.version >= 4 ? BIT(55) | BITS(61, 58) : 0) |
	       (pmu->has.arch_pebs ? STATUS_THRESHOLD : 0);
}

static struct msr counter_register(struct pmu *pmu, unsigned int index, enum counter_register reg)
{
	bool pebs = pmu->has.pebs_counters & BIT(index);
	bool reloads = pmu->has.reload_targets & BIT(index);
	struct counter *counter = &pmu->state.counters[index];

	if (!(pmu->has.counters & BIT(index)))
		return absent();

	switch (reg) {
	case CFG_A:
		return present_if(index < FIRST_FIXED, MSR_SELECT, &counter->select,
				  select_bits(pmu, index));
	case CFG_B:
		return present_if(reloads, MSR_PLAIN, &counter->causes, pmu->has.reload_causes);
	case CFG_C:
		return of_pebs(present_if(pebs || reloads, MSR_CFG_C, &counter->config, CFG_RELOAD |
					  (pebs ? CFG_PEBS_ENABLE | pmu->has.groups : 0)));
	default:
		return (struct msr){ .kind = MSR_COUNTER, .value = &counter->value,
				     .valid = COUNTER_BITS, .counter = index };
	}
}

static struct msr narrow_counter(struct pmu *pmu, unsigned int index)
{
	struct msr msr = counter_register(pmu, index, CTR);

	if (msr.kind == MSR_COUNTER) {
		msr.kind = MSR_NARROW_COUNTER;
		msr.valid = ALL;
	}
	return msr;
}

static struct msr legacy_pebs_register(const struct pmu *pmu, uint64_t *value, uint64_t valid)
{
	if (pmu->has.ds_pebs)
		return of_pebs(present_if(true, MSR_PLAIN, value, valid));
	return of_pebs(present_if(switches.legacy_pebs, MSR_IGNORED, NULL, ALL));
}

static struct msr lbr_register(const struct pmu *pmu, unsigned int age, uint64_t *value)
{
	return present_if(age < pmu->state.lbr.depth, MSR_PLAIN, value, ALL);
}

/* The MSRs that a core's file lists. The others of their kind are absent. */
static struct msr event_register(struct pmu *pmu, uint32_t index)
{
	for (unsigned int i = 0; i < pmu->core->nr_msrs; i++)
		if (pmu->core->msrs[i].index == index)
			return present_if(pmu->core->msrs[i].valid, MSR_PLAIN,
					  &pmu->state.event_msrs[i], pmu->core->msrs[i].valid);

	switch (index) {
	case 0x1a6 ... 0x1a7:		/* offcore response */
	case 0x3e0 ... 0x3e3:		/* off-module response */
	case 0x3f6 ... 0x3f7:		/* load latency, front end */
	case 0x1328 ... 0x1329:		/* snoop response */
		return absent();
	default:
		return (struct msr){ .kind = MSR_FOREIGN };
	}
}

static struct msr branch_register(struct pmu *pmu, uint32_t index)
{
	struct lbr *lbr = &pmu->state.lbr;
	unsigned int age = index & 0xff;
	bool has = pmu->has.lbr;

	switch (index) {
	case 0x1dd:
		return present_if(has, MSR_PLAIN, &lbr->last_event.from, ALL);
	case 0x1de:
		return present_if(has, MSR_PLAIN, &lbr->last_event.to, ALL);
	case 0x1e0:
		return present_if(has, MSR_PLAIN, &lbr->last_event.info, ALL);
	case 0x1200 ... 0x123f:
		return lbr_register(pmu, age, &lbr_entry(pmu, age)->info);
	case 0x14ce:
		return present_if(has, MSR_PLAIN, &lbr->control, LBR_CTL_VALID);
	case 0x14cf:
		return present_if(has, MSR_LBR_DEPTH, &lbr->depth, ALL);
	case 0x1500 ... 0x153f:
		return lbr_register(pmu, age, &lbr_entry(pmu, age)->from);
	case 0x1600 ... 0x163f:
		return lbr_register(pmu, age, &lbr_entry(pmu, age)->to);
	case 0x1c8 ... 0x1c9:		/* model-specific LBRs */
	case 0x680 ... 0x69f:
	case 0x6c0 ... 0x6df:
	case 0xdc0 ... 0xddf:
		return absent();
	default:
		return event_register(pmu, index);
	}
}

static struct msr global_register(struct pmu *pmu, uint32_t index)
{
	struct pmu_state *state = &pmu->state;
	const struct features *has = &pmu->has;

	switch (index) {
	case 0x1a0:
		return present_if(true, MSR_MISC_ENABLE, &state->misc_enable, ALL);
	case 0x1d9:
		return present_if(true, MSR_PLAIN, &state->debugctl, DEBUGCTL_VALID);
	case 0x329:
		return present_if(has->metrics, MSR_METRICS, NULL, ALL);
	case 0x345:
		return present_if(pmu->core->perf_capabilities, MSR_CAPABILITIES, NULL, 0);
	case 0x38d:
		return present_if(has->version >= 2, MSR_FIXED_CTRL, &state->fixed_ctrl,
				  fixed_ctrl_bits(pmu));
	case 0x38e:
		return present_if(has->version >= 2, MSR_READ_ONLY, &state->status, 0);
	case 0x38f:
		return present_if(has->version >= 2, MSR_PLAIN, &state->global_ctrl,
				  global_ctrl_bits(pmu));
	case 0x390:
		return present_if(has->version >= 2, MSR_STATUS_RESET, NULL, status_bits(pmu));
	case 0x391:
		return present_if(has->version >= 4, MSR_STATUS_SET, NULL, status_bits(pmu));
	case 0x392:
		return present_if(has->version >= 4, MSR_IN_USE, NULL, 0);
	case 0x3f1:
		return legacy_pebs_register(pmu, &state->ds_pebs_enable, has->counters);
	case 0x3f2:
		return legacy_pebs_register(pmu, &state->ds_data_config, BITS(31, 24) | BITS(3, 0));
	case 0x3f4:
		return of_pebs(present_if(has->arch_pebs, MSR_PEBS_BASE, &state->pebs_base,
					  BASE_ADDRESS | BASE_SIZE));
	case 0x3f5:
		return of_pebs(present_if(has->arch_pebs, MSR_PEBS_INDEX, NULL, INDEX_OFFSET |
					  INDEX_FULL | INDEX_ENABLE | INDEX_THRESHOLD));
	case 0x600:
		return present_if(switches.debug_store, MSR_PLAIN, &state->ds_area, ALL);
	default:
		return branch_register(pmu, index);
	}
}

struct msr msr_find(struct pmu *pmu, uint32_t index)
{
	switch (index) {
	case 0xc1 ... 0xcc:
		return narrow_counter(pmu, index - 0xc1);
	case 0x186 ... 0x191:
		return counter_register(pmu, index - 0x186, CFG_A);
	case 0x309 ... 0x318:
		return counter_register(pmu, FIRST_FIXED + index - 0x309, CTR);
	case 0x4c1 ... 0x4cc:
		if (!(pmu->core->perf_capabilities & CAP_FULL_WIDTH))
			return absent();
		return counter_register(pmu, index - 0x4c1, CTR);
	case 0x1309 ... 0x1318:		/* reload values for PEBS output to Intel PT */
	case 0x14c1 ... 0x14cc:
		return absent();
	case 0x1900 ... 0x19bf:
		if (pmu->has.version < 6)
			return absent();
		return counter_register(pmu, (index - 0x1900) / 4, index % 4);
	default:
		return global_register(pmu, index);
	}
}
