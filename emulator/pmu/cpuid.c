// SPDX-License-Identifier: GPL-2.0
/* What CPUID enumerates, and so what the hardware has. */
#include <stdio.h>
#include <string.h>

#include "model.h"

#define ARCH_PEBS_FORMAT	0xf
#define ADAPTIVE_PEBS_FORMAT	4
/* FIXED_CTR_CTRL has room for eight. */
#define POSSIBLE_COUNTERS	(BITS(11, 0) | BITS(39, 32))

static bool has_subleaf(const struct core *core, uint32_t subleaf)
{
	return core->perfmon_ext && switches.max_leaf >= 0x23 && subleaf < PMU_SUBLEAVES &&
	       (!subleaf || core->leaf_23[0][CPUID_EAX] & BIT(subleaf));
}

static const uint32_t *subleaf_of(const struct core *core, uint32_t subleaf)
{
	static const uint32_t zeros[4];

	return has_subleaf(core, subleaf) ? core->leaf_23[subleaf] : zeros;
}

static uint64_t counter_mask(uint64_t gp, uint64_t fixed)
{
	return (gp | fixed << FIRST_FIXED) & POSSIBLE_COUNTERS;
}

static uint64_t counters_of(const struct core *core)
{
	const uint32_t *leaf = core->leaf_a;

	if (has_subleaf(core, 1))
		return counter_mask(core->leaf_23[1][CPUID_EAX], core->leaf_23[1][CPUID_EBX]);
	return counter_mask(BIT(FIELD(leaf[CPUID_EAX], BITS(12, 8))) - 1,
			    leaf[CPUID_ECX] | (BIT(leaf[CPUID_EDX] & BITS(4, 0)) - 1));
}

struct features core_features(const struct core *core)
{
	const uint32_t *reload = subleaf_of(core, 2), *pebs = subleaf_of(core, 5);
	uint64_t format = FIELD(core->perf_capabilities, CAP_PEBS_FORMAT);
	uint64_t counters = counters_of(core);

	return (struct features){
		.version = core->leaf_a[CPUID_EAX] & 0xff,
		.counters = counters,
		.pebs_counters = counters & counter_mask(pebs[CPUID_EAX], pebs[CPUID_ECX]),
		.pdist_counters = counters & counter_mask(pebs[CPUID_EBX], pebs[CPUID_EDX]),
		.reload_targets = counters & counter_mask(reload[CPUID_EAX], reload[CPUID_EBX]),
		.reload_causes = counters & counter_mask(reload[CPUID_ECX], reload[CPUID_EDX]),
		.groups = (uint64_t)subleaf_of(core, 4)[CPUID_EBX] << 32 & CFG_GROUPS,
		.extensions = subleaf_of(core, 0)[CPUID_EBX],
		.arch_pebs = has_subleaf(core, 5),
		.ds_pebs = switches.debug_store && !(core->misc_enable & MISC_NO_PEBS) &&
			   format >= ADAPTIVE_PEBS_FORMAT && format != ARCH_PEBS_FORMAT,
		.metrics = core->perf_capabilities & CAP_METRICS,
		.lbr = core->leaf_1c[CPUID_EAX] & 0xff,
	};
}

static void assign(uint32_t *reg, uint64_t bits, bool set)
{
	*reg = (uint32_t)(set ? *reg | bits : *reg & ~bits);
}

static void feature_leaf(const struct pmu *pmu, uint32_t regs[4])
{
	regs[CPUID_EAX] = (uint32_t)switches.signature;
	assign(&regs[CPUID_EDX], BIT(21), switches.debug_store);
	assign(&regs[CPUID_ECX], BIT(2) | BIT(4), switches.debug_store);	/* DTES64, DS-CPL */
	assign(&regs[CPUID_ECX], BIT(15), pmu->core->perf_capabilities);	/* PDCM */
	assign(&regs[CPUID_ECX], BIT(31), switches.hypervisor);
	/*
	 * Without MWAIT an idle CPU halts, and its time can be skipped. Only the
	 * flag goes: KVM needs the VMX controls that come with the instruction.
	 */
	assign(&regs[CPUID_ECX], BIT(3), false);
}

static void extended_feature_leaf(const struct pmu *pmu, uint32_t subleaf, uint32_t regs[4])
{
	if (subleaf == 0) {
		if (!regs[CPUID_EAX])
			regs[CPUID_EAX] = 1;
		assign(&regs[CPUID_EDX], BIT(15), profile.nr_cores > 1);
		assign(&regs[CPUID_EDX], BIT(19), pmu->has.lbr);
	} else if (subleaf == 1) {
		assign(&regs[CPUID_EAX], BIT(8), pmu->core->perfmon_ext);
	}
}

void pmu_cpuid(struct pmu *pmu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4])
{
	const size_t size = 4 * sizeof(*regs);
	char brand[48] = "";

	switch (leaf) {
	case 0:
		regs[CPUID_EAX] = (uint32_t)switches.max_leaf;
		break;
	case 1:
		feature_leaf(pmu, regs);
		break;
	case 6:
		assign(&regs[CPUID_ECX], BIT(0), !switches.hypervisor);	/* APERF and MPERF */
		break;
	case 7:
		extended_feature_leaf(pmu, subleaf, regs);
		break;
	case 0xa:
		memcpy(regs, pmu->core->leaf_a, size);
		break;
	case 0x1a:
		memcpy(regs, pmu->core->leaf_1a, size);
		break;
	case 0x1c:
		memcpy(regs, pmu->core->leaf_1c, size);
		break;
	case 0x23:
		memcpy(regs, subleaf_of(pmu->core, subleaf), size);
		break;
	case 0x80000002 ... 0x80000004:
		snprintf(brand, sizeof(brand), "Emulated CPU, profile %s", profile.name);
		memcpy(regs, brand + (leaf - 0x80000002) * size, size);
		break;
	}
}
