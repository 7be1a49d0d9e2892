// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps a CPU busy for ever: it never sleeps, and evicts the shared cache. Between
 * the stores it waits in TPAUSE, which costs the emulator nothing.
 */
#include <stddef.h>
#include <x86intrin.h>

constexpr size_t ARRAY_BYTES = 4 << 20;
constexpr size_t LINE_BYTES = 64;
constexpr size_t PAGE_BYTES = 4096;
constexpr unsigned long PAUSE_CYCLES = 20000;

int main()
{
	static volatile char array[ARRAY_BYTES];

	for (size_t offset = 0;; offset = (offset + LINE_BYTES) % ARRAY_BYTES) {
		array[offset]++;
		if (offset % PAGE_BYTES == 0)
			_tpause(0, __rdtsc() + PAUSE_CYCLES);
	}
}
