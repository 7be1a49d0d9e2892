// SPDX-License-Identifier: GPL-2.0
/*
 * A stride prefetcher. Once the L1 misses of a load instruction repeat a stride,
 * its later loads with that stride hit L1. No prefetch crosses a page boundary.
 */
#include "model.h"

/* Train the prefetcher with an L1 miss at @linear. Return true if it had fetched that line. */
bool train_prefetcher(struct pmu *pmu, uint64_t linear)
{
	struct prefetch_entry *entry = &pmu->prefetch_table[pmu->step->ip % PREFETCH_ENTRY_COUNT];
	uint64_t line = linear / LINE_BYTES, stride = line - entry->line;
	bool same_page = linear / PAGE_BYTES == entry->line * LINE_BYTES / PAGE_BYTES;
	bool prefetched = stride && stride == entry->stride && same_page;

	*entry = (struct prefetch_entry){ .line = line, .stride = stride };
	return prefetched && switches.prefetch;
}
