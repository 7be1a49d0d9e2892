// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer target for perf's parsing of register blocks. The input is an
 * event's register settings, then the body of a sample. A block that is accepted
 * must be printable, and must be written back with the bytes it was read from.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "util/debug.h"
#include "util/evsel.h"
#include "util/perf_regs.h"
#include "util/regs-dump.h"
#include "util/sample.h"

/* The two blocks, and the fields between and behind them. */
#define SAMPLE_TYPES (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC | \
		      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR | \
		      PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

struct settings {
	u64 sample_type, regs_user, regs_intr;
	u8 simd_fields[32];
};

static unsigned long complete, refused;
int verbose;

int eprintf(int level, int var, const char *fmt, ...)
{
	return 0;
}

static void check_block(const struct regs_dump *regs)
{
	char name[SIMD_NAME_SIZE];
	size_t size, qwords;
	char *copy;

	if (!regs || !regs->abi)
		return;

	size = regs_dump__size(regs);
	copy = malloc(size);
	assert(regs_dump__synthesize(regs, copy) == copy + size);
	assert(!memcmp(copy, regs->regs - 1, size));
	free(copy);

	if (regs->mask)
		assert(*regs_dump__reg_name(regs, 63 - __builtin_clzll(regs->mask), "x86"));

	qwords = regs_dump__simd_qwords(regs);
	if (qwords) {
		assert(*regs_dump__simd_name(regs, 0, "x86", name, sizeof(name)));
		assert(*regs_dump__simd_name(regs, qwords - 1, "x86", name, sizeof(name)));
		complete++;
	}
}

static void __attribute__((destructor)) report(void)
{
	printf("complete %lu refused %lu\n", complete, refused);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
	static struct evsel evsel;
	struct perf_event_attr *attr = &evsel.core.attr;
	struct perf_event_header *header;
	struct perf_sample sample;
	struct settings settings;

	if (size < sizeof(settings))
		return 0;

	memcpy(&settings, data, sizeof(settings));
	size -= sizeof(settings);
	attr->sample_type = settings.sample_type & SAMPLE_TYPES;
	attr->sample_regs_user = settings.regs_user;
	attr->sample_regs_intr = settings.regs_intr;
	memcpy((char *)attr + 144, settings.simd_fields, sizeof(settings.simd_fields));

	/* No larger than the sample, so that ASan sees a read past its end. */
	header = malloc(sizeof(*header) + size);
	*header = (struct perf_event_header){ PERF_RECORD_SAMPLE, 0, sizeof(*header) + size };
	memcpy(header + 1, data + sizeof(settings), size);

	if (evsel__parse_sample(&evsel, (union perf_event *)header, &sample)) {
		refused++;
	} else {
		check_block(sample.user_regs);
		check_block(sample.intr_regs);
	}
	perf_sample__exit(&sample);
	free(header);
	return 0;
}
