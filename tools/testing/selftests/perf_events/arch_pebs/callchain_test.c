// SPDX-License-Identifier: GPL-2.0
/*
 * User call chains from the shadow stack.
 *
 * Each function notes its own return address as it is entered, so the true
 * chain is known. The innermost one, spin(), is sampled.
 */
#include <linux/bpf.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <sys/mman.h>

#include "harness.h"

#define SYSCTL		"/proc/sys/kernel/perf_event_shadow_stack"
#define UPROBE_TYPE	"/sys/bus/event_source/devices/uprobe/type"
#define MAX_STACK	127
#define PAGE		4096
#define PAGE_SLOTS	(PAGE / 8)
#define ROUNDS		20000000
#define MIN_SAMPLES	10
/* No less than the size of spin() */
#define SPIN_SIZE	512

/* A frame of the C library, whose address is not known */
#define ANY_FRAME	1

#define __traced	__attribute__((noipa))
#define PUSH(addr)	(frames[depth++] = (__u64)(addr))
#define ENTER()		PUSH(__builtin_return_address(0))
/* This also keeps the last call from becoming a jump. */
#define LEAVE()		(depth--)

enum source { TIMER, COUNTER, PRECISE };

/* The true chain, outermost first. A sample should reach frames[outermost]. */
static __u64 frames[2 * PAGE_SLOTS];
static int depth, outermost;

static struct event event;
/* spin() makes system calls, and sleeps in some. */
static bool sleeping;
/* Anything may follow frames[outermost]. */
static bool open_ended;
static bool expect_broken;
static int bpf_program = -1, bpf_map;

/* No call, so nothing on the shadow stack */
static __always_inline long bare_syscall(long nr, long a, long b)
{
	asm volatile("syscall" : "+a" (nr) : "D" (a), "S" (b), "d" (0) : "rcx", "r11", "memory");
	return nr;
}

static __always_inline __u64 read_ssp(void)
{
	__u64 ssp = 0;

	asm volatile("rdsspq %0" : "+r" (ssp));
	return ssp;
}

/* Asking for its address gives the calling function a frame pointer. */
static __always_inline void keep_frame_pointer(void)
{
	asm volatile("" : : "r" (__builtin_frame_address(0)));
}

static __traced void spin(void)
{
	static const struct timespec nap = { .tv_nsec = 20000 };
	/* Run for a number of samples, however fast the CPU is. */
	const __u64 enough = (sleeping ? 8 : 1) * MIN_SAMPLES * (depth + 8) * sizeof(__u64);

	ENTER();
	keep_frame_pointer();
	bare_syscall(SYS_ioctl, event.fd, PERF_EVENT_IOC_ENABLE);
	for (int i = 0; i < ROUNDS && event.page->data_head < enough; i++) {
		asm volatile("" : : : "memory");
		/* The naps are irregular, so that a timer cannot lock on to them. */
		if (sleeping)
			bare_syscall(i % 7 % 3 ? SYS_getppid : SYS_nanosleep, (long)&nap, 0);
	}
	bare_syscall(SYS_ioctl, event.fd, PERF_EVENT_IOC_DISABLE);
}

/* @chain starts with the sampled address. */
static bool is_true_chain(const __u64 *chain, size_t nr, size_t room)
{
	size_t want = 1 + depth - outermost;

	if (want > room)
		want = room;
	if (open_ended ? nr < want : nr != want)
		return false;

	for (size_t i = 1; i < want; i++)
		if (chain[i] != frames[depth - i] && frames[depth - i] != ANY_FRAME)
			return false;
	return true;
}

static void check_chain(const __u64 *chain, size_t nr, size_t room)
{
	if (is_true_chain(chain, nr, room) != expect_broken)
		return;

	for (size_t i = 1; i < nr && i <= depth; i++)
		ksft_print_msg("%zu: %#llx, truly %#llx\n", i, chain[i], frames[depth - i]);
	fail("a chain of %zu entries at depth %d is %s", nr, depth - outermost,
	     expect_broken ? "right" : "wrong");
}

