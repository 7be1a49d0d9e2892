// SPDX-License-Identifier: GPL-2.0
/*
 * Auto counter reload (ACR): the overflow of one counter, the cause, starts the
 * period of another, the target, afresh. The target then overflows only where
 * its event is frequent relative to that of the cause.
 *
 * attr.config2 of a target is a mask of its causes. Bit n stands for the member
 * of its group that was opened n-th, the leader being 0. A bit is idle while no
 * such member is on a counter, since a group is opened, closed and enabled one
 * member at a time.
 *
 * The hardware does not tell how often it has reloaded a counter, or from which
 * value. So the count of a target is a lower bound.
 */
#include <linux/reboot.h>

#include "arch_pebs.h"

#define SUBLEAF_ACR	2

/* The reload field is negative and has 32 bits. */
#define MAX_PERIOD	BIT_ULL(31)
#define CFG_C_RELOAD	GENMASK_ULL(31, 0)

/* By counter: the causes of the record that its target was last counted from. */
static DEFINE_PER_CPU(u64, last_record_causes[ARCH_PEBS_IDX_MAX]);

static unsigned int cfg_b_addr(int idx)
{
	return intel_pmu_cfg_c_addr(idx) - MSR_IA32_PMC_V6_GP0_CFG_C + MSR_IA32_PMC_V6_GP0_CFG_B;
}

static void clear_causes(u64 targets)
{
	for (; targets; targets &= targets - 1)
		wrmsrl_safe(cfg_b_addr(__ffs64(targets)), 0);
}

/* Enumerate this CPU, and undo what another kernel has left behind. */
void intel_acr_cpu_starting(struct pmu *pmu)
{
	u32 eax, ebx, ecx, edx;
	u64 targets;

	if (x86_pmu.intel_cap.pebs_format != PERF_CAP_PEBS_FORMAT_ARCH || x86_pmu.version < 6 ||
	    !this_cpu_has(X86_FEATURE_ARCH_PERFMON_EXT) || cpuid_eax(0) < ARCH_PERFMON_EXT_LEAF ||
	    !(cpuid_eax(ARCH_PERFMON_EXT_LEAF) & BIT(SUBLEAF_ACR)))
		return;

	cpuid_count(ARCH_PERFMON_EXT_LEAF, SUBLEAF_ACR, &eax, &ebx, &ecx, &edx);
	targets = (eax | (u64)ebx << INTEL_PMC_IDX_FIXED) & hybrid(pmu, intel_ctrl);

	if (has_arch_pebs()) {
		hybrid(pmu, acr_targets) = targets;
		hybrid(pmu, acr_causes) = ecx | (u64)edx << INTEL_PMC_IDX_FIXED;
	}

	clear_causes(targets);
}

static void acr_shutdown(void *unused)
{
	struct pmu *pmu = __this_cpu_read(cpu_hw_events.pmu);

	hybrid(pmu, acr_causes) = 0;
	clear_causes(hybrid(pmu, acr_targets));
}

/* After kexec, the counters may belong to a kernel that knows nothing of ACR. */
static int acr_reboot(struct notifier_block *nb, unsigned long action, void *unused)
{
	on_each_cpu(acr_shutdown, NULL, true);
	return NOTIFY_DONE;
}

static struct notifier_block acr_reboot_notifier = {
	.notifier_call = acr_reboot,
};

static int __init acr_init(void)
{
	return has_arch_pebs() ? register_reboot_notifier(&acr_reboot_notifier) : 0;
}
late_initcall(acr_init);

static bool reloads(struct perf_event *cause, struct perf_event *target)
{
	return is_acr_target(target) && cause->group_leader == target->group_leader &&
	       cause->hw.group_pos < BITS_PER_LONG_LONG &&
	       (target->attr.config2 & BIT_ULL(cause->hw.group_pos));
}

bool intel_acr_period_fits(u64 period)
{
	return period <= MAX_PERIOD;
}

