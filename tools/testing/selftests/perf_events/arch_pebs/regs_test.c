// SPDX-License-Identifier: GPL-2.0
/* General registers and the shadow stack pointer in samples. */
#include <asm/processor-flags.h>

#include "harness.h"

#define PATTERN_REGS	(GENERAL_REGS & ~(REG(AX) | REG(CX) | REG(SP) | REG(IP) | \
					  REG(FLAGS) | REG(R15)))
#define SSP_REGS	(REG(BX) | REG(DX) | REG(SSP))
#define SAMPLES		30

static void check_spin_regs(const struct regs *regs, const struct step *spin, __u64 due, __u64 skid)
{
	__u64 ax = regs_value(regs, PERF_REG_X86_AX);
	__u64 expected[PERF_REG_X86_64_MAX] = {
		[PERF_REG_X86_AX] = ax,
		[PERF_REG_X86_CX] = spin->arg[0] - ax,
		[PERF_REG_X86_SP] = workload_sp,
		[PERF_REG_X86_R15] = (__u64)spin,
	};
	__u64 ip = regs_value(regs, PERF_REG_X86_IP);
	__u64 flags = regs_value(regs, PERF_REG_X86_FLAGS);

	CHECK(regs->abi == PERF_SAMPLE_REGS_ABI_64, "ABI %llu", regs->abi);
	CHECK(ax - due <= skid, "AX is %llu, due at %llu", ax, due);
	CHECK(ip == (__u64)spin_branch, "IP is %#llx", ip);
	CHECK((flags & (X86_EFLAGS_CF | X86_EFLAGS_ZF | X86_EFLAGS_IF)) ==
	      (X86_EFLAGS_IF | (ax & 1)), "flags %#llx at %llu", flags, ax);

	for (int i = 0; i < PERF_REG_X86_64_MAX; i++) {
		if (PATTERN_REGS & BIT(i))
			expected[i] = REG_PATTERN(i);
		if (expected[i])
			CHECK(regs_value(regs, i) == expected[i], "register %d is %#llx, not %#llx",
			      i, regs_value(regs, i), expected[i]);
	}
}

/* The period is odd, so that the carry flag alternates. */
static void sample_spin(__u64 sides)
{
	struct step steps[] = { START, SPIN(SAMPLES * 201 + 100), STOP, END };
	struct event e = precise_event(CONDITIONALS, 201);

	need_groups(HAS_GPR);
	e.attr.sample_type = BASIC_FIELDS | sides;
	e.attr.sample_regs_intr = GENERAL_REGS;
	e.attr.sample_regs_user = GENERAL_REGS;
	event_open(&e);
	run_steps(steps);

	CHECK(event_collect(&e) == SAMPLES, "%zu samples", e.nr);
	for_each_sample(s, &e) {
		__u64 nth = s - e.samples + 1;

		if (sides & PERF_SAMPLE_REGS_INTR)
			check_spin_regs(&s->intr, &steps[1], nth * 201, nth * event_skid(&e));
		if (sides & PERF_SAMPLE_REGS_USER)
			check_spin_regs(&s->user, &steps[1], nth * 201, nth * event_skid(&e));
	}
}

TEST_F(mode, interrupt_regs)
{
	sample_spin(PERF_SAMPLE_REGS_INTR);
}

TEST_F(mode, user_regs)
{
	sample_spin(PERF_SAMPLE_REGS_USER);
}

TEST_F(mode, both_sides)
{
	sample_spin(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);
}

TEST_F(mode, flags_alone)
{
	struct event e = precise_event(CONDITIONALS, 201);

	need_groups(HAS_GPR);
	if (event_skid(&e))
		skip("no precise distribution");

	e.attr.sample_regs_intr = REG(FLAGS);
	event_open(&e);
	RUN(START, SPIN(SAMPLES * 201), STOP);

	ASSERT_EQ(SAMPLES, event_collect(&e));
	for_each_sample(s, &e)
		ASSERT_EQ((s - e.samples + 1) & 1, INTR(s, FLAGS) & X86_EFLAGS_CF);
}

TEST_F(pebs, segment_regs)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	e.attr.sample_regs_intr |= REG(CS) | REG(SS);
	event_open(&e);
	RUN(START, SPIN(SAMPLES * PERIOD + PERIOD / 2), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e) {
		ASSERT_EQ(0x33, INTR(s, CS));
		ASSERT_EQ(0x2b, INTR(s, SS));
	}
}

TEST_F(mode, legacy_xmm)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);

	need_groups(HAS_XMM);
	e.attr.sample_regs_intr |= REG(XMM0) | REG(XMM0) << 1;
	event_open(&e);
	RUN(START, SPIN(SAMPLES * PERIOD), STOP);

	check_progress(&e, progress);
	for_each_sample(s, &e) {
		ASSERT_EQ(INTR(s, AX), INTR(s, XMM0));
		ASSERT_EQ(0, regs_value(&s->intr, PERF_REG_X86_XMM0 + 1));
	}
}

