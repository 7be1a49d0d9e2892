// SPDX-License-Identifier: GPL-2.0
/* How often the kernel executed each of its instructions. */
#include <string.h>

#include "model.h"

#define SLOT_BITS	20
#define ENTRIES		(1 << (SLOT_BITS - 1))

static struct {
	uint64_t address, count;
} entries[ENTRIES];

/* A hash table of entry numbers plus one, never more than half full. */
static uint32_t slots[1 << SLOT_BITS];
static uint32_t used;

void histogram_clear(void)
{
	if (used)
		memset(slots, 0, sizeof(slots));
	used = 0;
}

void histogram_add(uint64_t address, uint64_t count)
{
	size_t slot;

	/* When the table is full, address 0 takes all that follows. */
	if (used >= ENTRIES - 1)
		address = 0;
	slot = address * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
	while (slots[slot] && entries[slots[slot] - 1].address != address)
		slot = (slot + 1) % ARRAY_SIZE(slots);

	if (!slots[slot]) {
		entries[used].address = address;
		entries[used].count = 0;
		slots[slot] = ++used;
	}
	entries[slots[slot] - 1].count += count;
}

bool histogram_entry(uint32_t number, uint64_t *address, uint64_t *count)
{
	if (number >= used)
		return false;
	*address = entries[number].address;
	*count = entries[number].count;
	return true;
}
