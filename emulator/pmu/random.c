// SPDX-License-Identifier: GPL-2.0
/*
 * Pseudo-random numbers that depend only on the seed switch, the CPU, the stream
 * and the number of earlier draws from that stream.
 */
#include "model.h"

/* The output function of SplitMix64. */
static uint64_t mix_bits(uint64_t value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

uint64_t draw_random(struct pmu *pmu, enum random_stream stream, struct range range)
{
	uint64_t key, value, value_count = range.max - range.min + 1;

	if (value_count == 1)
		return range.min;

	key = mix_bits(switches.seed) + pmu->cpu * RANDOM_STREAM_COUNT + stream;
	value = mix_bits(mix_bits(key) + ++pmu->draw_counts[stream] * 0x9e3779b97f4a7c15);
	/* A range of all 2^64 values has a value_count of 0. */
	return value_count ? range.min + value % value_count : value;
}
