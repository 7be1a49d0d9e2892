// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer target for the driver's record decoder. The input is a PEBS buffer.
 * Every walk must end, and every group must lie inside its own record.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch_pebs_record.h"

#define ALL_GROUPS (ARCH_PEBS_BASIC | ARCH_PEBS_AUX | ARCH_PEBS_GPR | ARCH_PEBS_XER | \
		    ARCH_PEBS_LBR | ARCH_PEBS_CNTR)

static const size_t component_size[ARCH_PEBS_XER_MAX] = { 256, 256, 128, 64, 512, 1024 };
static unsigned long complete, refused;

static void assert_inside(const void *group, size_t size, const char *start, const char *end)
{
	const char *at = group;

	assert(at >= start + sizeof(struct arch_pebs_header) && at <= end);
	assert(size <= (size_t)(end - at));
}

static void check_record(const struct arch_pebs_record *rec, const char *start, const char *end)
{
	assert(rec->groups & ARCH_PEBS_BASIC);
	assert_inside(rec->basic, 48, start, end);

	if (rec->groups & ARCH_PEBS_AUX)
		assert_inside(rec->aux, 64, start, end);
	if (rec->groups & ARCH_PEBS_GPR)
		assert_inside(rec->gpr, 160, start, end);
	for (int i = 0; (rec->groups & ARCH_PEBS_XER) && i < ARCH_PEBS_XER_MAX; i++) {
		if (rec->xer[i])
			assert_inside(rec->xer[i], component_size[i], start, end);
	}
	if (rec->groups & ARCH_PEBS_LBR) {
		assert(rec->nr_lbr <= ARCH_PEBS_MAX_LBRS);
		assert_inside(rec->lbr, 48 + 24 * (size_t)rec->nr_lbr, start, end);
	}
	if (rec->groups & ARCH_PEBS_CNTR) {
		const struct arch_pebs_counters *counters = rec->counters;
		size_t values = __builtin_popcount(counters->gp) + __builtin_popcount(counters->fixed);

		if (counters->metrics == ARCH_PEBS_HAS_METRICS)
			values += 2;
		assert_inside(counters, 16 + 8 * values, start, end);
	}
	complete += rec->groups == ALL_GROUPS;
}

static void __attribute__((destructor)) report(void)
{
	printf("complete %lu refused %lu\n", complete, refused);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
	char *buffer;

	size -= size % ARCH_PEBS_ALIGN;
	if (!size)
		return 0;

	/* No larger than the input, so that ASan sees a read past its end. */
	buffer = memcpy(aligned_alloc(ARCH_PEBS_ALIGN, size), data, size);
	for (const char *at = buffer, *end = buffer + size, *next; at < end; at = next) {
		struct arch_pebs_record rec;

		/* A member that the decoder leaves unset must not look valid. */
		memset(&rec, 0xa5, sizeof(rec));
		next = arch_pebs_decode(&rec, at, end);
		if (!next) {
			refused++;
			break;
		}
		assert(next > at && next <= end && (next - at) % ARCH_PEBS_ALIGN == 0);
		if (rec.groups)
			check_record(&rec, at, next);
	}
	free(buffer);
	return 0;
}
