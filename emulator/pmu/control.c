// SPDX-License-Identifier: GPL-2.0
/* The CPUID leaves through which a guest program talks to the model. */
#include <string.h>

#include "model.h"
#include "protocol.h"

static bool read_text(const struct pmu *pmu, uint64_t address, char text[MODEL_TEXT_MAX])
{
	for (size_t i = 0; i < MODEL_TEXT_MAX && linear_read(pmu, address + i, &text[i], 1); i++)
		if (!text[i])
			return true;
	return false;
}

static const char *set_one(char *key, char *value, void *context)
{
	(void)context;
	return switch_set(key, value, true);
}

/* Set all of them or none. */
static bool set_switches(struct pmu *pmu, const char *text)
{
	struct switches before = switches;

	switches.pmi_at = pmu->state.pmi.inject_in;
	if (!parse_settings(text, "switches", set_one, NULL)) {
		switches = before;
		return false;
	}
	pmu->state.pmi.inject_in = switches.pmi_at;
	if (switches.histogram && !before.histogram)
		histogram_clear();
	for (unsigned int cpu = 0; cpu < nr_pmus; cpu++)
		pmu_update_watch(&pmus[cpu]);
	return true;
}

static bool read_tally(const char *name, uint32_t cpu, uint64_t *sum)
{
	uint64_t value;

	if (cpu != MODEL_ALL_CPUS)
		return cpu < nr_pmus && tally_read(&pmus[cpu], name, sum);
	for (cpu = 0; cpu < nr_pmus; cpu++) {
		if (!tally_read(&pmus[cpu], name, &value))
			return false;
		*sum += value;
	}
	return true;
}

/* Returns false for a leaf that is not the model's. */
bool pmu_control(struct pmu *pmu, uint32_t leaf, uint32_t number, uint64_t text, uint32_t regs[4])
{
	uint64_t result = 0, other;
	char copy[MODEL_TEXT_MAX];
	bool ok;

	switch (leaf) {
	case MODEL_SET:
		ok = read_text(pmu, text, copy) && set_switches(pmu, copy);
		break;
	case MODEL_TALLY:
		ok = read_text(pmu, text, copy) && read_tally(copy, number, &result);
		break;
	case MODEL_HISTOGRAM_ADDRESS:
		ok = histogram_entry(number, &result, &other);
		break;
	case MODEL_HISTOGRAM_COUNT:
		ok = histogram_entry(number, &other, &result);
		break;
	default:
		return false;
	}
	regs[CPUID_EAX] = ok ? MODEL_DONE : MODEL_REFUSED;
	regs[CPUID_EBX] = 0;
	regs[CPUID_ECX] = (uint32_t)result;
	regs[CPUID_EDX] = result >> 32;
	return true;
}
