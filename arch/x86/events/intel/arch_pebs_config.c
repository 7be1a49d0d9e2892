// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS: what the CPU offers, and what an event needs of it.
 */
#include <linux/seq_file.h>

#include "arch_pebs.h"

/* Subleaves of ARCH_PERFMON_EXT_LEAF. */
#define SUBLEAF_GROUPS		4
#define SUBLEAF_PEBS_COUNTERS	5

#define KNOWN_GROUPS	(ARCH_PEBS_CNTR_ALLOW | ARCH_PEBS_CNTR_GP | ARCH_PEBS_CNTR_FIXED | \
			 ARCH_PEBS_CNTR_METRICS | ARCH_PEBS_LBR | ARCH_PEBS_XER |	   \
			 ARCH_PEBS_GPR | ARCH_PEBS_AUX)

#define SEGMENT_REGS	GENMASK_ULL(PERF_REG_X86_GS, PERF_REG_X86_CS)

static u64 counter_mask(u32 gp, u32 fixed)
{
	return (gp | (u64)fixed << INTEL_PMC_IDX_FIXED) & ARCH_PEBS_COUNTERS;
}

/* Enumerate this CPU. An incomplete enumeration gives no counters. */
void arch_pebs_read_caps(struct arch_pebs_caps *caps)
{
	u64 exist = counter_mask(x86_pmu.cntr_mask64, x86_pmu.fixed_cntr_mask64);
	u32 subleaves, eax, ebx, ecx, edx;
	union perf_capabilities perf_cap;

	*caps = (struct arch_pebs_caps) {};

	rdmsrl(MSR_IA32_PERF_CAPABILITIES, perf_cap.capabilities);
	if (perf_cap.pebs_format != PERF_CAP_PEBS_FORMAT_ARCH || x86_pmu.version < 6 ||
	    !this_cpu_has(X86_FEATURE_ARCH_PERFMON_EXT) ||
	    cpuid_eax(0) < ARCH_PERFMON_EXT_LEAF)
		return;

	subleaves = cpuid_eax(ARCH_PERFMON_EXT_LEAF);
	if (!(subleaves & BIT(SUBLEAF_GROUPS)) || !(subleaves & BIT(SUBLEAF_PEBS_COUNTERS)))
		return;

	if (subleaves & BIT(ARCH_PERFMON_NUM_COUNTER_LEAF)) {
		cpuid_count(ARCH_PERFMON_EXT_LEAF, ARCH_PERFMON_NUM_COUNTER_LEAF,
			    &eax, &ebx, &ecx, &edx);
		exist = counter_mask(eax, ebx);
	}

	cpuid_count(ARCH_PERFMON_EXT_LEAF, SUBLEAF_PEBS_COUNTERS, &eax, &ebx, &ecx, &edx);
	caps->counters = counter_mask(eax, ecx) & exist;
	while (hweight64(caps->counters) > ARCH_PEBS_NR_SLOTS)
		caps->counters &= ~BIT_ULL(fls64(caps->counters) - 1);
	caps->pdist = counter_mask(ebx, edx) & caps->counters;

	cpuid_count(ARCH_PERFMON_EXT_LEAF, SUBLEAF_GROUPS, &eax, &ebx, &ecx, &edx);
	caps->groups = ((u64)ebx << 32) & KNOWN_GROUPS;
}

/* The counters, top-down metrics included, whose values records can carry. */
u64 arch_pebs_capturable(const struct arch_pebs_caps *caps)
{
	u64 mask = caps->counters;

	if (~caps->groups & (ARCH_PEBS_CNTR_ALLOW | ARCH_PEBS_CNTR_GP | ARCH_PEBS_CNTR_FIXED))
		return 0;
	if ((caps->groups & ARCH_PEBS_CNTR_METRICS) && (mask & INTEL_PMC_MSK_FIXED_SLOTS))
		mask |= INTEL_PMC_MSK_TOPDOWN;

	return mask;
}

/* The register state that each group holds. */
static const struct {
	u64 group;
	u64 xfeature;
} register_groups[] = {
	{ ARCH_PEBS_GPR,	XFEATURE_MASK_CET_USER },
	{ ARCH_PEBS_XMM,	XFEATURE_MASK_SSE },
	{ ARCH_PEBS_YMMH,	XFEATURE_MASK_YMM },
	{ ARCH_PEBS_OPMASK,	XFEATURE_MASK_OPMASK },
	{ ARCH_PEBS_ZMMH,	XFEATURE_MASK_ZMM_Hi256 },
	{ ARCH_PEBS_HI16_ZMM,	XFEATURE_MASK_Hi16_ZMM },
};