static bool is_in_spin(const struct regs *regs)
{
	__u64 ip = regs_value(regs, PERF_REG_X86_IP);

	return ip >= (__u64)spin_loop && ip <= (__u64)spin_branch;
}

/* SPIN's MOVQ is after the update of AX, so an interrupt can see the previous value. */
static void check_legacy_xmm(int precise_ip, __u64 side, bool in_kernel)
{
	const __u64 mask = REG(AX) | REG(IP) | REG(XMM0) | REG(XMM0) << 1;
	struct event e = modest_event(CONDITIONALS, in_kernel ? 1009 : PERIOD);
	size_t checked = 0;

	e.attr.precise_ip = precise_ip;
	e.attr.exclude_kernel = !in_kernel;
	e.attr.exclude_user = in_kernel;
	e.attr.sample_type = PERF_SAMPLE_IP | side;
	e.attr.sample_regs_intr = side == PERF_SAMPLE_REGS_INTR ? mask : 0;
	e.attr.sample_regs_user = side == PERF_SAMPLE_REGS_USER ? mask : 0;
	event_open(&e);
	if (in_kernel)
		RUN(SPIN(PERIOD), START, SYSCALL(getppid, 0, 0, 0), REPEAT(1, 2000), STOP);
	else
		RUN(SPIN(1), START, SPIN(SAMPLES * PERIOD), STOP);

	event_collect(&e);
	for_each_sample(s, &e) {
		const struct regs *regs = side == PERF_SAMPLE_REGS_USER ? &s->user : &s->intr;
		__u64 expected, xmm0;

		if (!regs->abi || (!in_kernel && !is_in_spin(regs)))
			continue;

		expected = in_kernel ? progress : regs_value(regs, PERF_REG_X86_AX);
		xmm0 = regs_value(regs, PERF_REG_X86_XMM0);
		CHECK(expected - xmm0 <= !(precise_ip || in_kernel) &&
		      !regs_value(regs, PERF_REG_X86_XMM0 + 1),
		      "level %d, side %#llx: XMM0 is %llu, not %llu",
		      precise_ip, side, xmm0, expected);
		checked++;
	}
	CHECK(checked >= 3, "level %d, side %#llx: %zu samples", precise_ip, side, checked);
	event_close(&e);
}

TEST_F(mode, legacy_xmm_in_user_regs)
{
	need_groups(HAS_GPR | HAS_XMM);
	check_legacy_xmm(2, PERF_SAMPLE_REGS_USER, false);
	check_legacy_xmm(2, PERF_SAMPLE_REGS_USER, true);
}

TEST_F(pebs, legacy_xmm_without_precision)
{
	check_legacy_xmm(0, PERF_SAMPLE_REGS_INTR, false);
	check_legacy_xmm(0, PERF_SAMPLE_REGS_USER, false);
	check_legacy_xmm(0, PERF_SAMPLE_REGS_USER, true);
}

/* A kernel sample's user registers are those at the system call. */
TEST_F(pebs, user_regs_of_kernel_samples)
{
	struct step steps[] = {
		SPIN(1), START, SYSCALL(getppid, 0, 0, 0), REPEAT(1, 1000), STOP, END
	};
	struct event e = precise_event(CONDITIONALS, 1009);

	e.attr.exclude_kernel = 0;
	e.attr.exclude_user = 1;
	e.attr.sample_type |= PERF_SAMPLE_REGS_USER;
	e.attr.sample_regs_intr = REG(SP);
	e.attr.sample_regs_user = REG(SP) | REG(IP);
	event_open(&e);
	run_steps(steps);

	ASSERT_GT(event_collect(&e), 3);
	for_each_sample(s, &e) {
		ASSERT_EQ(workload_sp, USER(s, SP));
		ASSERT_GE(USER(s, IP), (__u64)workload_start);
		ASSERT_LT(USER(s, IP), (__u64)workload_end);
	}
}

static struct event ssp_event(void)
{
	struct event e = precise_event(CONDITIONALS, PERIOD + 1);

	need_groups(HAS_GPR);
	e.attr.sample_type |= PERF_SAMPLE_REGS_USER;
	e.attr.sample_simd_regs_enabled = 1;
	e.attr.sample_regs_intr = SSP_REGS;
	e.attr.sample_regs_user = SSP_REGS;
	return e;
}

