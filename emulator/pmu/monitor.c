// SPDX-License-Identifier: GPL-2.0
/*
 * Catches the PMU writing to memory that the driver does not own.
 *
 * A driver stores into a buffer that it has given to the hardware only to clear
 * it, on the buffer's CPU and with GLOBAL_CTRL at 0. Any other store shows that
 * the pages have a new owner. With init_on_free=1, Linux makes that store as it
 * frees them.
 */
#include <inttypes.h>
#include <stdio.h>

#include "model.h"

static uint64_t start_of(const struct pmu *pmu)
{
	return pmu->state.pebs_base & BASE_ADDRESS;
}

static bool holds(const struct pmu *pmu, uint64_t physical)
{
	return physical - start_of(pmu) < buffer_bytes(pmu);
}

/* The cache reports only the first store to a line. Make it report the next one. */
static void flush_buffer_lines(struct pmu *pmu, uint64_t byte_count)
{
	for (uint64_t offset = 0; offset < byte_count; offset += LINE_BYTES)
		pmu_flush_line(start_of(pmu) + offset);
	pmu->state.cleared_bytes = 0;
}

void monitor_new_buffer(struct pmu *pmu)
{
	pmu->state.buffer_reused = false;
	pmu->state.buffer_inherited = false;
	flush_buffer_lines(pmu, buffer_bytes(pmu));
}

static bool may_clear_buffer(const struct pmu *pmu)
{
	return !switches.monitor_clearing && !pmu->step->user && !pmu->state.global_ctrl;
}

/* Called when GLOBAL_CTRL is not 0. */
void monitor_end_clearing(struct pmu *pmu)
{
	flush_buffer_lines(pmu, pmu->state.cleared_bytes);
}

void monitor_store(const struct pmu *writer, uint64_t physical)
{
	for (struct pmu *owner = pmus; owner < pmus + nr_pmus; owner++) {
		uint64_t end_offset = physical - start_of(owner) + LINE_BYTES;

		if (!holds(owner, physical))
			continue;
		if (owner != writer || !may_clear_buffer(writer))
			owner->state.buffer_reused = true;
		else if (end_offset > owner->state.cleared_bytes)
			owner->state.cleared_bytes = end_offset;
	}
}

void monitor_stray_write(struct pmu *pmu, uint64_t address, const char *reason)
{
	pmu->tallies.stray_writes++;
	if (switches.monitor)
		return;
	fprintf(stderr, "pmu: stray write by CPU %u to %#" PRIx64 ", at IP %#" PRIx64 ": %s\n",
		pmu->cpu, address, pmu->step->ip, reason);
	host_stop();
}

static const char *why_not_owned(const struct pmu *pmu)
{
	if (pmu->state.buffer_inherited)
		return "the buffer is that of an earlier kernel";
	if (!start_of(pmu))
		return "no buffer is set";
	if (pmu->state.buffer_reused)
		return "the buffer was freed or reused";
	if (host_in_vmx_guest(pmu->cpu))
		return "a VMX guest is running";
	for (const struct pmu *other = pmus; other < pmus + nr_pmus; other++)
		if (other != pmu && !other->state.buffer_reused && !other->state.buffer_inherited &&
		    (holds(other, start_of(pmu)) || holds(pmu, start_of(other))))
			return "another CPU has the same buffer";
	return NULL;
}

bool monitor_allows_record(struct pmu *pmu)
{
	const char *reason = why_not_owned(pmu);

	/* No driver can stop leftovers before it runs. Spare the new kernel their writes. */
	if (pmu->state.buffer_inherited && !pmu->state.driver_started)
		return false;
	if (reason)
		monitor_stray_write(pmu, start_of(pmu), reason);
	return true;
}
