// SPDX-License-Identifier: GPL-2.0
/*
 * What a CPU enumerates, and whether the tests can run on it.
 *
 *	pebs-cpu	describe the first CPU that the caller may use
 *	pebs-cpu -l	list the first CPU of each kind
 */
#include <cpuid.h>
#include <sched.h>

#include "event.h"
#include "pebs-msr.h"

#define PERF_CAPABILITIES	0x345
#define HYPERVISOR		BIT(31)
#define MAX_KINDS		8

static const struct {
	unsigned int leaf, subleaf;
} leaves[] = {
	{ 0x07, 1 }, { 0x0a, 0 }, { 0x1a, 0 }, { 0x1c, 0 }, { 0x23, 0 }, { 0x23, 1 },
	{ 0x23, 2 }, { 0x23, 3 }, { 0x23, 4 }, { 0x23, 5 }, { 0x23, 6 }, { 0x23, 7 },
};

/* Leaves that the CPU lacks are zero. */
struct kind {
	unsigned int regs[ARRAY_SIZE(leaves)][4];
};

static struct kind read_kind(void)
{
	struct kind kind = {};

	for (int i = 0; i < ARRAY_SIZE(leaves); i++) {
		unsigned int *r = kind.regs[i];

		__get_cpuid_count(leaves[i].leaf, leaves[i].subleaf, r, r + 1, r + 2, r + 3);
	}
	return kind;
}

static void list_kinds(void)
{
	struct kind kinds[MAX_KINDS];
	cpu_set_t allowed;
	int nr = 0;

	CHECK(!sched_getaffinity(0, sizeof(allowed), &allowed), "%m");
	for (int cpu = 0; cpu < CPU_SETSIZE && nr < MAX_KINDS; cpu++) {
		int i = 0;

		if (!CPU_ISSET(cpu, &allowed))
			continue;

		move_to(cpu);
		kinds[nr] = read_kind();
		while (memcmp(&kinds[i], &kinds[nr], sizeof(kinds[i])))
			i++;
		if (i == nr) {
			printf("%d\n", cpu);
			nr++;
		}
	}
}

static void print_registers(void)
{
	struct kind kind = read_kind();
	__u64 value;

	for (int i = 0; i < ARRAY_SIZE(leaves); i++) {
		unsigned int *r = kind.regs[i];

		if (r[0] | r[1] | r[2] | r[3])
			printf("CPUID 0x%02x.%u: %08x %08x %08x %08x\n",
			       leaves[i].leaf, leaves[i].subleaf, r[0], r[1], r[2], r[3]);
	}

	if (msr_read(PERF_CAPABILITIES, &value))
		printf("IA32_PERF_CAPABILITIES: %#llx\n", value);
	else
		printf("IA32_PERF_CAPABILITIES: cannot be read (%m)\n");
}

static void print_pebs(void)
{
	static const struct {
		const char *name;
		__u32 bits;
	} groups[] = {
		{ "memory", HAS_AUX }, { "registers", HAS_GPR }, { "xmm", HAS_XMM },
		{ "ymm", HAS_YMM }, { "zmm", HAS_ZMM }, { "opmask", HAS_OPMASK },
		{ "branches", HAS_LBR }, { "counters", HAS_COUNTERS }, { "metrics", HAS_METRICS },
	};

	printf("general counters with PEBS: %d, of which with precise distribution: %d\n",
	       machine.counters, machine.pdist);
	printf("record groups: basic");
	for (int i = 0; i < ARRAY_SIZE(groups); i++) {
		if (!(groups[i].bits & ~machine.groups))
			printf(" %s", groups[i].name);
	}
	printf("\nPMU: %s, highest precise level: %d\n", machine.pmu, machine.max_precise);
}

static const char *obstacle(void)
{
	struct event e = modest_event(CONDITIONALS, PERIOD);
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	if (!machine.counters && (ecx & HYPERVISOR))
		return "this virtual machine has no architectural PEBS; try its host";
	if (!machine.counters)
		return "this CPU has no architectural PEBS";
	if (!machine.max_precise)
		return "the CPU has architectural PEBS, but this kernel does not drive it";
	if (geteuid())
		return "the tests need root";

	event_open(&e);
	if (!*event_batching(&e))
		return "this kernel has another driver than the one that the tests are for";

	return NULL;
}

int main(int argc, char **argv)
{
	const char *reason;

	if (argc == 2 && !strcmp(argv[1], "-l")) {
		list_kinds();
		return KSFT_PASS;
	}
	if (argc > 1)
		fail("usage: pebs-cpu [-l]");

	setlinebuf(stdout);
	machine_setup(NULL, 0);
	print_registers();
	if (machine.counters)
		print_pebs();

	reason = obstacle();
	if (reason)
		printf("cannot test: %s\n", reason);
	return reason ? KSFT_SKIP : KSFT_PASS;
}