static void check_samples(void)
{
	size_t in_kernel = 0, checked = 0;

	CHECK(event_collect(&event) >= MIN_SAMPLES, "%zu samples", event.nr);
	for_each_sample(s, &event) {
		size_t user = 0, kernel;

		while (user < s->nr_callchain && s->callchain[user++] != PERF_CONTEXT_USER)
			;
		/* With PTI, the entry code has instructions without user registers. */
		if (user == s->nr_callchain)
			continue;

		checked++;
		kernel = user > 1 ? user - 2 : 0;
		in_kernel += !!kernel;

		CHECK(s->callchain[user] - (__u64)spin < SPIN_SIZE, "starts at %#llx",
		      s->callchain[user]);
		check_chain(s->callchain + user, s->nr_callchain - user,
			    event.attr.sample_max_stack - kernel);
	}
	CHECK(checked >= event.nr * 9 / 10, "%zu of %zu have a user chain", checked, event.nr);
	CHECK(sleeping ? in_kernel >= MIN_SAMPLES : !in_kernel, "%zu in the kernel", in_kernel);
}

static int bpf(int command, union bpf_attr attr)
{
	return syscall(SYS_bpf, command, &attr, sizeof(attr));
}

static void check_bpf_map(void)
{
	__u64 chain[MAX_STACK] = {};
	__u32 key = 0, nr = 0, mark;
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = bpf_map;
	attr.key = (__u64)&key;
	attr.value = (__u64)chain;
	CHECK(!bpf(BPF_MAP_LOOKUP_ELEM, attr), "%m");

	while (nr < MAX_STACK && chain[nr])
		nr++;

	/* A precise event's chain comes from perf, with its context mark. */
	mark = chain[0] == PERF_CONTEXT_USER;
	check_chain(chain + mark, nr - mark, MAX_STACK);
}

static __traced void profile(void)
{
	ENTER();
	keep_frame_pointer();
	event_open(&event);
	if (bpf_program >= 0)
		event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, bpf_program);

	spin();
	if (bpf_program >= 0)
		check_bpf_map();
	else
		check_samples();
	LEAVE();

	event_close(&event);
	LEAVE();
}

static void recurse(int levels, void (*leaf)(void));

static __traced void detour(int levels, void (*leaf)(void))
{
	ENTER();
	recurse(levels, leaf);
	LEAVE();
}

/* Calls @leaf under @levels frames, which return to a mix of addresses. */
static __traced void recurse(int levels, void (*leaf)(void))
{
	ENTER();
	if (levels == 1)
		leaf();
	else if (levels % 5 == 0)
		detour(levels - 2, leaf);
	else
		recurse(levels - 1, leaf);
	LEAVE();
}

/* The caller's own frame is not on the new shadow stack, so it cannot return. */
#define WITH_SHADOW_STACK(call) do {							\
	CHECK(!bare_syscall(SYS_arch_prctl, ARCH_SHSTK_ENABLE, ARCH_SHSTK_SHSTK), "");	\
	call;										\
	_exit(KSFT_PASS);								\
} while (0)

FIXTURE(chain) {};

FIXTURE_VARIANT(chain) {
	enum source source;
};

FIXTURE_VARIANT_ADD(chain, timer) {
	.source = TIMER,
};

FIXTURE_VARIANT_ADD(chain, counter) {
	.source = COUNTER,
};

FIXTURE_VARIANT_ADD(chain, precise) {
	.source = PRECISE,
};

FIXTURE_SETUP(chain)
{
	machine_setup(_metadata->results->reason, sizeof(_metadata->results->reason));
	need_shadow_stacks();
	knob_set(SYSCTL, 1);

	if (variant->source == TIMER) {
		event = software_event(PERF_COUNT_SW_CPU_CLOCK);
		event.attr.sample_period = 100000;
	} else {
		if (variant->source == PRECISE)
			need_pebs();
		else if (!machine.type)
			skip("no hardware counters");
		event = counting_event(INSTRUCTIONS);
		event.attr.sample_period = 10007;
		event.attr.precise_ip = variant->source == PRECISE ? 2 : 0;
	}
	event.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	event.attr.sample_max_stack = MAX_STACK;
	event.pages = 64;
}

FIXTURE_TEARDOWN_PARENT(chain)
{
	machine_restore();
}

TEST_F(chain, ends_at_the_top_of_the_stack)
{
	WITH_SHADOW_STACK(profile(); recurse(6, profile); recurse(32, profile));
}

TEST_F(chain, is_broken_with_the_sysctl_off)
{
	knob_set(SYSCTL, 0);
	expect_broken = true;
	WITH_SHADOW_STACK(recurse(32, profile));
}

