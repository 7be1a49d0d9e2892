/* SPDX-License-Identifier: GPL-2.0 */
/* The machine under test: what it offers, its knobs, and how a test ends. */
#ifndef ARCH_PEBS_MACHINE_H
#define ARCH_PEBS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>

#include "../../kselftest.h"

#define BIT(n)		(1ULL << (n))

#define MAX_SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

/* CPUID.23H.4:EBX */
#define HAS_COUNTERS	(BIT(3) | BIT(4) | BIT(5))
#define HAS_METRICS	BIT(6)
#define HAS_LBR		(BIT(8) | BIT(9))
#define HAS_XMM		BIT(17)
#define HAS_YMM		(HAS_XMM | BIT(18))
#define HAS_OPMASK	BIT(21)
#define HAS_ZMM		(HAS_YMM | BIT(22) | BIT(23))
#define HAS_GPR		BIT(29)
#define HAS_AUX		BIT(30)

/**
 * struct machine - the CPU that the caller is pinned to
 * @cpu:	its number
 * @pmu:	the name of its PMU in sysfs
 * @type:	that PMU's perf_event_attr::type
 * @max_precise: the highest precise level, according to the kernel
 * @groups:	the record groups, as HAS_* bits, according to CPUID
 * @counters:	how many general-purpose counters can write records
 * @pdist:	how many of them have precise distribution
 * @skid:	how many events late a record may be without precise
 *		distribution; $ARCH_PEBS_SKID overrides the default
 * @overcount:	how many instructions interrupts may add to a user-mode count
 *		between two samples; $ARCH_PEBS_OVERCOUNT overrides the default
 */
struct machine {
	int cpu;
	const char *pmu;
	__u32 type;
	int max_precise;
	__u32 groups;
	int counters;
	int pdist;
	__u64 skid;
	__u64 overcount;
};

extern struct machine machine;

/* End the test. These work in a child of the test too. */
_Noreturn __printf(1, 2) void fail(const char *fmt, ...);
_Noreturn __printf(1, 2) void skip(const char *fmt, ...);

#define CHECK(cond, fmt, ...)						\
	((cond) ? (void)0 : fail("%s:%d: not %s: " fmt, __FILE__, __LINE__, #cond, ##__VA_ARGS__))

/* Pin the caller to its first CPU. skip() leaves its reason in @reason. */
void machine_setup(char *reason, size_t size);
/* Undo every knob_set(). Call it from a process that outlives the test. */
void machine_restore(void);
void move_to(int cpu);
void keep_others_away(void);
/* Involuntary context switches of the caller and of the children that it has reaped */
long get_preemption_count(void);
int other_cpu(void);
__u64 now_ns(void);
__u64 get_tsc_khz(void);
/* An estimate of how many iterations of SPIN take @ms milliseconds. The core's speed varies. */
__u64 spins_in(int ms);
/* $ARCH_PEBS_ROUNDS, or @usual: how often a stress test repeats */
int rounds(int usual);

void need_pebs(void);
void need_groups(__u32 groups);
bool has_shadow_stacks(void);
void need_shadow_stacks(void);
/* With $ARCH_PEBS_SHARED_MACHINE set, no test touches a knob or the clock. */
void need_own_machine(void);

long read_value(const char *path);
bool pmu_has(const char *file);
long pmu_value(const char *file);
void knob_set(const char *path, long value);
bool is_knob_changed(const char *path);
void cpu_set_online(int cpu, bool online);
void become_nobody(void);

/* fork() and waitpid() for a child that must exit with status 0. */
pid_t spawn(void);
void reap(pid_t pid);

#endif /* ARCH_PEBS_MACHINE_H */
