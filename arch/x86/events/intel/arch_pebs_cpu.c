// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS: probing, and the ways in which a CPU loses its registers
 * or keeps those of another kernel.
 *
 * The hardware writes to a physical address, so the registers are never trusted:
 * they are cleared whenever a CPU starts or wakes, and set when an event does.
 */
#include <linux/reboot.h>
#include <linux/timer.h>

#include "arch_pebs.h"

DEFINE_PER_CPU(struct arch_pebs_cpu, arch_pebs_cpu);

static bool disabled __initdata;

static int __init disable_arch_pebs(char *str)
{
	disabled = true;
	return 1;
}
__setup("noarchpebs", disable_arch_pebs);

static void reset_registers(struct cpu_hw_events *cpuc, struct arch_pebs_cpu *pebs)
{
	u64 mask = pebs->caps.counters;

	if (!mask)
		return;

	/* With noarchpebs too, whose reason can be that these registers fault. */
	while (mask)
		wrmsrl_safe(intel_pmu_cfg_c_addr(arch_pebs_pop(&mask)), 0);
	wrmsrl_safe(MSR_IA32_PEBS_BASE, 0);
	wrmsrl_safe(MSR_IA32_PEBS_INDEX, 0);
	wrmsr_safe(MSR_CORE_PERF_GLOBAL_OVF_CTRL, 0,
		   upper_32_bits(GLOBAL_STATUS_ARCH_PEBS_THRESHOLD));

	memset(cpuc->cfg_c, 0, sizeof(cpuc->cfg_c));
	cpuc->active_fixed_ctrl_val = ~0ULL;
	cpuc->pebs_captured = 0;
	pebs->counting = 0;
	pebs->uncaptured = 0;
	pebs->index = 0;
}

/* Called before the CPU has a PMU: it may get none and still have leftovers. */
void intel_arch_pebs_cpu_starting(void)
{
	struct arch_pebs_cpu *pebs = this_cpu_ptr(&arch_pebs_cpu);

	if (x86_pmu.intel_cap.pebs_format != PERF_CAP_PEBS_FORMAT_ARCH)
		return;

	pebs->off = false;
	arch_pebs_read_caps(&pebs->caps);
	reset_registers(this_cpu_ptr(&cpu_hw_events), pebs);

	hrtimer_init(&pebs->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	pebs->timer.function = arch_pebs_timeout;
}

/* A PMU offers what all of its CPUs have. */
void intel_arch_pebs_cpu_joined(struct pmu *pmu)
{
	struct arch_pebs_caps *caps = &hybrid(pmu, arch_pebs_caps);
	const struct arch_pebs_caps *own = this_cpu_ptr(&arch_pebs_cpu.caps);

	if (!caps->known) {
		*caps = *own;
		caps->known = true;
	}
	caps->counters &= own->counters;
	caps->pdist &= own->pdist;
	caps->groups &= own->groups;
}

/* The events of the CPU are gone, but the task that stops it can have its own. */
void intel_arch_pebs_cpu_dying(void)
{
	hrtimer_cancel(this_cpu_ptr(&arch_pebs_cpu.timer));
	if (__this_cpu_read(cpu_hw_events.pebs_enabled))
		arch_pebs_shutdown(NULL);
	arch_pebs_detach(NULL);
}

/* The boot CPU keeps its events while it sleeps; these were running. */
static struct perf_event *suspended[X86_PMC_IDX_MAX];

void perf_suspend_arch_pebs(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	int idx, enabled;

	if (!has_arch_pebs())
		return;

	enabled = __intel_pmu_quiesce();

	/* Not only the precise ones, since records carry the values of others. */
	for (idx = 0; idx < X86_PMC_IDX_MAX; idx++) {
		suspended[idx] = cpuc->events[idx];
		if (suspended[idx])
			x86_pmu_stop(suspended[idx], PERF_EF_UPDATE);
	}
	arch_pebs_detach(NULL);

	cpuc->enabled = enabled;
}

static void run_counters(struct timer_list *unused)
{
	guard(irqsave)();
	__intel_pmu_resume(__intel_pmu_quiesce());
}

static struct timer_list resume_timer = __TIMER_INITIALIZER(run_counters, TIMER_PINNED);

/*
 * The APIC is not back yet, and a threshold whose interrupt is lost blocks all
 * later ones. So program the counters now, and let them run at the first tick.
 */
void intel_arch_pebs_resume(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	int idx, enabled = __intel_pmu_quiesce();

	reset_registers(cpuc, this_cpu_ptr(&arch_pebs_cpu));
	intel_arch_pebs_assigned(cpuc);

	for (idx = 0; idx < X86_PMC_IDX_MAX; idx++) {
		if (suspended[idx])
			suspended[idx]->pmu->start(suspended[idx], PERF_EF_RELOAD);
		suspended[idx] = NULL;
	}

	cpuc->enabled = enabled;
	if (cpuc->n_events)
		mod_timer(&resume_timer, jiffies);
}

/* After kexec, the buffer is the next kernel's memory. */
static int arch_pebs_reboot(struct notifier_block *nb, unsigned long action, void *unused)
{
	if (has_arch_pebs())
		on_each_cpu(arch_pebs_shutdown, NULL, true);
	return NOTIFY_DONE;
}

static struct notifier_block arch_pebs_reboot_notifier = {
	.notifier_call = arch_pebs_reboot,
};

/* Return true if the CPUs are of the kind that has architectural PEBS. */
bool __init intel_arch_pebs_init(void)
{
	struct arch_pebs_caps caps;

	if (x86_pmu.intel_cap.pebs_format != PERF_CAP_PEBS_FORMAT_ARCH || disabled)
		return false;

	/* These describe the DS-based PEBS, whose registers do not exist. */
	x86_pmu.intel_cap.pebs_baseline = 0;
	x86_pmu.intel_cap.pebs_output_pt_available = 0;

	x86_pmu.arch_pebs = 1;
	x86_pmu.flags |= PMU_FL_PEBS_ALL;
	x86_pmu.pebs_capable = ~0ULL;
	x86_pmu.pebs_xfeatures = arch_pebs_xfeatures;

	register_reboot_notifier(&arch_pebs_reboot_notifier);

	arch_pebs_read_caps(&caps);
	if (caps.counters)
		pr_cont("Architectural PEBS, ");

	return true;
}
