// SPDX-License-Identifier: GPL-2.0
/* Access to memory by linear address, a page at a time. */
#include "model.h"

static bool transfer(const struct pmu *pmu, uint64_t address, char *data, size_t bytes, bool write)
{
	while (bytes) {
		size_t room = PAGE_BYTES - address % PAGE_BYTES, part = bytes < room ? bytes : room;
		uint64_t physical = address;

		if (!host_translate_linear(pmu->cpu, &physical) ||
		    !(write ? host_write_memory(physical, data, part) :
			      host_read_memory(physical, data, part)))
			return false;
		address += part;
		data += part;
		bytes -= part;
	}
	return true;
}

bool linear_read(const struct pmu *pmu, uint64_t address, void *data, size_t bytes)
{
	return transfer(pmu, address, data, bytes, false);
}

bool linear_write(const struct pmu *pmu, uint64_t address, const void *data, size_t bytes)
{
	return transfer(pmu, address, (void *)data, bytes, true);
}