static __traced void framed(int levels)
{
	ENTER();
	keep_frame_pointer();
	if (levels)
		framed(levels - 1);
	else
		profile();
	LEAVE();
}

TEST_F(chain, follows_frame_pointers_without_a_shadow_stack)
{
	open_ended = true;
	framed(20);
}

TEST_F(chain, stops_at_the_depth_limit)
{
	WITH_SHADOW_STACK(recurse(200, profile));
}

TEST_F(chain, stops_at_the_limit_of_the_event)
{
	event.attr.sample_max_stack = 9;
	WITH_SHADOW_STACK(recurse(32, profile));
}

TEST_F(chain, crosses_pages)
{
	WITH_SHADOW_STACK(recurse(PAGE_SLOTS + 20, profile));
}

/* After a sleep, the task's SSP is in memory until it returns to user mode. */
TEST_F(chain, continues_a_kernel_chain)
{
	sleeping = true;
	event.attr.exclude_kernel = 0;
	if (variant->source != TIMER)
		event.attr.sample_period = 1009;
	WITH_SHADOW_STACK(recurse(32, profile));
}

static __traced void send_signal(void)
{
	ENTER();
	bare_syscall(SYS_kill, getpid(), SIGUSR1);
	LEAVE();
}

static __traced void handler(int signal)
{
	static int nesting;

	ENTER();
	recurse(7, ++nesting < 3 ? send_signal : profile);
	nesting--;
	LEAVE();
}

static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_NODEFER };

	CHECK(!sigaction(SIGUSR1, &action, NULL), "%m");
}

TEST_F(chain, passes_through_signal_handlers)
{
	catch_signals();
	WITH_SHADOW_STACK(recurse(9, send_signal); recurse(3, profile));
}

TEST_F(chain, does_not_count_signal_tokens_against_the_limit)
{
	catch_signals();
	event.attr.sample_max_stack = 24;
	WITH_SHADOW_STACK(recurse(9, send_signal));
}

static __traced void *thread_main(void *unused)
{
	depth = 0;
	PUSH(ANY_FRAME);
	ENTER();
	recurse(12, profile);
	return NULL;
}

static __traced void start_thread(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, thread_main, NULL), "");
	pthread_join(thread, NULL);
}

TEST_F(chain, of_a_thread_is_its_own)
{
	WITH_SHADOW_STACK(recurse(9, start_thread));
}

static __traced int vfork_main(void *unused)
{
	PUSH(ANY_FRAME);
	ENTER();
	recurse(12, profile);
	return 0;
}

