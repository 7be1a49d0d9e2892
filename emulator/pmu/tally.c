// SPDX-License-Identifier: GPL-2.0
/* Totals since power-on, by name, for tests to compare the driver against. */
#include <string.h>

#include "model.h"

#define TOTAL(field)		{ #field, offsetof(struct tallies, field), 1 }
#define PER_COUNTER(field)	{ #field, offsetof(struct tallies, field), COUNTERS }

static const struct {
	const char *name;
	size_t offset;
	unsigned int count;
} table[] = {
	TOTAL(pmis), TOTAL(second_nmis), TOTAL(interrupts), TOTAL(rdpmcs),
	TOTAL(msr_accesses), TOTAL(pebs_msr_accesses), TOTAL(other_msr_accesses), TOTAL(msr_faults),
	TOTAL(records), TOTAL(records_dropped), TOTAL(bts_records),
	TOTAL(guest_records), TOTAL(stray_writes),
	PER_COUNTER(written), PER_COUNTER(dropped), PER_COUNTER(cancelled),
};

void tally_record(struct pmu *pmu, uint64_t counters, bool written)
{
	struct tallies *tallies = &pmu->tallies;

	tallies->records += written;
	tallies->records_dropped += !written;
	tallies->guest_records += host_in_vmx_guest(pmu->cpu);
	for_each_bit(i, counters)
		(written ? tallies->written : tallies->dropped)[i]++;
}

/* NAME.N is the tally of counter N, and NAME the sum over the counters. */
static bool read_listed(const struct pmu *pmu, const char *name, uint64_t *value)
{
	size_t length = strcspn(name, ".");
	uint64_t counter = 0;

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		const uint64_t *values = (const uint64_t *)&pmu->tallies + table[i].offset / 8;

		if (strlen(table[i].name) != length || strncmp(name, table[i].name, length))
			continue;
		if (name[length] && (!parse_number(name + length + 1, &counter) ||
				     table[i].count == 1 || counter >= COUNTERS))
			return false;
		*value = values[counter];
		for (unsigned int n = 1; !name[length] && n < table[i].count; n++)
			*value += values[n];
		return true;
	}
	return false;
}

bool tally_read(const struct pmu *pmu, const char *name, uint64_t *value)
{
	if (!strcmp(name, "kernel_instructions"))
		*value = pmu->step->executed[0];
	else if (!strcmp(name, "user_instructions"))
		*value = pmu->step->executed[1];
	else
		return read_listed(pmu, name, value);
	return true;
}
