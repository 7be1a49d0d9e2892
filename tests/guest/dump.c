// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the samples of fixed workloads, without what differs from boot to
 * boot, so that kernels and readings of the hardware can be compared by diff.
 * Each line starts with the name of its scenario.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "event.h"

#define ARRAY		((char *)0x10000000)
#define ARRAY_BYTES	(64 * 1024)
#define SAMPLES		6

static long code(__u64 address)
{
	return address - (__u64)workload_start;
}

static void print_regs(const char *side, const struct regs *regs)
{
	if (regs->start)
		printf(" %s=%llu", side, regs->abi);
	for (int i = 0; i < 64; i++)
		if (regs->mask & BIT(i))
			printf(",%llx", i == PERF_REG_X86_IP ? code(regs_value(regs, i)) :
							       regs_value(regs, i));
}

static void print_sample(const char *name, const struct sample *s)
{
	printf("%s: misc=%#x ip=%lx period=%llu", name, s->header->misc, code(s->ip), s->period);
	if (s->addr)
		printf(" addr=%llx source=%llx latency=%u", s->addr, s->data_src.val,
		       s->weight.var1_dw);
	for (int i = 0; i < s->nr_values; i++)
		printf("%s%llu", i ? "," : " values=", s->values[i]);
	if (s->nr_callchain > 1)
		printf(" chain=%lx", code(s->callchain[1]));

	/* Interrupts leave entries too, at no fixed place. */
	for (int i = 0, shown = 0; i < s->nr_branches && shown < 24; i++)
		if (code(s->branches[i].from) < (__u64)(workload_end - workload_start))
			printf("%s%lx>%lx/%d", shown++ ? "," : " branches=",
			       code(s->branches[i].from), code(s->branches[i].to),
			       s->branches[i].type);
	print_regs("intr", &s->intr);
	print_regs("user", &s->user);
	putchar('\n');
}

static void scenario(const char *title, struct event e, __u64 fields, struct step work)
{
	struct event sibling = counting_event(CONDITIONALS);
	char name[64];
	int err;

	snprintf(name, sizeof(name), "%s.%s", title, e.attr.wakeup_events ? "single" : "batched");
	e.attr.sample_type = BASIC_FIELDS | fields;
	err = event_try_open(&e);
	if (err) {
		printf("%s: %s\n", name, strerrorname_np(err));
		return;
	}
	sibling.leader = &e;
	if (e.attr.read_format)
		event_open(&sibling);

	progress = 0;
	RUN(START, work, STOP);
	event_collect(&e);
	printf("%s: %zu samples, count %llu\n", name, e.nr, event_count(&e));
	for_each_sample(s, &e)
		print_sample(name, s);
	event_close(&sibling);
	event_close(&e);
}

static struct event event(__u64 config, int level)
{
	struct event e = precise_event(config, PERIOD + 1);

	e.attr.precise_ip = level;
	e.attr.sample_regs_intr = GENERAL_REGS & ~(REG(SP) | REG(R15));
	e.attr.sample_regs_user = e.attr.sample_regs_intr & ~REG(FLAGS);
	e.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				    PERF_SAMPLE_BRANCH_TYPE_SAVE;
	return e;
}

static void all_scenarios(void)
{
	const __u64 memory = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
	const __u64 n = SAMPLES * (PERIOD + 1) + 50;
	bool p_core = pmu_has("events/slots");
	struct event e;

	scenario("imprecise", event(CONDITIONALS, 0), PERF_SAMPLE_REGS_INTR, SPIN(n));
	scenario("level1", event(CONDITIONALS, 1), 0, SPIN(n));
	scenario("level2", event(CONDITIONALS, 2), 0, SPIN(n));
	scenario("level3", event(CONDITIONALS, 3), 0, SPIN(n));
	scenario("fixed", event(INSTRUCTIONS, 2), 0, SPIN(n / SPIN_INSTRUCTIONS));
	scenario("intr", event(CONDITIONALS, 2), PERF_SAMPLE_REGS_INTR, SPIN(n));
	scenario("user", event(CONDITIONALS, 2), PERF_SAMPLE_REGS_USER, SPIN(n));
	scenario("chain", event(CONDITIONALS, 2), PERF_SAMPLE_CALLCHAIN, SPIN(n));
	scenario("lbr", event(CONDITIONALS, 2), PERF_SAMPLE_BRANCH_STACK, TRAIL(n));
	scenario("stores", event(p_core ? 0x02cd : 0x06d0, 2), memory, STORE(n, ARRAY, 0));

	e = event(p_core ? 0x01cd : 0x05d0, 2);
	e.attr.config1 = 3;
	scenario("loads", e, memory, LOAD(n, ARRAY + 4096, 1));

	e = event(CONDITIONALS, 2);
	e.attr.sample_regs_intr = REG(AX) | REG(XMM0) | REG(XMM0) << 1;
	scenario("xmm", e, PERF_SAMPLE_REGS_INTR, SPIN(n));

	e = event(CONDITIONALS, 2);
	e.attr.read_format = PERF_FORMAT_GROUP;
	scenario("group", e, PERF_SAMPLE_READ, SPIN(n));
}

int main(void)
{
	char reason[1];

	machine_setup(reason, sizeof(reason));
	CHECK(mmap(ARRAY, ARRAY_BYTES, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == ARRAY, "%m");
	for (default_wakeup_events = 0; default_wakeup_events < 2; default_wakeup_events++)
		all_scenarios();
	return 0;
}
