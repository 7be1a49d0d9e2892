// SPDX-License-Identifier: GPL-2.0
/* The extended register layout in files. The numbers are the ABI's, not the header's. */
#include <byteswap.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "util/perf_regs.h"
#include "sample.h"
#include "session.h"
#include "synthetic-events.h"
#include "tests.h"

/* Where things are in the sample that make_sample() builds, in qwords. */
enum {
	ABI = 1,
	AX,
	SSP,
	COUNTS,
	VECTORS = COUNTS + 4,
	MASKS = VECTORS + 32,
	PHYS = MASKS + 8,
	END
};

union sample {
	union perf_event event;
	u64 words[END];
};

static const struct perf_event_attr simd_attr = {
	.sample_type			= PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR,
	.sample_regs_intr		= 0x10000000001,
	.sample_simd_regs_enabled	= 1,
	.sample_simd_vec_reg_qwords	= 2,
	.sample_simd_vec_reg_intr	= 0xffff,
	.sample_simd_pred_reg_qwords	= 1,
	.sample_simd_pred_reg_intr	= 0xff,
};

static void make_sample(union sample *s)
{
	for (int i = 0; i < END; i++)
		s->words[i] = 0x100 + i;

	s->event.header = (struct perf_event_header){ PERF_RECORD_SAMPLE, 0, sizeof(s->words) };
	s->words[ABI] = 6;
	memcpy(&s->words[COUNTS], (u64[]){ 16, 2, 8, 1 }, 4 * sizeof(u64));
}

static int parse(union sample *s, struct perf_sample *sample)
{
	struct evsel evsel = { .core.attr = simd_attr };

	return evsel__parse_sample(&evsel, &s->event, sample);
}

static int parse_error(union sample *s)
{
	struct perf_sample sample;
	int err = parse(s, &sample);

	perf_sample__exit(&sample);
	return err;
}

static int test__round_trip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_sample sample;
	union sample in, out;

	make_sample(&in);
	TEST_ASSERT_VAL("parse", !parse(&in, &sample));
	TEST_ASSERT_VAL("field behind the block", sample.phys_addr == 0x100 + PHYS);
	TEST_ASSERT_VAL("size", perf_event__sample_event_size(&sample, simd_attr.sample_type, 0) ==
				sizeof(in.words));

	out.event.header = in.event.header;
	perf_event__synthesize_sample(&out.event, simd_attr.sample_type, 0, &sample);
	TEST_ASSERT_VAL("bytes", !memcmp(in.words, out.words, sizeof(in.words)));

	perf_sample__exit(&sample);
	return TEST_OK;
}

static int test__names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_sample sample;
	struct regs_dump *regs;
	char text[2048];
	union sample s;
	FILE *fp;

	make_sample(&s);
	TEST_ASSERT_VAL("parse", !parse(&s, &sample));
	regs = perf_sample__intr_regs(&sample);
	fp = fmemopen(text, sizeof(text), "w");
	TEST_ASSERT_VAL("fmemopen", fp);
	regs_dump__fprintf(regs, "x86", fp);
	fclose(fp);

	TEST_ASSERT_VAL("start",
			strstr(text, "   AX:0x102   SSP:0x103   XMM[0][0]:0x108 ") == text);
	TEST_ASSERT_VAL("last vector", strstr(text, "   XMM[15][1]:0x127 OPMASK[0]:0x128 "));
	TEST_ASSERT_VAL("last mask", strstr(text, " OPMASK[7]:0x12f "));

	regs->abi = 2;
	TEST_ASSERT_VAL("bit 40 of the original layout",
			!strcmp(regs_dump__reg_name(regs, 40, "x86"), "XMM4"));

	perf_sample__exit(&sample);
	return TEST_OK;
}

static int test__damage(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	union sample s;

	for (int words = 1; words < END; words++) {
		make_sample(&s);
		s.event.header.size = words * sizeof(u64);
		TEST_ASSERT_VAL("cut short", parse_error(&s) == -EFAULT);
	}
	for (int i = COUNTS; i < VECTORS; i++) {
		make_sample(&s);
		s.words[i]++;
		TEST_ASSERT_VAL("count too large", parse_error(&s) == -EINVAL);
		s.words[i] = 1ULL << 63;
		TEST_ASSERT_VAL("count that overflows", parse_error(&s) == -EINVAL);
	}
	for (u64 abi = 1; abi < 16; abi++) {
		make_sample(&s);
		s.words[ABI] = abi;
		TEST_ASSERT_VAL("abi", parse_error(&s) == (abi == 5 || abi == 6 ? 0 : -EINVAL));
	}

	return TEST_OK;
}

static struct evlist *piped;
static u16 piped_size;

static int read_from_pipe(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample __maybe_unused,
			  struct machine *machine __maybe_unused)
{
	piped_size = event->header.size;
	return perf_event__process_attr(tool, event, &piped);
}

static int check_pipe(struct perf_event_attr attr, u32 size)
{
	u64 ids[] = { 11, 12, 13, 14, 15 };
	struct evsel *evsel;

	piped = NULL;
	attr.size = sizeof(attr);
	TEST_ASSERT_VAL("synthesize",
			!perf_event__synthesize_attr(NULL, &attr, 5, ids, read_from_pipe));
	TEST_ASSERT_VAL("record size", piped_size == 8 + size + sizeof(ids));

	evsel = evlist__first(piped);
	attr.size = size;
	TEST_ASSERT_VAL("attribute", !memcmp(&evsel->core.attr, &attr, sizeof(attr)));
	TEST_ASSERT_VAL("IDs", evsel->core.ids == 5 && !memcmp(evsel->core.id, ids, sizeof(ids)));

	evlist__delete(piped);
	return TEST_OK;
}

static int test__attr_size(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_event_attr plain = { .config3 = 1 };

	return check_pipe(plain, 136) ?: check_pipe(simd_attr, 176);
}

static int test__attr_swap(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct { int offset, size; } fields[] = {
		{ 80, 8 }, { 96, 8 }, { 136, 8 }, { 144, 2 }, { 146, 2 }, { 148, 2 },
		{ 152, 4 }, { 156, 4 }, { 160, 8 }, { 168, 8 },
	};
	struct perf_event_attr attr;
	u8 *bytes = (u8 *)&attr;

	for (size_t i = 0; i < sizeof(attr); i++)
		bytes[i] = i;
	attr.size = bswap_32(176);
	perf_event__attr_swap(&attr);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		int first = fields[i].offset, last = first + fields[i].size - 1;

		for (int b = 0; b < fields[i].size; b++)
			TEST_ASSERT_EQUAL("swapped byte", bytes[first + b], last - b);
	}

	return TEST_OK;
}

static struct test_case regs_dump_tests[] = {
	TEST_CASE("Parse and synthesize a block", round_trip),
	TEST_CASE("Register names", names),
	TEST_CASE("Damaged blocks", damage),
	TEST_CASE("Attribute size", attr_size),
	TEST_CASE("Attribute byte order", attr_swap),
	{ .name = NULL, }
};

struct test_suite suite__regs_dump = {
	.desc = "Extended register layout",
	.test_cases = regs_dump_tests,
};
