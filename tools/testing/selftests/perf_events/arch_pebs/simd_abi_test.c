// SPDX-License-Identifier: GPL-2.0
/*
 * The layout of the register ABI, and the requests that it refuses. The numbers
 * are spelt out, so that they hold the headers to the ABI too.
 */
#include <linux/hw_breakpoint.h>

#include "harness.h"
#include "vectors.h"

#define SSP		BIT(40)
#define LEGACY_XMM0	(3ULL << 32)

#define EXPECT_FIELD(field, offset, bytes) do {						\
	EXPECT_EQ(offset, offsetof(struct perf_event_attr, field));			\
	EXPECT_EQ(bytes, sizeof(((struct perf_event_attr *)0)->field));			\
} while (0)

TEST(attribute_layout)
{
	EXPECT_FIELD(sample_regs_user, 80, 8);
	EXPECT_FIELD(sample_regs_intr, 96, 8);
	EXPECT_FIELD(config3, 128, 8);
	EXPECT_FIELD(sample_simd_regs_enabled, 144, 2);
	EXPECT_FIELD(sample_simd_pred_reg_qwords, 146, 2);
	EXPECT_FIELD(sample_simd_vec_reg_qwords, 148, 2);
	EXPECT_FIELD(sample_simd_pred_reg_intr, 152, 4);
	EXPECT_FIELD(sample_simd_pred_reg_user, 156, 4);
	EXPECT_FIELD(sample_simd_vec_reg_intr, 160, 8);
	EXPECT_FIELD(sample_simd_vec_reg_user, 168, 8);
	EXPECT_EQ(176, PERF_ATTR_SIZE_VER10);
	EXPECT_EQ(4, PERF_SAMPLE_REGS_ABI_SIMD);
	EXPECT_EQ(24, PERF_REG_X86_64_MAX);
	EXPECT_EQ(24, PERF_REG_X86_R16);
	EXPECT_EQ(39, PERF_REG_X86_R31);
	EXPECT_EQ(40, PERF_REG_X86_SSP);
	EXPECT_EQ(32, PERF_REG_X86_XMM0);
}

static void poke(void *attr, int offset, int bytes, __u64 value)
{
	memcpy((char *)attr + offset, &value, bytes);
}

/* AX, BX, IP, SSP and XMM make a block of 328 bytes. */
TEST_F(mode, sample_layout)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	const __u64 *block;

	need_groups(HAS_GPR | HAS_XMM);
	need_shadow_stacks();
	e.attr.size = 176;
	e.attr.sample_type = PERF_SAMPLE_REGS_INTR;
	poke(&e.attr, 96, 8, 0x10000000103);
	poke(&e.attr, 144, 2, 1);
	poke(&e.attr, 148, 2, 2);
	poke(&e.attr, 160, 8, 0xffff);
	event_open(&e);
	RUN(VECTORS(xmm, 1), START, SPIN(PERIOD + PERIOD / 2), STOP);

	ASSERT_EQ(8 + 328, e.page->data_head);
	block = (__u64 *)((char *)e.page + e.page->data_offset + 8);
	EXPECT_EQ(6, block[0]);
	EXPECT_LE(block[1] - PERIOD, event_skid(&e));
	EXPECT_EQ(REG_PATTERN(1), block[2]);
	EXPECT_EQ((__u64)spin_branch, block[3]);
	EXPECT_EQ(0, block[4]);
	EXPECT_EQ(0, memcmp(block + 5, (__u64[]) { 16, 2, 0, 0, block[1], 0 }, 48));
	for (__u64 i = 2; i < 32; i++)
		EXPECT_EQ(VECTOR_PATTERN(i / 2, i % 2) + 1, block[9 + i]);
}

TEST_F(pebs, attribute_size)
{
	__u64 bytes[24] = {};
	struct perf_event_attr *attr = (void *)bytes;

	*attr = precise_event(CONDITIONALS, PERIOD).attr;
	attr->size = 136;
	EXPECT_GE(syscall(SYS_perf_event_open, attr, 0, -1, -1, 0), 0);
	attr->size = sizeof(bytes);
	EXPECT_GE(syscall(SYS_perf_event_open, attr, 0, -1, -1, 0), 0);

	poke(attr, 176, 1, 1);
	EXPECT_EQ(-1, syscall(SYS_perf_event_open, attr, 0, -1, -1, 0));
	EXPECT_EQ(E2BIG, errno);
	EXPECT_EQ(176, attr->size);
}

