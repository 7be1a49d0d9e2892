// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for architectural PEBS. All but one need no hardware.
 *
 * Records are built from plain numbers, not from the driver's definitions.
 */
#include <kunit/test.h>

#include "arch_pebs.h"

#define BASIC		0x8000000000000000ULL
#define AUX		0x4000000000000000ULL
#define GPR		0x2000000000000000ULL
#define UNKNOWN		0x0100000000000000ULL
#define HI16_ZMM	0x0080000000000000ULL
#define ZMMH		0x0040000000000000ULL
#define OPMASK		0x0020000000000000ULL
#define EGPR		0x0008000000000000ULL
#define YMMH		0x0004000000000000ULL
#define XMM		0x0002000000000000ULL
#define LBR_8		0x0000010000000000ULL
#define LBR_DEPTH	0x0000030000000000ULL
#define COUNTERS	0x0000003000000000ULL
#define CONTINUED	0x0000000080000000ULL

struct buffer {
	u64 words[512];
	struct arch_pebs_record rec;
};

static int buffer_init(struct kunit *test)
{
	struct buffer *buf = kunit_kmalloc(test, sizeof(*buf), GFP_KERNEL);

	if (!buf)
		return -ENOMEM;

	/* Whatever a case does not write is stale. */
	memset(buf, 0xa5, sizeof(*buf));
	test->priv = buf;

	return 0;
}

static void put(struct kunit *test, unsigned int offset, u64 value)
{
	((struct buffer *)test->priv)->words[offset / 8] = value;
}

static struct arch_pebs_record *rec(struct kunit *test)
{
	return &((struct buffer *)test->priv)->rec;
}

/* The offset in the buffer that @ptr points to, or -1 for NULL. */
static long offset(struct kunit *test, const void *ptr)
{
	return ptr ? ptr - test->priv : -1;
}

static long decode(struct kunit *test, unsigned int size)
{
	return offset(test, arch_pebs_decode(rec(test), test->priv, test->priv + size));
}

static void fixed_groups(struct kunit *test)
{
	put(test, 0x000, BASIC | AUX | GPR | 0x120);
	put(test, 0x010, 0x401200);
	put(test, 0x018, 0x100000004);
	put(test, 0x020, 0x1234570000);
	put(test, 0x028, 0x1001c);
	put(test, 0x040, 0x7f0000001040);
	put(test, 0x068, 0x405);
	put(test, 0x070, 0x1100000024);
	put(test, 0x110, 0x7f00007fffe8);

	KUNIT_ASSERT_EQ(test, decode(test, 0x200), 0x120);
	KUNIT_EXPECT_EQ(test, rec(test)->groups, BASIC | AUX | GPR);
	KUNIT_EXPECT_EQ(test, rec(test)->basic->ip, 0x401200);
	KUNIT_EXPECT_EQ(test, rec(test)->basic->counters, 0x100000004);
	KUNIT_EXPECT_EQ(test, rec(test)->basic->tsc, 0x1234570000);
	KUNIT_EXPECT_EQ(test, rec(test)->basic->retire_latency, 28);
	KUNIT_EXPECT_TRUE(test, rec(test)->basic->retire_flags & ARCH_PEBS_RETIRE_VALID);
	KUNIT_EXPECT_EQ(test, rec(test)->aux->address, 0x7f0000001040);
	KUNIT_EXPECT_EQ(test, rec(test)->aux->source, 0x405);
	KUNIT_EXPECT_EQ(test, rec(test)->aux->cache_latency, 17);
	KUNIT_EXPECT_EQ(test, rec(test)->aux->instr_latency, 36);
	KUNIT_EXPECT_EQ(test, rec(test)->gpr->ssp, 0x7f00007fffe8);
}

static void every_group(struct kunit *test)
{
	u64 groups = AUX | GPR | XMM | YMMH | EGPR | OPMASK | ZMMH | HI16_ZMM |
		     LBR_DEPTH | COUNTERS;
	static const long components[] = { 0x130, 0x230, 0x330, 0x3b0, 0x3f0, 0x5f0 };
	int i;

	put(test, 0x000, BASIC | groups | 3504);
	put(test, 0x120, 0x800e6);
	put(test, 0xa00, 32);
	put(test, 0xd20, 0xf000003ff);
	put(test, 0xd28, 3);

	KUNIT_ASSERT_EQ(test, decode(test, 3504), 3504);
	for (i = 0; i < ARRAY_SIZE(components); i++)
		KUNIT_EXPECT_EQ(test, offset(test, rec(test)->xer[i]), components[i]);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->lbr->entries), 0xa20);
	KUNIT_EXPECT_EQ(test, rec(test)->nr_lbr, 32);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->counters->values), 0xd30);
	KUNIT_EXPECT_EQ(test, arch_pebs_record_size(groups, 32, 16), 3504);

	/* The last value must be inside the record. */
	put(test, 0xd20, 0x1f000003ff);
	KUNIT_EXPECT_EQ(test, decode(test, 4096), -1);
}