u64 arch_pebs_xfeatures(struct pmu *pmu)
{
	u64 xfeatures = 0;
	int i;

	for (i = 0; i < ARRAY_SIZE(register_groups); i++) {
		if (hybrid(pmu, arch_pebs_caps).groups & register_groups[i].group)
			xfeatures |= register_groups[i].xfeature;
	}

	return xfeatures;
}

/* The groups without which the samples of @event would be wrong. */
u64 arch_pebs_groups(const struct perf_event *event)
{
	u64 xfeatures = x86_perf_xfeatures(event);
	u64 groups = 0;
	int i;

	if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		groups |= ARCH_PEBS_LBR;
	if (x86_perf_gprs(event))
		groups |= ARCH_PEBS_GPR;

	for (i = 0; i < ARRAY_SIZE(register_groups); i++) {
		if (xfeatures & register_groups[i].xfeature)
			groups |= register_groups[i].group;
	}

	return groups;
}

/* The groups for fields that have a way to say "not available". */
static u64 optional_groups(u64 type)
{
	u64 groups = 0;

	if (type & PERF_PEBS_MEMINFO_TYPE)
		groups |= ARCH_PEBS_AUX;
	/* The abort code is in AX. */
	if (type & PERF_SAMPLE_TRANSACTION)
		groups |= ARCH_PEBS_GPR;

	return groups;
}

/* A record can wait only if all that the sample needs is in it, or stays put. */
enum arch_pebs_batching arch_pebs_attr_batching(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_STACK_USER)
		return ARCH_PEBS_FOR_USER_STACK;
	if (type & PERF_SAMPLE_CALLCHAIN)
		return ARCH_PEBS_FOR_CALLCHAIN;
	if ((type & PERF_SAMPLE_REGS_USER) && !attr->exclude_kernel)
		return ARCH_PEBS_FOR_USER_REGS;
	if (x86_perf_gprs(event) & SEGMENT_REGS)
		return ARCH_PEBS_FOR_SEGMENT_REGS;
	if (attr->wakeup_events && !attr->watermark)
		return ARCH_PEBS_FOR_WAKEUP_EVENTS;
	if (type & PERF_SAMPLE_CGROUP)
		return ARCH_PEBS_FOR_CGROUP;
	if (type & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE |
		    PERF_SAMPLE_CODE_PAGE_SIZE))
		return ARCH_PEBS_FOR_PAGE_SIZE;
	if (type & PERF_SAMPLE_RAW)
		return ARCH_PEBS_FOR_RAW;
	if ((type & PERF_SAMPLE_AUX) || attr->aux_pause || attr->aux_resume)
		return ARCH_PEBS_FOR_AUX;
	if (attr->sigtrap)
		return ARCH_PEBS_FOR_HANDLER;

	return ARCH_PEBS_BATCHED;
}

static bool can_capture(struct perf_event *member, u64 capturable)
{
	if (!is_x86_event(member))
		return false;

	return is_topdown_count(member) ? capturable & ~ARCH_PEBS_COUNTERS : capturable;
}

static bool can_capture_group(struct perf_event *event)
{
	u64 capturable = arch_pebs_capturable(&hybrid(event->pmu, arch_pebs_caps));
	struct perf_event *sibling, *leader = event->group_leader;

	for_each_sibling_event(sibling, leader) {
		if (!can_capture(sibling, capturable))
			return false;
	}

	return can_capture(leader, capturable);
}

/* The whole verdict, with the parts that can change while the event is open. */
enum arch_pebs_batching arch_pebs_batching(struct perf_event *event)
{
	if (!(event->hw.flags & PERF_X86_EVENT_LARGE_PEBS))
		return arch_pebs_attr_batching(event);
	if (!READ_ONCE(sysctl_perf_event_batching))
		return ARCH_PEBS_FOR_SYSCTL;
	if (perf_event_needs_overflow(event))
		return ARCH_PEBS_FOR_HANDLER;
	if (event->hw.sample_period > ARCH_PEBS_MAX_RELOAD)
		return ARCH_PEBS_FOR_PERIOD;
	if (!arch_pebs_has_clock(event))
		return ARCH_PEBS_FOR_CLOCK;
	if (arch_pebs_reads_group(event) && event->group_leader->nr_siblings &&
	    !can_capture_group(event))
		return ARCH_PEBS_FOR_READ;