/* A ratio needs two fixed periods. Precise distribution does not work with ACR. */
static bool can_take_part(struct perf_event *event)
{
	return is_sampling_event(event) && !event->attr.freq && event->attr.precise_ip < 3 &&
	       intel_acr_period_fits(event->attr.sample_period);
}

static bool has_counter_group(struct perf_event *event)
{
	return is_x86_event(event) && event->attr.precise_ip && arch_pebs_reads_group(event) &&
	       arch_pebs_capturable(&hybrid(event->pmu, arch_pebs_caps));
}

/*
 * An interrupt finds @target already reloaded, so only a counter group can
 * sample it. perf gives every member of a group the sample type of its leader.
 */
static bool samples_count_in_interrupt(struct perf_event *reader, struct perf_event *target)
{
	return is_acr_target(target) && (reader->attr.sample_type & PERF_SAMPLE_READ) &&
	       (reader == target || (reader->attr.read_format & PERF_FORMAT_GROUP)) &&
	       !has_counter_group(reader) && !has_counter_group(reader->group_leader);
}

static int link_cause(struct perf_event *cause, struct perf_event *target)
{
	if (!reloads(cause, target))
		return 0;
	if (!can_take_part(cause))
		return -EINVAL;

	cause->hw.flags |= PERF_X86_EVENT_ACR_CAUSE;
	return 0;
}

static int link_member(struct perf_event *event, struct perf_event *member)
{
	if (samples_count_in_interrupt(member, event))
		return -EINVAL;
	if (!is_x86_event(member))
		return 0;
	if (samples_count_in_interrupt(event, member))
		return -EINVAL;

	return link_cause(event, member) ?: link_cause(member, event);
}

/* A member keeps its place in the masks when an earlier one is closed. */
static int next_group_pos(struct perf_event *leader)
{
	int last = leader->nr_siblings;
	struct perf_event *sibling;

	if (is_x86_event(leader))
		last = max(last, leader->hw.group_pos);
	for_each_sibling_event(sibling, leader) {
		if (is_x86_event(sibling))
			last = max(last, sibling->hw.group_pos);
	}

	return last + 1;
}

/* For every event of a PMU with ACR, since a later member can name it. */
int intel_acr_event_init(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;

	if (event->parent)
		event->hw.group_pos = event->parent->hw.group_pos;
	else if (event != leader)
		event->hw.group_pos = next_group_pos(leader);

	if (event->attr.config2) {
		event->hw.flags |= PERF_X86_EVENT_ACR_TARGET;
		if (!can_take_part(event) || link_member(event, event))
			return -EINVAL;

		/* Its overflow would not show in the status: an NMI that nobody claims. */
		if (reloads(event, event))
			event->hw.config &= ~ARCH_PERFMON_EVENTSEL_INT;
	}

	if (event == leader)
		return 0;

	for_each_sibling_event(sibling, leader) {
		if (link_member(event, sibling))
			return -EINVAL;
	}

	return link_member(event, leader);
}

/* The flag of a cause outlives its target, even one that failed to open. */
static bool has_target(struct cpu_hw_events *cpuc, struct perf_event *event)
{
	int i;

	for (i = 0; cpuc->is_fake ? !!cpuc->event_list[i] : i < cpuc->n_events; i++) {
		if (reloads(event, cpuc->event_list[i]))
			return true;
	}

	return reloads(event, event);
}

/* The counters that a target or a cause may use. */
u64 intel_acr_counters(struct cpu_hw_events *cpuc, struct perf_event *event)
{
	u64 mask = ~0ULL;

	if (is_acr_target(event))
		mask &= hybrid(event->pmu, acr_targets);
	if (has_target(cpuc, event))
		mask &= hybrid(event->pmu, acr_causes);

	/* Precise distribution comes with the counter, whatever the event's level. */
	if (mask != ~0ULL && event->attr.precise_ip)
		mask &= ~hybrid(event->pmu, arch_pebs_caps).pdist;

	return mask;
}

