// SPDX-License-Identifier: GPL-2.0
/* A KVM guest runs while its host samples precisely. */
#include "kvm.h"

#define MSR_PERF_CAPABILITIES	0x345
#define MSR_PEBS_BASE		0x3f4
#define MSR_PEBS_INDEX		0x3f5
#define MSR_GP0_CFG_C		0x1903
/* Trap-like, saves registers, format and baseline */
#define PERF_CAP_PEBS		0x4fc0

#define GUEST_LOOPS		5000
#define ENTRIES			20

/* Real mode: count GUEST_LOOPS conditional branches in ESI, exit, and again. */
static const unsigned char guest_code[] = {
	0xb9, GUEST_LOOPS & 0xff, GUEST_LOOPS >> 8,	/* 0: mov $GUEST_LOOPS, %cx */
	0x66, 0x46,					/* 3: inc %esi */
	0x49,						/*    dec %cx */
	0x75, 0xfb,					/*    jnz 3 */
	0xe6, 0x80,					/*    out %al, $0x80 */
	0xeb, 0xf4,					/*    jmp 0 */
};

static void check_guest(struct guest *g)
{
	static unsigned char touched[GUEST_SIZE / 4096];
	struct kvm_regs regs;

	CHECK(g->run->exit_reason == KVM_EXIT_IO, "exit reason %u", g->run->exit_reason);
	control(g->vcpu, KVM_GET_REGS, &regs);
	CHECK(regs.rsi == ENTRIES * GUEST_LOOPS, "the guest made %llu loops", regs.rsi);

	CHECK(!mincore(g->memory, GUEST_SIZE, touched), "%m");
	for (size_t i = 1; i < ARRAY_SIZE(touched); i++)
		CHECK(!(touched[i] & 1), "guest page %#zx was touched", i);
	for (size_t i = 0; i < 4096; i++)
		CHECK(g->memory[i] == (i < sizeof(guest_code) ? guest_code[i] : 0),
		      "guest byte %#zx was written", i);
}

TEST_F(mode, the_host_keeps_every_sample)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	static struct guest g;

	create_guest(&g, guest_code, sizeof(guest_code));
	event_open(&e);
	RUN(START, SPIN(3 * PERIOD + 17), RUN_GUEST(&g), REPEAT(2, ENTRIES), STOP);

	check_guest(&g);
	check_progress(&e, progress);
	ASSERT_EQ(progress, event_count(&e));
}

/* These events do not ask to be left out of the guest, whose loop is in ring 0. */
TEST_F(mode, no_precise_counter_runs_in_the_guest)
{
	struct event events[] = {
		precise_event(CONDITIONALS, 5 * PERIOD),
		precise_event(INSTRUCTIONS, 25 * PERIOD),
	};
	struct event plain = counting_event(CONDITIONALS);
	static struct guest g;

	create_guest(&g, guest_code, sizeof(guest_code));
	plain.attr.exclude_kernel = 0;
	plain.attr.exclude_guest = 0;
	event_open(&plain);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		events[i].attr.exclude_kernel = 0;
		events[i].attr.exclude_guest = 0;
		events[i].pages = 256;
		event_open(&events[i]);
	}
	RUN(START, RUN_GUEST(&g), REPEAT(1, ENTRIES), STOP);

	check_guest(&g);
	ASSERT_GE(event_count(&plain), event_count(&events[0]) + ENTRIES * GUEST_LOOPS * 99 / 100);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		ASSERT_GT(event_collect(&events[i]), 0);
		for_each_sample(s, &events[i]) {
			ASSERT_GT(s->ip, sizeof(guest_code));
			ASSERT_LE(s->header->misc & PERF_RECORD_MISC_CPUMODE_MASK,
				  PERF_RECORD_MISC_USER);
		}
	}
}

/* Returns whether @fd, a vCPU or KVM itself, has the MSR. */
static bool get_msr(int fd, __u32 index, __u64 *value)
{
	struct {
		struct kvm_msrs header;
		struct kvm_msr_entry entry;
	} msrs = { .header.nmsrs = 1, .entry.index = index };
	bool known = control(fd, KVM_GET_MSRS, &msrs);

	*value = msrs.entry.data;
	return known;
}

TEST_F(pebs, the_guest_is_not_offered_pebs)
{
	static struct guest g;
	__u64 value;

	create_guest(&g, guest_code, sizeof(guest_code));
	ASSERT_TRUE(get_msr(g.kvm, MSR_PERF_CAPABILITIES, &value));
	ASSERT_EQ(0, value & PERF_CAP_PEBS);
	ASSERT_FALSE(get_msr(g.vcpu, MSR_PEBS_BASE, &value));
	ASSERT_FALSE(get_msr(g.vcpu, MSR_PEBS_INDEX, &value));
	ASSERT_FALSE(get_msr(g.vcpu, MSR_GP0_CFG_C, &value));

	for (int i = 0; i < g.cpuid.header.nent; i++) {
		struct kvm_cpuid_entry2 *leaf = &g.cpuid.entries[i];

		/* The debug store, the extended perfmon leaf, and that leaf itself */
		if (leaf->function == 1)
			ASSERT_EQ(0, leaf->edx & BIT(21));
		if (leaf->function == 7 && leaf->index == 1)
			ASSERT_EQ(0, leaf->eax & BIT(8));
		if (leaf->function == 0x23)
			ASSERT_EQ(0, leaf->eax);
	}
}

TEST_HARNESS_MAIN
