/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SIMD_REGS_H
#define __PERF_SIMD_REGS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct evsel;
struct perf_event_attr;

/* A set of the registers that need perf_event_attr::sample_simd_regs_enabled. */
struct simd_regs {
	u64 scalars;
	u64 vectors;
	u32 preds;
	u16 vector_qwords;
	u16 pred_qwords;
};

/**
 * struct simd_reg - One such register, or a class that is sampled as a whole.
 * @name: What the user types.
 * @label: What -I? shows. It is accepted as a name too.
 * @regs: What the name selects.
 * @feature: The CPU feature that brings the register.
 * @cpu_has: Whether the CPU reports that feature.
 */
struct simd_reg {
	const char *name;
	const char *label;
	struct simd_regs regs;
	const char *feature;
	bool (*cpu_has)(void);
};

/* The architecture's table, which ends with an entry without a name. */
const struct simd_reg *arch__simd_regs(void);

#define for_each_simd_reg(reg) \
	for (reg = arch__simd_regs(); reg->name; reg++)

static inline bool simd_regs__empty(const struct simd_regs *regs)
{
	return !regs->scalars && !regs->vectors && !regs->preds;
}

void simd_regs__add(struct simd_regs *regs, const struct simd_regs *more);
void simd_regs__config(const struct simd_regs *regs, bool intr, struct perf_event_attr *attr);

int simd_reg__probe(const struct simd_reg *reg, bool intr, bool precise);
int simd_reg__strerror(const struct simd_reg *reg, int err, char *msg, size_t size);
int evsel__simd_regs_strerror(struct evsel *evsel, char *msg, size_t size);

#endif /* __PERF_SIMD_REGS_H */
