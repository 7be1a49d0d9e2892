// SPDX-License-Identifier: GPL-2.0
/* RDMSR and WRMSR. An MSR that the part lacks, or a reserved bit, faults. */
#include "msr.h"

static enum pmu_msr_result finish(struct pmu *pmu, const struct msr *msr, bool ok)
{
	if (msr->kind == MSR_FOREIGN) {
		pmu->tallies.other_msr_accesses++;
		return PMU_MSR_FOREIGN;
	}
	pmu->tallies.msr_accesses++;
	pmu->tallies.pebs_msr_accesses += msr->pebs;
	pmu->tallies.msr_faults += !ok;
	return ok ? PMU_MSR_DONE : PMU_MSR_FAULT;
}

static uint64_t resources_in_use(const struct pmu *pmu)
{
	uint64_t used = 0;

	for_each_bit(i, pmu->has.counters) {
		uint64_t select = pmu->state.counters[i].select;

		if (select & (i < FIRST_FIXED ? 0xff : SELECT_ENABLE))
			used |= BIT(i);
		if (select & SELECT_INT)
			used |= BIT(63);
	}
	return used;
}

static uint64_t read_msr(const struct pmu *pmu, const struct msr *msr)
{
	switch (msr->kind) {
	case MSR_METRICS:
		return metrics_read(pmu);
	case MSR_PEBS_INDEX:
		return buffer_read_index(pmu);
	case MSR_IN_USE:
		return resources_in_use(pmu);
	case MSR_CAPABILITIES:
		return pmu->core->perf_capabilities;
	default:
		return msr->value ? *msr->value : 0;
	}
}

enum pmu_msr_result pmu_rdmsr(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	struct msr msr = msr_find(pmu, index);

	if (residency_read(pmu, index, value)) {
		pmu->tallies.other_msr_accesses++;
		return PMU_MSR_DONE;
	}
	if (msr.kind != MSR_FOREIGN && msr.kind != MSR_ABSENT)
		*value = read_msr(pmu, &msr);
	return finish(pmu, &msr, msr.kind != MSR_ABSENT);
}

static bool lacks_lower_lanes(uint64_t config)
{
	return (config & GROUP_YMMH && !(config & GROUP_XMM)) ||
	       (config & (GROUP_ZMMH | GROUP_HI16_ZMM) && !(config & GROUP_YMMH));
}

static bool write_msr(struct pmu *pmu, const struct msr *msr, uint64_t value)
{
	const uint64_t misc_fixed = MISC_PERFMON | MISC_NO_BTS | MISC_NO_PEBS;
	struct pmu_state *state = &pmu->state;

	switch (msr->kind) {
	case MSR_FOREIGN:
	case MSR_ABSENT:
	case MSR_READ_ONLY:
	case MSR_IN_USE:
	case MSR_CAPABILITIES:
		return false;
	case MSR_IGNORED:
		return true;
	case MSR_COUNTER:
		counter_write(pmu, msr->counter, value);
		return true;
	case MSR_NARROW_COUNTER:
		counter_write(pmu, msr->counter, (uint64_t)(int32_t)value & COUNTER_BITS);
		return true;
	case MSR_METRICS:
		metrics_write(pmu, value);
		return true;
	case MSR_PEBS_BASE:
		return buffer_write_base(pmu, value);
	case MSR_PEBS_INDEX:
		buffer_write_index(pmu, value);
		return true;
	case MSR_LBR_DEPTH:
		return lbr_set_depth(pmu, value);
	case MSR_STATUS_RESET:
		state->status &= ~value;
		return true;
	case MSR_STATUS_SET:
		state->status |= value;
		return true;
	case MSR_MISC_ENABLE:
		value = (value & ~misc_fixed) | (state->misc_enable & misc_fixed);
		break;
	case MSR_CFG_C:
		if (switches.xer_needs_lower && lacks_lower_lanes(value))
			return false;
		break;
	case MSR_SELECT:
		state->driver_started |= !!(value & SELECT_ENABLE);
		break;
	case MSR_FIXED_CTRL:
		state->driver_started |= !!value;
		break;
	case MSR_PLAIN:
		break;
	}
	*msr->value = value;
	return true;
}

enum pmu_msr_result pmu_wrmsr(struct pmu *pmu, uint32_t index, uint64_t value)
{
	struct msr msr = msr_find(pmu, index);
	bool ok = !(value & ~msr.valid) && write_msr(pmu, &msr, value);

	if (ok)
		pmu_reconfigure(pmu);
	return finish(pmu, &msr, ok);
}