/* The child uses its parent's shadow stack, and the kernel forgets its bounds. */
static __traced void start_vfork(void)
{
	static max_align_t stack[4096];

	ENTER();
	reap(clone(vfork_main, stack + ARRAY_SIZE(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, NULL));
	LEAVE();
}

TEST_F(chain, continues_into_the_parent_after_vfork)
{
	WITH_SHADOW_STACK(recurse(9, start_vfork));
}

static void *jump_buffer[5];
static __u64 jump_ssp;

/* What longjmp() does in a C library that supports shadow stacks */
static __traced void jump_back(void)
{
	asm volatile("incsspq %0" : : "r" ((jump_ssp - read_ssp()) / 8));
	__builtin_longjmp(jump_buffer, 1);
}

static __traced void jump_and_profile(void)
{
	static int jump_depth;

	ENTER();
	jump_depth = depth;
	jump_ssp = read_ssp();
	if (!__builtin_setjmp(jump_buffer))
		recurse(30, jump_back);
	depth = jump_depth;
	profile();
	LEAVE();
}

TEST_F(chain, forgets_the_frames_that_longjmp_left)
{
	WITH_SHADOW_STACK(recurse(9, jump_and_profile));
}

/* What swapcontext() does to the shadow stack. Returns the way back. */
static __always_inline __u64 switch_shadow_stack(__u64 token)
{
	__u64 back = read_ssp() - 8;

	asm volatile("rstorssp (%0); saveprevssp" : : "r" (token) : "memory", "cc");
	return back;
}

/* The page above the new stack is ordinary memory, full of likely addresses. */
static __traced void profile_in_context(size_t size)
{
	size_t mapped = (size + PAGE - 1) & -PAGE;
	__u64 *area, back;

	ENTER();
	area = mmap(NULL, mapped + 2 * PAGE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(area != MAP_FAILED && !munmap(area, mapped + PAGE), "%m");
	area += PAGE_SLOTS;
	for (int i = 0; i < PAGE_SLOTS; i++)
		area[mapped / 8 + i] = frames[0];
	CHECK(syscall(__NR_map_shadow_stack, area, size, 1) == (long)area, "%m");

	back = switch_shadow_stack((__u64)area + size - 8);
	outermost = depth;
	recurse(40, profile);
	outermost = 0;
	switch_shadow_stack(back);

	profile();
	LEAVE();
}

TEST_F(chain, of_a_context_ends_with_its_mapping)
{
	WITH_SHADOW_STACK(profile_in_context(2 * PAGE));
}

TEST_F(chain, of_a_context_ends_inside_a_page)
{
	WITH_SHADOW_STACK(profile_in_context(PAGE + 160));
}

static long page_remover;

static __traced void remove_top_page(void)
{
	__u64 top_page = (read_ssp() & -PAGE) + PAGE;

	ENTER();
	CHECK(!syscall(page_remover, top_page, PAGE, MADV_DONTNEED), "%m");
	outermost = PAGE_SLOTS;
	profile();
	_exit(KSFT_PASS);
}

TEST_F(chain, stops_at_an_absent_page)
{
	page_remover = SYS_madvise;
	WITH_SHADOW_STACK(recurse(PAGE_SLOTS + 20, remove_top_page));
}

TEST_F(chain, stops_at_an_unmapped_page)
{
	page_remover = SYS_munmap;
	WITH_SHADOW_STACK(recurse(PAGE_SLOTS + 20, remove_top_page));
}

extern const char __executable_start[], probed_return[];

/* Once probed, the function cannot know its own return address. */
static __traced void probed(void)
{
	PUSH(probed_return);
	recurse(4, profile);
	LEAVE();
}

void call_probed(void);
asm(".pushsection .text\n"
	"call_probed:	sub $8, %rsp\n"
	"			call probed\n"
	"probed_return:	add $8, %rsp\n"
	"			ret\n"
	".popsection");

static __traced void enter_probed(void)
{
	ENTER();
	PUSH(ANY_FRAME);
	call_probed();
	depth -= 2;
}

TEST_F(chain, has_no_uretprobe_trampoline)
{
	struct event probe = software_event(1);
	FILE *file = fopen(UPROBE_TYPE, "r");

	if (!file)
		skip("the kernel has no uprobe events");
	CHECK(fscanf(file, "%u", &probe.attr.type) == 1, "");
	probe.attr.disabled = 0;
	probe.attr.uprobe_path = (__u64)"/proc/self/exe";
	probe.attr.probe_offset = (const char *)probed - __executable_start;
	event_open(&probe);

	WITH_SHADOW_STACK(recurse(9, enter_probed); CHECK(event_count(&probe) == 1, ""));
}

/* A program that keeps the latest user chain in a map */
static void load_bpf_program(void)
{
	struct bpf_insn insns[] = {
		/* The second argument is the address of the map's only value. */
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_2, BPF_PSEUDO_MAP_VALUE, .imm = 0 }, {},
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, .imm = MAX_STACK * 8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_4, .imm = BPF_F_USER_STACK },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_stack },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_0, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(__u32);
	attr.value_size = MAX_STACK * 8;
	attr.max_entries = 1;
	bpf_map = bpf(BPF_MAP_CREATE, attr);
	if (bpf_map < 0 && access("/proc/sys/kernel/unprivileged_bpf_disabled", F_OK))
		skip("the kernel has no BPF");
	CHECK(bpf_map >= 0, "%m");
	insns[0].imm = bpf_map;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insn_cnt = ARRAY_SIZE(insns);
	attr.insns = (__u64)insns;
	attr.license = (__u64)"GPL";
	bpf_program = bpf(BPF_PROG_LOAD, attr);
	CHECK(bpf_program >= 0, "%m");
}

TEST_F(chain, reaches_bpf_get_stack)
{
	load_bpf_program();
	/* BPF unwinds by itself, except for a precise event. */
	if (variant->source != PRECISE)
		event.attr.sample_type = PERF_SAMPLE_IP;
	WITH_SHADOW_STACK(recurse(32, profile));
}

TEST_HARNESS_MAIN
