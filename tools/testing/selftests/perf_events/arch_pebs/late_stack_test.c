// SPDX-License-Identifier: GPL-2.0
/*
 * A sample's stack is read in the interrupt, after the task has moved on, maybe
 * into the kernel's entry code. Its call chain must be one that the task had,
 * and its user registers must be those of its stack dump.
 */
#include "harness.h"
#include "late_stack.h"

#define MAX_DEPTH	4
#define MAX_BATCHES	2000
#define BATCH_ROUNDS	20
#define KERNEL_SA_RESTORER 0x04000000

#define STACK_FIELDS	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR)
#define PATTERN_REGS	(REG(BX) | REG(BP) | REG(R8) | REG(R9) | REG(R10))

static struct event event;
static __u64 read_buffer;

static bool is_within(__u64 ip, const void *start, const void *end)
{
	return ip >= (__u64)start && ip < (__u64)end;
}

static const struct function *find_function(__u64 ip)
{
	for (const struct function *f = functions; (__u64)f < (__u64)functions_end; f++)
		if (ip >= f->start && ip < f->end)
			return f;
	return NULL;
}

/* Returns how many of @addresses are the callers of @ip up to call_tree(), or -1. */
static int match_callers(__u64 ip, const __u64 *addresses, size_t count)
{
	const struct function *f;
	int depth;

	for (depth = 0; (f = find_function(ip)); depth++) {
		ip = f->return_address;
		if (depth == count || addresses[depth] != ip)
			return -1;
	}
	return depth;
}

/* The chain ends with the return address of call_tree(). */
static bool has_callers(__u64 ip, const __u64 *callers, size_t count)
{
	return count && match_callers(ip, callers, count) == count - 1;
}

static bool is_true_chain(const __u64 *chain, size_t count)
{
	if (is_within(chain[0], trap_handler, trap_restorer))
		return count > 1 && chain[1] == (__u64)trap_restorer &&
		       is_true_chain(chain + 1, count - 1);

	/* The restorer takes the place of the function that the signal interrupted. */
	if (is_within(chain[0], trap_restorer, trap_restorer_end))
		return has_callers((__u64)raises_breakpoint, chain + 1, count - 1) ||
		       has_callers((__u64)raises_debug_trap, chain + 1, count - 1);

	return has_callers(chain[0], chain + 1, count - 1);
}

/* These two return the address that the sample is unwound from, or 0. */
static __u64 check_chain(const struct sample *s)
{
	const __u64 *chain = s->callchain + 1;

	if (s->nr_callchain < 2)
		return 0;

	if (is_within(chain[0], call_tree, trap_restorer_end))
		CHECK(is_true_chain(chain, s->nr_callchain - 1),
		      "sample at %#llx: %llu entries, %#llx called from %#llx",
		      s->ip, s->nr_callchain - 1, chain[0], chain[1]);
	return chain[0];
}

static __u64 check_stack_dump(const struct sample *s)
{
	/* The dump follows the registers and its own size. */
	const __u64 *stack = s->user.start + s->user.words + 1;
	__u64 ip;

	if (!s->user.abi)
		return 0;

	ip = USER(s, IP);
	if (event.attr.precise_ip && s->intr.abi)
		CHECK(INTR(s, IP) == s->ip, "%#llx for %#llx", INTR(s, IP), s->ip);
	if (is_within(ip, trap_handler, trap_restorer))
		CHECK(stack[0] == (__u64)trap_restorer, "the handler returns to %#llx", stack[0]);
	if (!find_function(ip))
		return ip;

	CHECK(match_callers(ip, stack, MAX_DEPTH) > 0, "sample at %#llx: %#llx returns to %#llx",
	      s->ip, ip, stack[0]);
	CHECK(USER(s, DI) == event.fd && USER(s, SI) == (__u64)&read_buffer,
	      "sample at %#llx: DI is %#llx, SI is %#llx", s->ip, USER(s, DI), USER(s, SI));
	for (__u64 mask = PATTERN_REGS; mask; mask &= mask - 1) {
		__u64 index = __builtin_ctzll(mask), value = regs_value(&s->user, index);

		CHECK(value == REG_PATTERN(index), "sample at %#llx: register %llu is %#llx",
		      s->ip, index, value);
	}
	return ip;
}

static bool has_page_table_isolation(void)
{
	return !system("grep -qw pti /proc/cpuinfo");
}

