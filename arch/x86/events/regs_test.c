// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit test for samples that are made from a plain register frame.
 *
 * A Xen PV guest gets its PMU interrupt as an event, and hands the PMU driver
 * a pt_regs that it has made up on its stack. Whatever follows that frame must
 * not be taken for extended registers.
 */
#include <kunit/test.h>
#include <linux/perf_event.h>

#define AX_VALUE	0x1234
#define MAX_WORDS	(PERF_X86_SIMD_ZMM_REGS * PERF_X86_ZMM_QWORDS)

struct plain_frame {
	struct pt_regs		regs;
	const u64		*behind[16];
	u64			poison[MAX_WORDS];
	struct perf_event	event;
	struct perf_sample_data	data;
	u64			out[MAX_WORDS];
};

/* Both the words behind the frame and what they point to are non-zero. */
static int plain_frame_init(struct kunit *test)
{
	struct plain_frame *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);
	int i;

	if (!f)
		return -ENOMEM;

	f->regs.ax = AX_VALUE;
	f->regs.cs = __KERNEL_CS;
	for (i = 0; i < ARRAY_SIZE(f->behind); i++)
		f->behind[i] = f->poison;
	memset(f->poison, 0x5a, sizeof(f->poison));
	memset(f->out, 0x5a, sizeof(f->out));
	f->event.attr.sample_type = PERF_SAMPLE_REGS_INTR;

	/* An earlier sample has left its registers in the same stack slot. */
	f->data.ext_regs = (const void *)f->behind;
	f->data.regs_intr.ext = (const void *)f->behind;

	test->priv = f;
	return 0;
}

/* Interrupts must be off until the sample has been read. */
static void take_scalars(struct plain_frame *f, u64 mask)
{
	f->event.attr.sample_regs_intr = mask;
	perf_sample_data_init(&f->data, 0, 1);
	perf_prepare_sample(&f->data, &f->event, &f->regs);
	perf_regs_copy(f->out, &f->data.regs_intr, mask);
}

static bool all_zero(const u64 *words, unsigned int nr)
{
	return !memchr_inv(words, 0, nr * sizeof(*words));
}

static void xmm_bits_read_zero(struct kunit *test)
{
	struct plain_frame *f = test->priv;

	scoped_guard(irqsave)
		take_scalars(f, BIT_ULL(PERF_REG_X86_AX) | PERF_REG_EXTENDED_MASK);

	KUNIT_EXPECT_EQ(test, f->out[0], AX_VALUE);
	KUNIT_EXPECT_TRUE(test, all_zero(f->out + 1, hweight64(PERF_REG_EXTENDED_MASK)));
}

/* These are the task's, and a kernel thread's are in their initial state. */
static void classes_read_zero(struct kunit *test)
{
	struct plain_frame *f = test->priv;
	struct perf_event_attr *attr = &f->event.attr;
	u64 ssp, masks[PERF_X86_SIMD_OPMASK_REGS];

	if (!cpu_feature_enabled(X86_FEATURE_XSAVES))
		kunit_skip(test, "the CPU has no XSAVES");

	attr->sample_simd_regs_enabled = 1;
	attr->sample_simd_vec_reg_qwords = PERF_X86_XMM_QWORDS;
	attr->sample_simd_vec_reg_intr = GENMASK(PERF_X86_SIMD_XMM_REGS - 1, 0);

	/* Reading the widest classes shows that no component is left dangling. */
	scoped_guard(irqsave) {
		take_scalars(f, BIT_ULL(PERF_REG_X86_SSP));
		ssp = f->out[0];
		perf_simd_copy_vectors(f->out, f->data.regs_intr.ext, 0, PERF_X86_SIMD_ZMM_REGS,
				       PERF_X86_ZMM_QWORDS);
		perf_simd_copy_preds(masks, f->data.regs_intr.ext, 0, ARRAY_SIZE(masks),
				     PERF_X86_OPMASK_QWORDS);
	}

	KUNIT_EXPECT_EQ(test, ssp, 0);
	KUNIT_EXPECT_TRUE(test, all_zero(f->out, MAX_WORDS));
	KUNIT_EXPECT_TRUE(test, all_zero(masks, ARRAY_SIZE(masks)));
}

static struct kunit_case plain_frame_cases[] = {
	KUNIT_CASE(xmm_bits_read_zero),
	KUNIT_CASE(classes_read_zero),
	{}
};

static struct kunit_suite plain_frame_suite = {
	.name		= "x86_perf_plain_frame",
	.init		= plain_frame_init,
	.test_cases	= plain_frame_cases,
};

kunit_test_suite(plain_frame_suite);