static void unwritten_component_is_absent(struct kunit *test)
{
	put(test, 0x00, BASIC | XMM | YMMH | 0x250);
	/* YMMH is written, and so is OPMASK, but that has no room. */
	put(test, 0x40, 0x24);

	KUNIT_ASSERT_EQ(test, decode(test, 0x250), 0x250);
	KUNIT_EXPECT_NULL(test, rec(test)->xer[ARCH_PEBS_XER_XMM]);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->xer[ARCH_PEBS_XER_YMMH]), 0x150);
	KUNIT_EXPECT_NULL(test, rec(test)->xer[ARCH_PEBS_XER_OPMASK]);
}

static void fragments_and_filler(struct kunit *test)
{
	put(test, 0x000, 0x10);
	put(test, 0x010, AUX | 0x50);
	put(test, 0x060, BASIC | XMM | CONTINUED | 0x150);
	put(test, 0x0a0, 0x2);
	put(test, 0x1b0, 0x20);
	put(test, 0x1d0, YMMH | LBR_8 | 0x210);
	put(test, 0x1e0, 0x4);

	KUNIT_ASSERT_EQ(test, decode(test, 0x400), 0x3e0);
	KUNIT_EXPECT_EQ(test, rec(test)->groups, BASIC | ARCH_PEBS_XER | ARCH_PEBS_LBR);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->basic), 0x70);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->xer[ARCH_PEBS_XER_XMM]), 0xb0);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->xer[ARCH_PEBS_XER_YMMH]), 0x1f0);
	KUNIT_EXPECT_EQ(test, offset(test, rec(test)->lbr), 0x2f0);
	KUNIT_EXPECT_EQ(test, rec(test)->nr_lbr, 8);

	/* Filler alone is no record and no error; half a record is an error. */
	KUNIT_EXPECT_EQ(test, decode(test, 0x60), 0x60);
	KUNIT_EXPECT_EQ(test, rec(test)->groups, 0);
	KUNIT_EXPECT_EQ(test, decode(test, 0x1d0), -1);

	put(test, 0x1d0, BASIC | 0x40);
	KUNIT_EXPECT_EQ(test, decode(test, 0x400), -1);
}

static void bad_sizes(struct kunit *test)
{
	static const u64 headers[] = {
		0, BASIC, BASIC | 0x30, BASIC | 0x48, BASIC | 0x110, 0x110, 0x08,
		BASIC | GPR | 0x10, BASIC | GPR | 0xd0, BASIC | XMM | 0x40,
		BASIC | XMM | 0x100, BASIC | LBR_8 | 0x100, BASIC | LBR_DEPTH | 0x60,
		BASIC | COUNTERS | 0x40, BASIC | CONTINUED | 0x100,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(headers); i++) {
		put(test, 0, headers[i]);
		KUNIT_EXPECT_EQ_MSG(test, decode(test, 0x100), -1, "header %llx", headers[i]);
	}
}

static void bad_lbr_depth(struct kunit *test)
{
	put(test, 0x00, BASIC | LBR_DEPTH | 0x130);
	put(test, 0x50, 255);
	KUNIT_ASSERT_EQ(test, decode(test, 0x200), 0x130);
	KUNIT_EXPECT_EQ(test, rec(test)->nr_lbr, 8);

	/* Neither are branches taken for counts, nor counts for branches. */
	put(test, 0x00, BASIC | LBR_DEPTH | COUNTERS | 0x150);
	KUNIT_ASSERT_EQ(test, decode(test, 0x200), 0x150);
	KUNIT_EXPECT_EQ(test, rec(test)->nr_lbr, 0);
	KUNIT_EXPECT_FALSE(test, rec(test)->groups & COUNTERS);

	put(test, 0x50, 0);
	KUNIT_ASSERT_EQ(test, decode(test, 0x200), 0x150);
	KUNIT_EXPECT_EQ(test, rec(test)->nr_lbr, 0);
	KUNIT_EXPECT_FALSE(test, rec(test)->groups & COUNTERS);
}

static void unknown_group(struct kunit *test)
{
	/* A reserved bit that takes no room changes nothing. */
	put(test, 0, BASIC | UNKNOWN | LBR_8 | 0x130);
	KUNIT_ASSERT_EQ(test, decode(test, 0x200), 0x130);
	KUNIT_EXPECT_EQ(test, rec(test)->groups, BASIC | ARCH_PEBS_LBR);

	put(test, 0, BASIC | UNKNOWN | LBR_8 | 0x170);
	KUNIT_ASSERT_EQ(test, decode(test, 0x200), 0x170);
	KUNIT_EXPECT_EQ(test, rec(test)->groups, BASIC);
}