TEST_F(pebs, reserved_fields)
{
	/* Flag bits 38, 39 and 40, config4, and the word after the widths */
	const int bits[] = { 40 * 8 + 38, 40 * 8 + 39, 40 * 8 + 40, 136 * 8, 143 * 8, 150 * 8 };

	for (int i = 0; i < ARRAY_SIZE(bits); i++) {
		struct event e = precise_event(CONDITIONALS, PERIOD);

		((char *)&e.attr)[bits[i] / 8] |= BIT(bits[i] % 8);
		EXPECT_EQ(EINVAL, event_probe(&e))
			TH_LOG("bit %d of byte %d", bits[i] % 8, bits[i] / 8);
	}
}

struct request {
	const char *name;
	int error;
	bool enabled;
	__u64 scalars;
	__u16 vector_qwords;
	__u64 vectors;
	__u16 mask_qwords;
	__u32 masks;
};

static int try_request(struct event e, const struct request *r, __u64 side)
{
	bool intr = side == PERF_SAMPLE_REGS_INTR;

	e.attr.sample_type = PERF_SAMPLE_IP | side;
	e.attr.sample_simd_regs_enabled = r->enabled;
	e.attr.sample_simd_vec_reg_qwords = r->vector_qwords;
	e.attr.sample_simd_pred_reg_qwords = r->mask_qwords;
	e.attr.sample_regs_intr = intr ? r->scalars : 0;
	e.attr.sample_regs_user = intr ? 0 : r->scalars;

	/* The other side's bitmaps are junk, which must not matter. */
	e.attr.sample_simd_vec_reg_intr = intr ? r->vectors : 0x123456789;
	e.attr.sample_simd_vec_reg_user = intr ? 0x123456789 : r->vectors;
	e.attr.sample_simd_pred_reg_intr = intr ? r->masks : 0x1234;
	e.attr.sample_simd_pred_reg_user = intr ? 0x1234 : r->masks;
	return event_probe(&e);
}

static void check_request(const struct request *r, int level)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	int intr, user;

	e.attr.precise_ip = level;
	intr = try_request(e, r, PERF_SAMPLE_REGS_INTR);
	user = try_request(e, r, PERF_SAMPLE_REGS_USER);
	CHECK(intr == r->error && user == r->error, "%s at level %d: errors %d and %d, not %d",
	      r->name, level, intr, user, r->error);
}

TEST_F(pebs, validation)
{
	static const struct request requests[] = {
		{ "old layout, no register",	EINVAL, false, 0 },
		{ "old layout, bit 24",		EINVAL, false, BIT(24) },
		{ "old layout, bit 31",		EINVAL, false, BIT(31) },
		{ "old layout, segment",	EINVAL, false, BIT(12) },
		{ "old layout, unused junk",	0,	false, 1, 3, 0x5, 7, 0x5 },
		{ "no register",		0,	true,  0 },
		{ "bit 41",			EINVAL, true,  BIT(41) },
		{ "bit 63",			EINVAL, true,  BIT(63) },
		{ "DS",				EINVAL, true,  BIT(12) },
		{ "GS",				EINVAL, true,  BIT(15) },
		{ "R16",			EINVAL, true,  BIT(24) },
		{ "R24",			EINVAL, true,  BIT(32) },
		{ "R31",			EINVAL, true,  BIT(39) },
		{ "XMM",			0,	true,  0, 2, 0xffff },
		{ "vector width 1",		EINVAL, true,  1, 1, 0xffff },
		{ "vector width 3",		EINVAL, true,  1, 3, 0xffff },
		{ "vector width 16",		EINVAL, true,  1, 16, 0xffffffff },
		{ "vector width 65535",		EINVAL, true,  1, 65535, 0xffffffff },
		{ "mask width 2",		EINVAL, true,  1, 0, 0, 2, 0xff },
		{ "vectors without widths",	EINVAL, true,  1, 0, 0xffff },
		{ "masks without widths",	EINVAL, true,  1, 0, 0, 0, 0xff },
		{ "vectors with a mask width",	EINVAL, true,  1, 0, 0xffff, 1, 0 },
		{ "masks with a vector width",	EINVAL, true,  1, 2, 0xffff, 0, 0xff },
		{ "a width without vectors",	0,	true,  1, 2, 0 },
		{ "XMM0 alone",			EINVAL, true,  1, 2, 0x1 },
		{ "XMM without XMM15",		EINVAL, true,  1, 2, 0x7fff },
		{ "XMM16 to XMM31",		EINVAL, true,  1, 2, 0xffffffff },
		{ "YMM16 to YMM31",		EINVAL, true,  1, 4, 0xffffffff },
		{ "half of ZMM",		EINVAL, true,  1, 8, 0xffff },
		{ "ZMM32",			EINVAL, true,  1, 8, 0x1ffffffff },
		{ "one mask",			EINVAL, true,  1, 0, 0, 1, 0x1 },
		{ "nine masks",			EINVAL, true,  1, 0, 0, 1, 0x1ff },
	};

	need_groups(HAS_GPR | HAS_XMM);
	for (int i = 0; i < ARRAY_SIZE(requests); i++) {
		check_request(&requests[i], 0);
		check_request(&requests[i], 2);
	}
}