static void check_samples(bool raise_signals)
{
	size_t in_workload = 0, without_stack = 0;
	__u64 type = event.attr.sample_type;

	for_each_sample(s, &event) {
		__u64 ip = type & PERF_SAMPLE_CALLCHAIN ? check_chain(s) : check_stack_dump(s);

		if (type & PERF_SAMPLE_CALLCHAIN && type & PERF_SAMPLE_STACK_USER)
			CHECK(check_stack_dump(s) == ip, "the chain starts at %#llx", ip);
		in_workload += is_within(ip, call_tree, trap_restorer_end);
		without_stack += !ip;
	}

	CHECK(in_workload >= 100 && in_workload >= event.nr * 8 / 10, "%zu of %zu samples",
	      in_workload, event.nr);
	/* The user registers are unknown in parts of the signal, IST and PTI code only. */
	CHECK(!without_stack || raise_signals || has_page_table_isolation(),
	      "%zu of %zu samples have no stack", without_stack, event.nr);
}

static __always_inline void request_shadow_stack(long request)
{
	long ret = SYS_arch_prctl;

	asm volatile("syscall" : "+a" (ret) : "D" (request), "S" (ARCH_SHSTK_SHSTK)
		     : "rcx", "r11", "memory");
	CHECK(!ret, "arch_prctl: %ld", ret);
}

/* The C library's sigaction() would supply its own restorer. */
static void install_trap_handler(void)
{
	const __u64 action[] = { (__u64)trap_handler, KERNEL_SA_RESTORER, (__u64)trap_restorer, 0 };

	CHECK(!syscall(SYS_rt_sigaction, SIGTRAP, action, NULL, sizeof(__u64)), "%m");
}

static void sample_call_tree(__u64 fields, long syscall_nr, bool raise_signals, size_t sample_count)
{
	bool chains = fields & PERF_SAMPLE_CALLCHAIN;

	event.attr.sample_type = PERF_SAMPLE_IP | fields;
	event_open(&event);
	install_trap_handler();
	if (chains) {
		need_shadow_stacks();
		knob_set("/proc/sys/kernel/perf_event_shadow_stack", 1);
		request_shadow_stack(ARCH_SHSTK_ENABLE);
	}

	for (int i = 0; i < MAX_BATCHES && event_collect(&event) < sample_count; i++) {
		event_ioctl(&event, PERF_EVENT_IOC_ENABLE, 0);
		call_tree(event.fd, &read_buffer, sizeof(read_buffer), syscall_nr, raise_signals,
			  BATCH_ROUNDS);
		event_ioctl(&event, PERF_EVENT_IOC_DISABLE, 0);
	}

	if (chains)
		request_shadow_stack(ARCH_SHSTK_DISABLE);
	check_samples(raise_signals);
}

FIXTURE(late) {};

FIXTURE_VARIANT(late) {
	int precise_ip;
	bool exclude_kernel;
	__u64 period;
};

/* The period is shorter than an interrupt's delay, so several records share one. */
FIXTURE_VARIANT_ADD(late, precise_user) { 2, true, 131 };
FIXTURE_VARIANT_ADD(late, precise) { 2, false, 1009 };
FIXTURE_VARIANT_ADD(late, imprecise) { 0, false, 1009 };

FIXTURE_SETUP(late)
{
	setup(_metadata);
	need_groups(HAS_GPR);
	event = modest_event(INSTRUCTIONS, variant->period);
	event.attr.precise_ip = variant->precise_ip;
	event.attr.exclude_kernel = variant->exclude_kernel;
	event.attr.exclude_callchain_kernel = 1;
	event.attr.sample_regs_user = REG(IP) | REG(SP) | REG(DI) | REG(SI) | PATTERN_REGS;
	event.attr.sample_regs_intr = REG(IP);
	event.attr.sample_stack_user = MAX_DEPTH * sizeof(__u64);
	event.pages = 64;
}

FIXTURE_TEARDOWN_PARENT(late)
{
	machine_restore();
}

static __u64 get_supported_fields(void)
{
	return STACK_FIELDS | (has_shadow_stacks() ? PERF_SAMPLE_CALLCHAIN : 0);
}

TEST_F(late, chain_is_one_that_the_task_had)
{
	sample_call_tree(PERF_SAMPLE_CALLCHAIN, SYS_getppid, false, 1000);
}

TEST_F(late, stack_dump_matches_the_user_registers)
{
	sample_call_tree(STACK_FIELDS, SYS_getppid, false, 1000);
}

/* read() can drain a record before its interrupt arrives. */
TEST_F(late, stacks_match_when_a_read_drains)
{
	sample_call_tree(get_supported_fields(), SYS_read, false, 1000);
}

TEST_F(late, stacks_match_across_exceptions_and_signals)
{
	sample_call_tree(get_supported_fields(), SYS_getppid, true, rounds(4000));
}

TEST_HARNESS_MAIN