static void program_causes(struct cpu_hw_events *cpuc, struct perf_event *target)
{
	u64 causes = 0;
	int i;

	for (i = 0; i < cpuc->n_events; i++) {
		if (reloads(cpuc->event_list[i], target))
			causes |= BIT_ULL(cpuc->assign[i]);
	}

	wrmsrl(cfg_b_addr(target->hw.idx), causes & hybrid(target->pmu, acr_causes));
}

void intel_acr_enable(struct perf_event *event)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	/* A precise event has this reload value already, and ignores the status. */
	if (!event->attr.precise_ip) {
		intel_pmu_update_cfg_c(event->hw.idx, CFG_C_RELOAD,
				       -event->hw.sample_period & CFG_C_RELOAD);
		/* The counter cannot tell its own overflow from its last user's. */
		wrmsrl(MSR_CORE_PERF_GLOBAL_OVF_CTRL, BIT_ULL(event->hw.idx));
	}

	__this_cpu_write(last_record_causes[event->hw.idx], 0);
	program_causes(cpuc, event);
	cpuc->n_acr_targets++;
}

void intel_acr_disable(struct perf_event *event)
{
	wrmsrl(cfg_b_addr(event->hw.idx), 0);
	__this_cpu_dec(cpu_hw_events.n_acr_targets);
}

/* The counters are assigned: a target that keeps running follows its causes. */
void intel_acr_assigned(struct cpu_hw_events *cpuc)
{
	int i;

	for (i = 0; i < cpuc->n_events; i++) {
		struct perf_event *event = cpuc->event_list[i];

		if (is_acr_target(event) && !(event->hw.state & PERF_HES_STOPPED))
			program_causes(cpuc, event);
	}
}

/* The counter has gone from @prev to @now, and was reloaded if it fell or @reloaded. */
static void add_counter_change(struct perf_event *event, s64 prev, s64 now, bool reloaded)
{
	s64 reload = (s32)__this_cpu_read(cpu_hw_events.cfg_c[event->hw.idx]);

	local64_add(reloaded || now < prev ? max(now - reload, 0) : now - prev, &event->count);
	local64_set(&event->hw.period_left, -now);
}

/* x86_perf_event_update() for a target that is not precise: its counter can fall. */
u64 intel_acr_update(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 now, prev;

	if (unlikely(!hwc->event_base))
		return 0;

	__this_cpu_write(last_record_causes[hwc->idx], 0);
	prev = local64_read(&hwc->prev_count);
	do {
		rdpmcl(hwc->event_base_rdpmc, now);
		now = sign_extend64(now, x86_pmu.cntval_bits - 1);
	} while (!local64_try_cmpxchg(&hwc->prev_count, &prev, now));

	add_counter_change(event, prev, now, false);

	return now;
}

/**
 * intel_acr_update_from_record - count a target that is not precise up to a record
 * @event: the target
 * @raw: its value in the record's counter group
 * @applicable: the counters that the record is for
 *
 * A record of a cause can have the value from before or after its own reload.
 * Either way, a reload lies between two records of the same cause.
 */
void intel_acr_update_from_record(struct perf_event *event, u64 raw, u64 applicable)
{
	u64 *last_causes = this_cpu_ptr(&last_record_causes[event->hw.idx]);
	s64 now = sign_extend64(raw, x86_pmu.cntval_bits - 1);
	u64 causes = 0;

	applicable &= __this_cpu_read(cpu_hw_events.pebs_enabled);
	while (applicable) {
		int idx = arch_pebs_pop(&applicable);

		if (reloads(this_cpu_ptr(&cpu_hw_events)->events[idx], event))
			causes |= BIT_ULL(idx);
	}

	add_counter_change(event, local64_xchg(&event->hw.prev_count, now), now,
			   causes & *last_causes);
	*last_causes = causes;
}
