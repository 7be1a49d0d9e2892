// SPDX-License-Identifier: GPL-2.0
/*
 * A user-mode event whose sample is taken in the kernel, at each instruction in turn of
 * the paths on which the vector registers are not the task's. The sample must have no
 * interrupt registers, and as user registers those that the task has loaded.
 */
#include "kvm.h"
#include "model.h"
#include "simd.h"

#define OTHER_ROUND	9

/* The task's round differs from one try to the next, so an older saved image is wrong. */
static __u64 round_number;
/* How many samples had user registers */
static __u64 shown;
/* A task that has loaded OTHER_ROUND */
static pid_t other_task;
/* A precise event whose records wait in the hardware's buffer */
static struct event *waiting;

static __u64 next_round(void)
{
	return round_number = round_number == 1 ? 2 : 1;
}

/* Returns whether the sample was taken in the kernel, the host's or a guest's. */
static bool check_sample(const struct sample *s)
{
	__u64 round = s->pid == other_task ? OTHER_ROUND : round_number;
	int mode = s->header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = !s->ip || mode == PERF_RECORD_MISC_GUEST_KERNEL;

	CHECK(in_kernel == !s->intr.abi, "ABI %llu at %#llx", s->intr.abi, s->ip);
	CHECK(!is_kernel_address(s->ip), "%#llx", s->ip);
	if (s->intr.abi)
		check_block(&s->intr, round, EVERYTHING);

	/* On its way in, the kernel has no user registers to show yet. */
	if (s->user.abi) {
		check_block(&s->user, round, EVERYTHING);
		shown++;
	}
	return in_kernel;
}

static void check_waiting_records(void)
{
	CHECK(event_collect(waiting) == round_number, "%zu records in %llu rounds",
	      waiting->nr, round_number);
	for_each_sample(s, waiting) {
		check_block(&s->intr, s - waiting->samples + 1, EVERYTHING);
		check_block(&s->user, s - waiting->samples + 1, EVERYTHING);
	}
}

static void discard(struct event *e)
{
	event_collect(e);
	event_forget(e);
}

/* The counter overflows in the task's rounds, and its interrupt is held back until @at. */
static bool interrupt_at(struct event *e, int at, struct step call)
{
	char hold[] = "pmi_hold=on", release[] = "pmi_at=0 pmi_hold=off", inject[64];
	__u64 interrupts;

	snprintf(inject, sizeof(inject), "pmi_status=0 pmi_at=%d", at);

	/* A tick would move the interrupt to another instruction, or another task. */
	do {
		struct step steps[] = {
			SET(hold), START, WIDEST(next_round()), SET(inject), call, SET(release),
			STOP, END
		};

		discard(e);
		if (waiting)
			discard(waiting);

		interrupts = tally("interrupts");
		run_steps(steps);
		interrupts = tally("interrupts") - interrupts;
		CHECK(steps[4].ret >= 0, "the call gave %ld", steps[4].ret);
	} while (interrupts > 1);

	if (waiting)
		check_waiting_records();
	CHECK(event_collect(e) == 1, "%zu samples at instruction %d", e->nr, at);
	return check_sample(e->samples);
}

static void sweep(pid_t pid, struct step call)
{
	struct event e = vector_event(BOTH_SIDES);
	int at = 1;

	e.pid = pid;
	e.cpu = machine.cpu;
	e.attr.precise_ip = 0;
	e.attr.sample_period = ROUND * 3 / 4;
	event_open(&e);

	while (interrupt_at(&e, at, call))
		at++;
	printf("# %d instructions\n", at - 1);
	CHECK(at > 300 && shown > at * 3 / 4, "%llu of %d samples have user registers", shown, at);
}

/* Reading this file does arithmetic between kernel_fpu_begin() and kernel_fpu_end(). */
static struct step borrow_the_fpu(void)
{
	static char text[8];
	int fd = open("/sys/kernel/debug/selftest_helpers/test_fpu", O_RDONLY);

	CHECK(fd >= 0, "%m");
	/* Only a read at the start does, and one of no bytes stays there. */
	return SYSCALL(read, fd, text, 0);
}

TEST_F_TIMEOUT(simd, the_kernel_borrows_the_fpu, 600)
{
	sweep(0, borrow_the_fpu());
}

/* The guest's registers are in their initial state, unlike any of the task's. */
TEST_F_TIMEOUT(simd, a_guest_is_loaded, 600)
{
	static const unsigned char code[] = {
		0xe6, 0x80,	/* 0: out %al, $0x80 */
		0xeb, 0xfc,	/*    jmp 0 */
	};
	static struct guest g;

	create_guest(&g, code, sizeof(code));
	RUN(RUN_GUEST(&g), REPEAT(1, 3));
	sweep(0, RUN_GUEST(&g));
	ASSERT_EQ(KVM_EXIT_IO, g.run->exit_reason);
}

/* The swept event watches the CPU, so that it is still there while the other is drained. */
TEST_F_TIMEOUT(simd, a_context_switch_drains_records, 600)
{
	struct event e = vector_event(BOTH_SIDES);

	other_task = spawn();
	if (!other_task)
		RUN(WIDEST(OTHER_ROUND), YIELD, REPEAT(1, -1));
	RUN(YIELD);

	/* A record in the middle of each round */
	e.attr.precise_ip = 2;
	e.attr.sample_period = ROUND;
	event_open(&e);
	ASSERT_STREQ("yes", event_batching(&e));
	RUN(ENABLE(&e), PLAIN(ROUND / 2), DISABLE(&e));
	waiting = &e;

	sweep(-1, YIELD);
	kill(other_task, SIGKILL);
}

/* Here it is the record that comes late, and has the kernel's registers in it. */
TEST_F_TIMEOUT(simd, the_record_skids_into_the_kernel, 600)
{
	struct step call = borrow_the_fpu();
	struct event e = vector_event(BOTH_SIDES);
	int skid = 20;

	e.attr.precise_ip = 2;
	e.attr.sample_period = next_round() * ROUND;
	event_open(&e);
	for (bool in_kernel = true; in_kernel; skid++) {
		set("skid_unit=instructions skid=%d", skid);
		RUN(START, WIDEST(round_number), call, SYSCALL(getppid, 0, 0, 0), STOP);
		set("skid=0");

		CHECK(event_collect(&e) == 1, "%zu samples with a skid of %d", e.nr, skid);
		in_kernel = check_sample(e.samples);
		event_forget(&e);
	}
	printf("# %d instructions\n", skid - 20);
	ASSERT_GT(skid, 300);
}

TEST_HARNESS_MAIN
