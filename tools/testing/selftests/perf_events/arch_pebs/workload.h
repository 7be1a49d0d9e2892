/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Workloads that know what they execute.
 *
 * A workload is a list of steps, each a few lines of assembly that end by
 * jumping to the next. No compiled code runs between them, so the only
 * conditional branches are those of the loops. The loops count these in AX,
 * and keep the total in "progress".
 */
#ifndef ARCH_PEBS_WORKLOAD_H
#define ARCH_PEBS_WORKLOAD_H

/* What SPIN keeps in register @n, numbered as in enum perf_event_x86_regs */
#define REG_PATTERN(n)		(0x1100000000000000 + (n) * 0x0001010101010101)
#define SPIN_INSTRUCTIONS	5
#define DESCEND_LEVELS		6
#define TRAIL_LENGTH		7

#ifndef __ASSEMBLER__
#include <asm/prctl.h>
#include <linux/perf_event.h>
#include <linux/prctl.h>
#include <sys/syscall.h>

struct step {
	const char *code;
	__u64 arg[4];
	long ret;
};

struct trail_branch {
	__u64 from, to;
};

extern __u64 progress;
/* The stack pointer of the latest workload */
extern __u64 workload_sp;
/* The taken branches of one round of TRAIL, in order */
extern const struct trail_branch trail[TRAIL_LENGTH];

extern const char step_end[], step_syscall[], step_repeat[], step_spin[], step_plain[];
extern const char step_descend[], step_trail[], step_load[], step_store[], step_tsc[];
extern const char step_xmm[], step_ymm[], step_zmm[], step_init_vectors[];
extern const char step_repeat_for[], step_chase[], chase_insn[];
extern const char spin_loop[], spin_branch[], spin_done[], plain_branch[];
extern const char load_insn[], store_insn[], workload_start[], workload_end[];

void run_steps(struct step *steps);

#define RUN(...)	run_steps((struct step[]) { __VA_ARGS__, END })

#define STEP(name, a, b, c, d) \
	((struct step) { step_##name, { (__u64)(a), (__u64)(b), (__u64)(c), (__u64)(d) }, 0 })

#define END			STEP(end, 0, 0, 0, 0)
/* These two leave their result in the step's ret. */
#define TSC			STEP(tsc, 0, 0, 0, 0)
#define SYSCALL(name, a, b, c)	STEP(syscall, SYS_##name, a, b, c)
/* Runs the @steps steps before it @times times in all. */
#define REPEAT(steps, times)	STEP(repeat, steps, times, 0, 0)
/* Repeats the @steps steps before it for @ms milliseconds, at any speed of the core. */
#define REPEAT_FOR(steps, ms)	STEP(repeat_for, steps, get_tsc_khz() * (ms), 0, 0)

/*
 * @n conditional branches, all at spin_branch. XMM0 equals AX and the carry
 * flag is its bit 0. CX counts down, R15 points to the step, and the others
 * hold REG_PATTERN().
 */
#define SPIN(n)			STEP(spin, n, 0, 0, 0)
/* @n conditional branches at plain_branch. No vector register is touched. */
#define PLAIN(n)		STEP(plain, n, 0, 0, 0)
/*
 * @n conditional branches at each of DESCEND_LEVELS call depths. While DX is
 * not 0 it is the depth, and BX is the result of RDSSP there.
 */
#define DESCEND(n)		STEP(descend, n, 0, 0, 0)
/* @n rounds of trail[], each with two calls and one conditional branch */
#define TRAIL(n)		STEP(trail, n, 0, 0, 0)
/* @n accesses, @stride bytes apart. SI holds the address of each. */
#define LOAD(n, base, stride)	STEP(load, n, base, stride, 0)
#define STORE(n, base, stride)	STEP(store, n, base, stride, 0)
/* @n loads, each of which reads the distance to the next. SI holds the address of each. */
#define CHASE(n, first)		STEP(chase, n, first, 0, 0)
/* See vectors.h. These leave "progress" alone. */
#define VECTORS(class, rounds)	STEP(class, rounds, 0, 0, 0)
/* Puts all vector and mask registers in their initial state. */
#define INIT_VECTORS		STEP(init_vectors, 0, 0, 0, 0)

/* Enable and disable every event that the caller has opened. */
#define START			SYSCALL(prctl, PR_TASK_PERF_EVENTS_ENABLE, 0, 0)
#define STOP			SYSCALL(prctl, PR_TASK_PERF_EVENTS_DISABLE, 0, 0)
#define IOCTL(e, request, arg)	SYSCALL(ioctl, (e)->fd, PERF_EVENT_IOC_##request, arg)
#define ENABLE(e)		IOCTL(e, ENABLE, 0)
#define DISABLE(e)		IOCTL(e, DISABLE, 0)
#define READ(e, buf)		SYSCALL(read, (e)->fd, &(buf), sizeof(buf))
#define CLOSE(e)		SYSCALL(close, (e)->fd, 0, 0)
#define YIELD			SYSCALL(sched_yield, 0, 0, 0)
#define SHADOW_STACK_ON		SYSCALL(arch_prctl, ARCH_SHSTK_ENABLE, ARCH_SHSTK_SHSTK, 0)
#define SHADOW_STACK_OFF	SYSCALL(arch_prctl, ARCH_SHSTK_DISABLE, ARCH_SHSTK_SHSTK, 0)

#endif /* __ASSEMBLER__ */
#endif /* ARCH_PEBS_WORKLOAD_H */