static struct kunit_case record_cases[] = {
	KUNIT_CASE(fixed_groups),
	KUNIT_CASE(every_group),
	KUNIT_CASE(unwritten_component_is_absent),
	KUNIT_CASE(fragments_and_filler),
	KUNIT_CASE(bad_sizes),
	KUNIT_CASE(bad_lbr_depth),
	KUNIT_CASE(unknown_group),
	{}
};

static struct kunit_suite record_suite = {
	.name		= "arch_pebs_record",
	.init		= buffer_init,
	.test_cases	= record_cases,
};

static const struct config_case {
	const char *desc;
	struct perf_event_attr attr;
	u64 groups;
	enum arch_pebs_batching batching;
} config_params[] = {
	{
		"basic", { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME },
	}, {
		"registers that are not sampled", { .sample_regs_intr = ~0ULL },
	}, {
		"branches", { .sample_type = PERF_SAMPLE_BRANCH_STACK }, LBR_DEPTH,
	}, {
		"bit 40 as XMM4",
		{ .sample_type = PERF_SAMPLE_REGS_INTR, .sample_regs_intr = BIT_ULL(40) }, XMM,
	}, {
		"bit 40 as SSP",
		{ .sample_type = PERF_SAMPLE_REGS_INTR, .sample_regs_intr = BIT_ULL(40),
		  .sample_simd_regs_enabled = 1 }, GPR,
	}, {
		"ZMM with its lower parts",
		{ .sample_type = PERF_SAMPLE_REGS_INTR, .sample_simd_regs_enabled = 1,
		  .sample_simd_vec_reg_qwords = 8, .sample_simd_vec_reg_intr = 0xffffffff },
		XMM | YMMH | ZMMH | HI16_ZMM,
	}, {
		"user registers in user mode",
		{ .sample_type = PERF_SAMPLE_REGS_USER, .sample_regs_user = 1,
		  .exclude_kernel = 1 },
		GPR,
	}, {
		"user registers in any mode",
		{ .sample_type = PERF_SAMPLE_REGS_USER, .sample_regs_user = 1 },
		GPR, ARCH_PEBS_FOR_USER_REGS,
	}, {
		"CS", { .sample_type = PERF_SAMPLE_REGS_INTR, .sample_regs_intr = BIT(10) },
		GPR, ARCH_PEBS_FOR_SEGMENT_REGS,
	}, {
		"call chain", { .sample_type = PERF_SAMPLE_CALLCHAIN }, 0, ARCH_PEBS_FOR_CALLCHAIN,
	}, {
		"wakeup_events", { .wakeup_events = 1 }, 0, ARCH_PEBS_FOR_WAKEUP_EVENTS,
	}, {
		"wakeup_watermark", { .wakeup_watermark = 4096, .watermark = 1 },
	},
};

KUNIT_ARRAY_PARAM_DESC(config, config_params, desc);

static void attribute_to_groups(struct kunit *test)
{
	struct perf_event *event = kunit_kzalloc(test, sizeof(*event), GFP_KERNEL);
	const struct config_case *param = test->param_value;

	KUNIT_ASSERT_NOT_NULL(test, event);
	event->attr = param->attr;

	KUNIT_EXPECT_EQ(test, arch_pebs_groups(event), param->groups);
	KUNIT_EXPECT_EQ(test, arch_pebs_attr_batching(event), param->batching);
}

/*
 * perf_init_event() tries an inherited event twice. If the first attempt fails
 * after the driver's part and the second before it, both destroy the event.
 */
static void failed_retry_keeps_the_parents_buffer(struct kunit *test)
{
	struct perf_event *child = kunit_kzalloc(test, sizeof(*child), GFP_KERNEL);
	struct perf_event_attr attr = {
		.size = sizeof(attr), .sample_period = 1000, .precise_ip = 1, .disabled = 1,
	};
	struct perf_event *parent;

	KUNIT_ASSERT_NOT_NULL(test, child);
	if (!has_arch_pebs())
		kunit_skip(test, "no architectural PEBS");

	parent = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);
	if (IS_ERR(parent))
		kunit_skip(test, "no precise events");

	child->parent = parent;
	child->pmu = parent->pmu;
	child->attr = attr;
	KUNIT_EXPECT_EQ(test, 0, intel_arch_pebs_event_init(child));
	for (int attempt = 0; attempt < 2; attempt++) {
		if (is_arch_pebs_event(child))
			intel_arch_pebs_event_destroy(child);
	}

	KUNIT_EXPECT_NOT_NULL(test, per_cpu(arch_pebs_cpu.buf, 0));
	perf_event_release_kernel(parent);
}

static struct kunit_case config_cases[] = {
	KUNIT_CASE_PARAM(attribute_to_groups, config_gen_params),
	KUNIT_CASE(failed_retry_keeps_the_parents_buffer),
	{}
};

static struct kunit_suite config_suite = {
	.name		= "arch_pebs_config",
	.test_cases	= config_cases,
};

kunit_test_suites(&record_suite, &config_suite);