/* A precise event does not make do with the interrupt's registers. */
TEST_F(pebs, classes_follow_cpuid)
{
	bool avx = __builtin_cpu_supports("avx"), avx512 = __builtin_cpu_supports("avx512f");
	const struct {
		struct request request;
		bool present;
		__u32 groups;
	} classes[] = {
		{ { "XMM", 0, true, 0, 2, 0xffff },		true,	HAS_XMM },
		{ { "YMM", 0, true, 0, 4, 0xffff },		avx,	HAS_YMM },
		{ { "ZMM", 0, true, 0, 8, 0xffffffff },		avx512,	HAS_ZMM },
		{ { "masks", 0, true, 0, 0, 0, 1, 0xff },	avx512,	HAS_OPMASK },
		{ { "SSP", 0, true, SSP },	has_shadow_stacks(),	HAS_GPR },
	};

	for (int i = 0; i < ARRAY_SIZE(classes); i++) {
		struct request r = classes[i].request;

		r.error = classes[i].present ? 0 : EINVAL;
		check_request(&r, 0);
		if (classes[i].groups & ~machine.groups)
			r.error = EINVAL;
		check_request(&r, 2);
	}
}

static const struct request enabled = { .enabled = true, .scalars = REG(AX) };

/* These events get a plain register frame, with nothing behind it. */
static void check_plain_registers_only(struct event e)
{
	static const struct request plain = { .scalars = REG(AX) };
	static const struct request legacy = { .scalars = LEGACY_XMM0 };
	const __u64 sides[] = { PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_REGS_USER };

	e.attr.sample_period = 1000000;
	for (int i = 0; i < ARRAY_SIZE(sides); i++) {
		CHECK(try_request(e, &plain, sides[i]) == 0, "side %d", i);
		CHECK(try_request(e, &enabled, sides[i]) == EOPNOTSUPP, "side %d", i);
		CHECK(try_request(e, &legacy, sides[i]) == EOPNOTSUPP, "side %d", i);
	}
}

TEST_F(pebs, software_event)
{
	check_plain_registers_only(software_event(PERF_COUNT_SW_CPU_CLOCK));
}

TEST_F(pebs, bpf_output)
{
	check_plain_registers_only(software_event(PERF_COUNT_SW_BPF_OUTPUT));
}

TEST_F(pebs, breakpoint)
{
	struct event e = software_event(0);

	e.attr.type = PERF_TYPE_BREAKPOINT;
	e.attr.bp_type = HW_BREAKPOINT_W;
	e.attr.bp_addr = (__u64)&progress;
	e.attr.bp_len = sizeof(progress);
	check_plain_registers_only(e);
}

/* Every branch, without precision, is a request for the branch trace store. */
TEST_F(pebs, branch_trace_store)
{
	struct event e = counting_event(BRANCHES);

	e.attr.sample_period = 1;
	EXPECT_EQ(EOPNOTSUPP, try_request(e, &enabled, PERF_SAMPLE_REGS_INTR));
}

TEST_HARNESS_MAIN
