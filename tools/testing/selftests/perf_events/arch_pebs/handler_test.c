// SPDX-License-Identifier: GPL-2.0
/* Those who must hear of each overflow do, although the event could be batched. */
#include <fcntl.h>
#include <poll.h>
#include <linux/bpf.h>

#include "harness.h"

#define LONG_PERIOD	2000
#define SAMPLES		20

static volatile sig_atomic_t signals, hangups;

/* No conditional branch, since the event would count it. */
static void count_signal(int signal, siginfo_t *info, void *context)
{
	signals++;
	hangups += info->si_code == POLL_HUP;
}

static void catch_signal(int signal)
{
	struct sigaction action = { .sa_sigaction = count_signal, .sa_flags = SA_SIGINFO };

	CHECK(!sigaction(signal, &action, NULL), "%m");
}

static void signal_overflows(struct event *e)
{
	catch_signal(SIGRTMIN);
	CHECK(!fcntl(e->fd, F_SETOWN, getpid()) && !fcntl(e->fd, F_SETSIG, SIGRTMIN) &&
	      !fcntl(e->fd, F_SETFL, O_ASYNC), "%m");
}

TEST_F(mode, sigtrap)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	e.attr.sigtrap = 1;
	e.attr.remove_on_exec = 1;
	catch_signal(SIGTRAP);
	event_open(&e);
	RUN(START, SPIN(SAMPLES * LONG_PERIOD + LONG_PERIOD / 2), STOP);

	ASSERT_EQ(SAMPLES, event_collect(&e));
	ASSERT_EQ(SAMPLES, signals);
}

TEST_F(mode, async_signal)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	event_open(&e);
	signal_overflows(&e);
	RUN(START, SPIN(SAMPLES * LONG_PERIOD + LONG_PERIOD / 2), STOP);

	ASSERT_EQ(SAMPLES, event_collect(&e));
	ASSERT_EQ(SAMPLES, signals);
}

TEST_F(mode, async_signal_while_running)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	event_open(&e);
	signal_overflows(&e);
	RUN(SYSCALL(fcntl, e.fd, F_SETFL, 0), START, SPIN(5 * LONG_PERIOD + LONG_PERIOD / 2),
	    SYSCALL(fcntl, e.fd, F_SETFL, O_ASYNC), SPIN(SAMPLES * LONG_PERIOD), STOP);

	ASSERT_EQ(5 + SAMPLES, event_collect(&e));
	ASSERT_EQ(SAMPLES, signals);
}

TEST_F(mode, refresh_with_signals)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	event_open(&e);
	signal_overflows(&e);
	for (int round = 1; round <= 2; round++) {
		RUN(IOCTL(&e, REFRESH, 3), SPIN(10 * LONG_PERIOD));
		ASSERT_EQ(3 * round, event_collect(&e));
		ASSERT_EQ(3 * round, signals);
		ASSERT_EQ(round, hangups);
	}
}

TEST_F(mode, refresh)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	event_open(&e);
	RUN(IOCTL(&e, REFRESH, 3), SPIN(10 * LONG_PERIOD), STOP);
	ASSERT_EQ(3, event_collect(&e));
	ASSERT_EQ(3, event_count(&e) / LONG_PERIOD);
}

/* The records that are already waiting do not use up the limit. */
TEST_F(mode, refresh_while_running)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	event_open(&e);
	RUN(START, SPIN(5 * LONG_PERIOD + LONG_PERIOD / 2), IOCTL(&e, REFRESH, 3),
	    SPIN(10 * LONG_PERIOD), STOP);
	ASSERT_EQ(5 + 3, event_collect(&e));
}

TEST_F(pebs, wakeup_events)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);
	struct pollfd wakeup = { .events = POLLIN };
	struct step steps[] = {
		START, SPIN(2 * LONG_PERIOD + LONG_PERIOD / 2), SYSCALL(poll, &wakeup, 1, 0),
		SPIN(LONG_PERIOD), SYSCALL(poll, &wakeup, 1, 0), STOP, END
	};

	e.attr.wakeup_events = 3;
	event_open(&e);
	wakeup.fd = e.fd;
	run_steps(steps);

	ASSERT_EQ(0, steps[2].ret);
	ASSERT_EQ(1, steps[4].ret);
}

/* A program that keeps a sample if it is the first, third, fifth... */
static int load_filter(void)
{
	const struct bpf_insn program[] = {
		/* r0 = ctx->regs.rax */
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_0, BPF_REG_1, 80, 0 },
		{ BPF_ALU64 | BPF_DIV | BPF_K, BPF_REG_0, 0, 0, LONG_PERIOD },
		{ BPF_ALU64 | BPF_AND | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr = {
		.prog_type = BPF_PROG_TYPE_PERF_EVENT,
		.insns = (__u64)program,
		.insn_cnt = ARRAY_SIZE(program),
		.license = (__u64)"GPL",
	};
	int fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, offsetof(union bpf_attr, log_level));

	if (fd < 0 && errno == ENOSYS)
		skip("the kernel has no BPF");
	CHECK(fd >= 0, "%m");
	return fd;
}

TEST_F(mode, bpf_program)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);
	int program = load_filter();

	event_open(&e);
	RUN(START, SPIN(4 * LONG_PERIOD + LONG_PERIOD / 2), IOCTL(&e, SET_BPF, program),
	    SPIN(SAMPLES * LONG_PERIOD), STOP);

	if (!variant->single)
		ASSERT_STREQ("no handler", event_batching(&e));
	ASSERT_EQ(4 + SAMPLES / 2, event_collect(&e));
	for (int i = 0; i < SAMPLES / 2; i++)
		ASSERT_EQ(5 + 2 * i, INTR(&e.samples[4 + i], AX) / LONG_PERIOD);
}

TEST_HARNESS_MAIN
