// SPDX-License-Identifier: GPL-2.0
/*
 * Asking the kernel for the registers of the extended layout.
 *
 * Neither the size of the kernel's attribute nor sysfs tells which of them
 * can be sampled, and nearly every refusal is EINVAL. So both the list of
 * registers and the cause of a refusal come from opening trial events.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "event.h"
#include "evsel.h"
#include "perf_api_probe.h"
#include "pmu.h"
#include "pmus.h"
#include "simd-regs.h"

const struct simd_reg * __weak arch__simd_regs(void)
{
	static const struct simd_reg none;

	return &none;
}

void simd_regs__add(struct simd_regs *regs, const struct simd_regs *more)
{
	regs->scalars |= more->scalars;
	regs->vectors |= more->vectors;
	regs->preds |= more->preds;
	regs->vector_qwords = max(regs->vector_qwords, more->vector_qwords);
	regs->pred_qwords = max(regs->pred_qwords, more->pred_qwords);
}

/* Add @regs to the interrupt or user registers of @attr, and select the layout. */
void simd_regs__config(const struct simd_regs *regs, bool intr, struct perf_event_attr *attr)
{
	if (intr) {
		attr->sample_regs_intr |= regs->scalars;
		attr->sample_simd_vec_reg_intr = regs->vectors;
		attr->sample_simd_pred_reg_intr = regs->preds;
	} else {
		attr->sample_regs_user |= regs->scalars;
		attr->sample_simd_vec_reg_user = regs->vectors;
		attr->sample_simd_pred_reg_user = regs->preds;
	}
	if (regs->vectors)
		attr->sample_simd_vec_reg_qwords = regs->vector_qwords;
	if (regs->preds)
		attr->sample_simd_pred_reg_qwords = regs->pred_qwords;

	attr->sample_simd_regs_enabled = 1;
	attr->size = event_attr_size(attr);
}

static bool attr_has_reg(const struct perf_event_attr *attr, const struct simd_reg *reg, bool intr)
{
	u64 scalars = intr ? attr->sample_regs_intr : attr->sample_regs_user;
	u64 vectors = intr ? attr->sample_simd_vec_reg_intr : attr->sample_simd_vec_reg_user;
	u32 preds = intr ? attr->sample_simd_pred_reg_intr : attr->sample_simd_pred_reg_user;

	if (reg->regs.vectors)
		return vectors && reg->regs.vector_qwords == attr->sample_simd_vec_reg_qwords;

	return (scalars & reg->regs.scalars) || (preds & reg->regs.preds);
}

/* Open @attr, which samples no registers, with @regs added. */
static int try_regs(struct perf_event_attr attr, const struct simd_regs *regs, bool intr)
{
	attr.sample_type |= intr ? PERF_SAMPLE_REGS_INTR : PERF_SAMPLE_REGS_USER;
	simd_regs__config(regs, intr, &attr);

	return perf_try_open(&attr);
}

static int try_regs_on_core_pmus(const struct simd_regs *regs, bool intr, bool precise)
{
	struct perf_pmu *pmu = NULL;
	int err = -ENOENT;

	while (err && (pmu = perf_pmus__scan_core(pmu))) {
		struct perf_event_attr attr = {
			.type		= PERF_TYPE_HARDWARE,
			.config		= PERF_COUNT_HW_CPU_CYCLES,
			.precise_ip	= precise,
			.exclude_kernel	= 1,
		};

		attr.sample_period = 100003;
		if (perf_pmus__supports_extended_type())
			attr.config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;

		event_attr_init(&attr);
		err = try_regs(attr, regs, intr);
	}

	return err;
}

/* Return 0 if some core PMU can sample @reg, else the kernel's negative error. */
int simd_reg__probe(const struct simd_reg *reg, bool intr, bool precise)
{
	return try_regs_on_core_pmus(&reg->regs, intr, precise);
}

/* Explain the error @err of a simd_reg__probe() that was not precise. */
int simd_reg__strerror(const struct simd_reg *reg, int err, char *msg, size_t size)
{
	static const struct simd_regs layout_only;

	if (err == -E2BIG) {
		return scnprintf(msg, size,
				 "Cannot sample %s: this kernel lacks the extended register interface.\n"
				 "Leave the register out, or boot Linux 7.4 or a backport of it.",
				 reg->name);
	}
	if (!reg->cpu_has()) {
		return scnprintf(msg, size,
				 "Cannot sample %s: this CPU has no %s, or the hypervisor hides it.\n"
				 "Run 'perf record -I?' to list the registers that it has.",
				 reg->name, reg->feature);
	}
	if (err == -ENOENT) {
		return scnprintf(msg, size,
				 "Cannot sample %s: this machine has no hardware events.\n"
				 "In a virtual machine, enable the virtual PMU.",
				 reg->name);
	}
	if (try_regs_on_core_pmus(&layout_only, /*intr=*/false, /*precise=*/false)) {
		return scnprintf(msg, size,
				 "Cannot sample %s: the driver of this PMU has no extended registers.\n"
				 "Run 'perf record -I?' to list the registers that it has.",
				 reg->name);
	}
	return scnprintf(msg, size,
			 "Cannot sample %s: the kernel has not enabled %s.\n"
			 "Leave the register out, or boot a kernel that supports it.",
			 reg->name, reg->feature);
}

/* Explain why @evsel, which opens as @plain, does not open with @reg. */
static int evsel__reg_strerror(struct evsel *evsel, struct perf_event_attr plain,
			       const struct simd_reg *reg, bool intr, char *msg, size_t size)
{
	int err = try_regs(plain, &reg->regs, intr);

	if (!err)
		return 0;

	if (err == -ENOMEM) {
		return scnprintf(msg, size, "%s: Not enough kernel memory to sample %s.\n"
				 "Free some memory and try again.",
				 evsel__name(evsel), reg->name);
	}
	if (err == -EOPNOTSUPP) {
		return scnprintf(msg, size, "%s: Only the CPU's own counters can sample %s.\n"
				 "Use a hardware event such as 'cycles', and record this one in another run.",
				 evsel__name(evsel), reg->name);
	}

	plain.precise_ip = 0;
	if (!try_regs(plain, &reg->regs, intr)) {
		return scnprintf(msg, size, "%s: This CPU's precise records do not hold %s.\n"
				 "Remove the 'p' modifier to sample it at the interrupt.",
				 evsel__name(evsel), reg->name);
	}

	return simd_reg__strerror(reg, err, msg, size);
}

/* If one of these registers kept @evsel from opening, say so; else return 0. */
int evsel__simd_regs_strerror(struct evsel *evsel, char *msg, size_t size)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_event_attr plain = {};
	const struct simd_reg *reg;

	if (!attr->sample_simd_regs_enabled)
		return 0;

	memcpy(&plain, attr, PERF_ATTR_SIZE_VER8);
	plain.sample_type &= ~(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);
	plain.sample_regs_intr = 0;
	plain.sample_regs_user = 0;
	if (evsel->precise_max)
		plain.precise_ip = 0;
	if (perf_try_open(&plain))
		return 0;

	for_each_simd_reg(reg) {
		for (int intr = 0; intr <= 1; intr++) {
			int len = 0;

			if (attr_has_reg(attr, reg, intr))
				len = evsel__reg_strerror(evsel, plain, reg, intr, msg, size);
			if (len)
				return len;
		}
	}

	return 0;
}