/* Returns how many of the samples had a shadow stack. */
static int check_ssp(struct event *e)
{
	__u64 depths = 0, base = 0;
	int with_stack = 0;

	event_collect(e);
	for_each_sample(s, e) {
		/* A late interrupt that arrives in the kernel gives no registers. */
		__u64 depth = s->intr.abi || e->attr.precise_ip == 3 ? INTR(s, DX) : 0, ssp;

		if (!depth)
			continue;

		ssp = INTR(s, SSP);
		CHECK(ssp == INTR(s, BX), "SSP is %#llx, RDSSP gave %#llx", ssp, INTR(s, BX));
		CHECK(USER(s, SSP) == ssp, "user SSP is %#llx, not %#llx", USER(s, SSP), ssp);
		depths |= BIT(depth - 1);
		if (!ssp)
			continue;

		base = base ?: ssp + 8 * depth;
		CHECK(ssp == base - 8 * depth, "SSP is %#llx at depth %llu", ssp, depth);
		with_stack++;
	}
	CHECK(depths == BIT(DESCEND_LEVELS) - 1, "depths %#llx", depths);
	return with_stack;
}

TEST_F(mode, ssp_at_each_depth)
{
	struct event e = ssp_event();

	need_shadow_stacks();
	event_open(&e);
	RUN(SHADOW_STACK_ON, START, DESCEND(5 * PERIOD), STOP, SHADOW_STACK_OFF);

	ASSERT_GT(check_ssp(&e), 20);
}

TEST_F(pebs, ssp_without_precision)
{
	struct event e = ssp_event();

	need_shadow_stacks();
	e.attr.precise_ip = 0;
	event_open(&e);
	RUN(SHADOW_STACK_ON, START, DESCEND(5 * PERIOD), STOP, SHADOW_STACK_OFF);

	ASSERT_GT(check_ssp(&e), 15);
}

TEST_F(mode, ssp_is_zero_without_a_shadow_stack)
{
	struct event precise = ssp_event(), imprecise = ssp_event();

	need_shadow_stacks();
	imprecise.attr.precise_ip = 0;
	event_open(&precise);
	event_open(&imprecise);
	RUN(SHADOW_STACK_ON, DESCEND(1), SHADOW_STACK_OFF, START, DESCEND(3 * PERIOD), STOP);

	ASSERT_EQ(0, check_ssp(&precise));
	ASSERT_EQ(0, check_ssp(&imprecise));
}

/* Records are still waiting when the shadow stack comes and goes. */
TEST_F(mode, ssp_belongs_to_the_record)
{
	struct event e = ssp_event();

	need_shadow_stacks();
	event_open(&e);
	RUN(START, DESCEND(2 * PERIOD), SHADOW_STACK_ON, DESCEND(2 * PERIOD), SHADOW_STACK_OFF,
	    DESCEND(2 * PERIOD), STOP);

	ASSERT_GT(check_ssp(&e), 8);
}

TEST_F(mode, ssp_alone)
{
	struct event alone = ssp_event(), e = ssp_event();

	need_shadow_stacks();
	alone.attr.precise_ip = 2;
	alone.attr.sample_type &= ~PERF_SAMPLE_REGS_USER;
	alone.attr.sample_regs_intr = REG(SSP);
	event_open(&alone);
	event_open(&e);

	/* One after the other, so that neither has the use of the other's groups. */
	RUN(SHADOW_STACK_ON, ENABLE(&e), DESCEND(2 * PERIOD), DISABLE(&e),
	    ENABLE(&alone), DESCEND(2 * PERIOD), DISABLE(&alone), SHADOW_STACK_OFF);

	ASSERT_GT(check_ssp(&e), 0);
	ASSERT_GT(event_collect(&alone), 0);
	ASSERT_EQ(INTR(e.samples, BX), INTR(alone.samples, SSP));
}

TEST_F(mode, ssp_is_zero_in_kernel_records)
{
	struct event e = ssp_event();

	need_shadow_stacks();
	e.attr.sample_period = 1009;
	e.attr.sample_type &= ~PERF_SAMPLE_REGS_USER;
	e.attr.exclude_kernel = 0;
	e.attr.exclude_user = 1;
	event_open(&e);
	RUN(SHADOW_STACK_ON, START, SYSCALL(getppid, 0, 0, 0), REPEAT(1, 1000), STOP,
	    SHADOW_STACK_OFF);

	ASSERT_GT(event_collect(&e), 3);
	for_each_sample(s, &e)
		ASSERT_EQ(0, INTR(s, SSP));
}

TEST_F(pebs, ssp_needs_shadow_stacks)
{
	int expected = has_shadow_stacks() ? 0 : EINVAL;
	struct event e = ssp_event();

	ASSERT_EQ(expected, event_probe(&e));
	e.attr.precise_ip = 0;
	ASSERT_EQ(expected, event_probe(&e));
}

TEST_HARNESS_MAIN