	return ARCH_PEBS_BATCHED;
}

void intel_arch_pebs_show_fdinfo(struct perf_event *event, struct seq_file *m)
{
	static const char * const verdicts[] = {
		[ARCH_PEBS_BATCHED]		= "yes",
		[ARCH_PEBS_FOR_CALLCHAIN]	= "no callchain",
		[ARCH_PEBS_FOR_USER_STACK]	= "no user-stack",
		[ARCH_PEBS_FOR_USER_REGS]	= "no user-regs",
		[ARCH_PEBS_FOR_SEGMENT_REGS]	= "no segment-regs",
		[ARCH_PEBS_FOR_WAKEUP_EVENTS]	= "no wakeup-events",
		[ARCH_PEBS_FOR_PERIOD]		= "no period",
		[ARCH_PEBS_FOR_CLOCK]		= "no clock",
		[ARCH_PEBS_FOR_READ]		= "no read",
		[ARCH_PEBS_FOR_CGROUP]		= "no cgroup",
		[ARCH_PEBS_FOR_PAGE_SIZE]	= "no page-size",
		[ARCH_PEBS_FOR_RAW]		= "no raw",
		[ARCH_PEBS_FOR_AUX]		= "no aux",
		[ARCH_PEBS_FOR_HANDLER]		= "no handler",
		[ARCH_PEBS_FOR_SYSCTL]		= "no sysctl",
	};

	seq_printf(m, "batching:\t%s\n", verdicts[arch_pebs_batching(event)]);
}

int intel_arch_pebs_max_precise(struct pmu *pmu)
{
	const struct arch_pebs_caps *caps = &hybrid(pmu, arch_pebs_caps);

	if (!caps->counters)
		return 0;

	return caps->pdist ? 3 : 2;
}

/*
 * The counters that @event may use. A CPU that came up later with less than the
 * others of its PMU does not run it: that shows in the event's running time.
 */
u64 intel_arch_pebs_counters(struct cpu_hw_events *cpuc, struct perf_event *event)
{
	const struct arch_pebs_caps *caps = &hybrid(event->pmu, arch_pebs_caps);

	if (!cpuc->is_fake) {
		caps = this_cpu_ptr(&arch_pebs_cpu.caps);
		if (event->hw.pebs_groups & ~caps->groups)
			return 0;
	}

	return event->attr.precise_ip == 3 ? caps->pdist : caps->counters;
}

int intel_arch_pebs_event_init(struct perf_event *event)
{
	const struct arch_pebs_caps *caps = &hybrid(event->pmu, arch_pebs_caps);
	u64 optional = optional_groups(event->attr.sample_type);
	u64 groups = arch_pebs_groups(event);
	int err;

	/* In a guest, the buffer's address would be one of the guest's. */
	if (event->attr.exclude_host || (groups & ~caps->groups & ARCH_PEBS_LBR))
		return -EOPNOTSUPP;
	if (groups & ~caps->groups)
		return -EINVAL;

	err = arch_pebs_get_buffers(event);
	if (err)
		return err;
	if (arch_pebs_uses_clockid(event))
		arch_pebs_clock_get();

	event->hw.pebs_groups = groups | (optional & caps->groups);
	event->hw.config &= ~ARCH_PERFMON_EVENTSEL_INT;
	event->hw.flags |= PERF_X86_EVENT_ARCH_PEBS;
	event->attach_state |= PERF_ATTACH_SCHED_CB;

	if (arch_pebs_attr_batching(event) == ARCH_PEBS_BATCHED)
		event->hw.flags |= PERF_X86_EVENT_LARGE_PEBS;

	return 0;
}

void intel_arch_pebs_event_destroy(struct perf_event *event)
{
	/* perf_init_event() can try the event again, and fail before it is set up. */
	event->hw.flags &= ~(PERF_X86_EVENT_ARCH_PEBS | PERF_X86_EVENT_LARGE_PEBS);

	if (arch_pebs_uses_clockid(event))
		arch_pebs_clock_put();
	arch_pebs_put_buffers();
}
