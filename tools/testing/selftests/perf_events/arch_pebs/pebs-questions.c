// SPDX-License-Identifier: GPL-2.0
/*
 * Experiments on behaviour that the driver does not rely on, because it is not
 * certain. No answer is wrong. The driver alone programs the hardware: these
 * open events, and read registers while the events run.
 */
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "event.h"
#include "pebs-msr.h"

#define GLOBAL_STATUS		0x38e
#define PEBS_ENABLE		0x3f1
#define PEBS_DATA_CFG		0x3f2
#define PEBS_INDEX		0x3f5

#define WRITE_OFFSET(index)	((index) & 0x7fffff0)
#define THRESHOLD(index)	WRITE_OFFSET((index) >> 32)

#define EDGE			BIT(18)
#define INVERT			BIT(23)
#define CMASK_1			BIT(24)

#define LONG_PERIOD		1000
#define RECORDS			8
#define TRIALS			50
#define REASON_SIZE		128

/* Sizes in a record */
#define BASIC_SIZE		(16 + 48)
#define AUX_SIZE		64
#define GPR_SIZE		160
#define XMM_SIZE		(16 + 256)
#define LBR_SIZE(depth)		(48 + 24 * (depth))

static int need_msr(unsigned int index)
{
	int fd = msr_open(index);

	if (fd < 0)
		skip("needs /dev/cpu/%d/msr", machine.cpu);
	return fd;
}

static struct event basic_event(__u64 config, __u64 period)
{
	struct event e = modest_event(config, period);

	e.attr.sample_type = BASIC_FIELDS;
	e.attr.sample_regs_intr = 0;
	e.pages = 512;
	return e;
}

/*
 * The value of a register once @e, which is open, has made @records records.
 * A drain that comes between can only lower it, so take the highest of a few.
 */
static __u64 msr_after(unsigned int index, struct event *e, int records)
{
	__u64 period = e->attr.sample_period, highest = 0, value = 0;
	int fd = need_msr(index);

	/* Stay half a period away from the overflows, whatever the skid. */
	RUN(START, PLAIN(period / 2), STOP);
	for (int i = 0; i < 3; i++) {
		/* The system calls give an interrupt time to arrive. */
		RUN(START, PLAIN(records * period), SYSCALL(getppid, 0, 0, 0), REPEAT(1, 100),
		    SYSCALL(read, fd, &value, sizeof(value)), STOP);
		highest = value > highest ? value : highest;
		event_collect(e);
	}
	close(fd);
	return highest;
}

static __u64 bytes_written(struct event *e)
{
	__u64 bytes;

	event_open(e);
	bytes = WRITE_OFFSET(msr_after(PEBS_INDEX, e, RECORDS));
	event_close(e);
	CHECK(bytes, "no record waits in the buffer");
	return bytes;
}

static void print_size(const char *name, struct event e, __u32 groups, long size)
{
	if (!(groups & ~machine.groups))
		printf(" %s %+g", name, (double)bytes_written(&e) / RECORDS - BASIC_SIZE - size);
}

/* Padding, null fragments and the headers of further fragments all add bytes. */
static void record_sizes(void)
{
	struct event basic = basic_event(CONDITIONALS, LONG_PERIOD);
	struct event aux = basic, gpr = basic, xmm = basic, lbr = basic;

	aux.attr.sample_type |= PERF_SAMPLE_ADDR;
	gpr.attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	gpr.attr.sample_regs_intr = REG(AX);
	xmm.attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	xmm.attr.sample_regs_intr = REG(AX) | 3ULL << PERF_REG_X86_XMM0;
	lbr.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	lbr.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;

	print_size("basic", basic, 0, 0);
	print_size("memory", aux, HAS_AUX, AUX_SIZE);
	print_size("registers", gpr, HAS_GPR, GPR_SIZE);
	print_size("xmm", xmm, HAS_GPR | HAS_XMM, GPR_SIZE + XMM_SIZE);
	if (pmu_has("caps/branches"))
		print_size("branches", lbr, HAS_LBR, LBR_SIZE(pmu_value("caps/branches")));
}

static void simultaneous_overflows(void)
{
	struct event first = basic_event(CONDITIONALS, LONG_PERIOD), second = first;
	__u64 alone = bytes_written(&first), both;

	event_open(&second);
	both = bytes_written(&first);
	printf(" %s (%llu bytes for two events, %llu for one)",
	       2 * both < 3 * alone ? "one record" : "a record each", both, alone);
}

static void threshold(void)
{
	struct event e = basic_event(CONDITIONALS, PERIOD);
	__u64 size, limit, offset;

	e.attr.precise_ip = machine.max_precise;
	size = bytes_written(&e) / RECORDS;
	event_open(&e);
	limit = THRESHOLD(msr_after(PEBS_INDEX, &e, 1));
	event_close(&e);
	if (limit % size)
		skip("no record of %llu bytes ends at %llu", size, limit);

	/* The driver's timer can drain the buffer on the way to the threshold. */
	for (int i = 0; i < TRIALS; i++) {
		event_open(&e);
		offset = WRITE_OFFSET(msr_after(PEBS_INDEX, &e, limit / size));
		event_close(&e);
		if (!offset || offset == limit)
			break;
	}
	printf(" %s (%llu bytes wait after %llu were written)",
	       offset == limit ? "above it" : offset ? "unclear" : "at it", offset, limit);
}

static void overflow_status(void)
{
	struct event e = basic_event(CONDITIONALS, LONG_PERIOD);

	event_open(&e);
	printf((__u32)msr_after(GLOBAL_STATUS, &e, 1) ? " stays set" : " is cleared");
}

static void legacy_registers(void)
{
	__u64 value;

	close(need_msr(PEBS_ENABLE));
	for (int index = PEBS_ENABLE; index <= PEBS_DATA_CFG; index++) {
		if (msr_read(index, &value))
			printf(" %#x reads %#llx", index, value);
		else
			printf(" %#x faults", index);
	}
}

/* Opens @e, and siblings that take every counter with precise distribution from it. */
static void open_on_ordinary_counter(struct event *e)
{
	struct event sibling = precise_event(e->attr.config, BIT(30));

	if (machine.pdist == machine.counters)
		skip("every counter has precise distribution");

	event_open(e);
	sibling.leader = e;
	sibling.pages = 0;
	sibling.attr.disabled = 0;
	while (machine.pdist && !event_try_open(&sibling))
		;
}

/* @e is open. Setting its period starts a new one, so that skids do not add up. */
static void print_skid(struct event *e)
{
	__s64 least = LONG_PERIOD, most = -LONG_PERIOD;
	__u64 period = LONG_PERIOD;

	for (int i = 0; i < TRIALS; i++) {
		__s64 late;

		progress = 0;
		RUN(START, IOCTL(e, PERIOD, &period), PLAIN(period + period / 2), STOP);
		CHECK(event_collect(e) == 1, "%zu samples in one and a half periods", e->nr);
		late = INTR(e->samples, AX) - period;
		least = late < least ? late : least;
		most = late > most ? late : most;
		event_forget(e);
	}
	printf(" %lld to %lld events", least, most);
}

static void best_skid(void)
{
	struct event e = precise_event(CONDITIONALS, LONG_PERIOD);

	need_groups(HAS_GPR);
	if (!machine.pdist)
		skip("no counter has it");
	event_open(&e);
	print_skid(&e);
}

static void ordinary_skid(void)
{
	struct event e = modest_event(CONDITIONALS, LONG_PERIOD);

	need_groups(HAS_GPR);
	open_on_ordinary_counter(&e);
	print_skid(&e);
}

static void uncounted_events(void)
{
	struct event e = basic_event(CONDITIONALS, LONG_PERIOD);

	open_on_ordinary_counter(&e);
	RUN(START, PLAIN(TRIALS * LONG_PERIOD + LONG_PERIOD / 2), STOP);
	printf(" %lld in %zu records", (__s64)(progress - event_count(&e)), event_collect(&e));
}

static void print_precision(const char *name, __u64 modifiers)
{
	struct event e = precise_event(CONDITIONALS | modifiers, LONG_PERIOD);
	int hits = 0;

	if (event_try_open(&e)) {
		printf(" %s refused", name);
		return;
	}

	RUN(START, SPIN(TRIALS * LONG_PERIOD + LONG_PERIOD / 2), STOP);
	event_collect(&e);
	for_each_sample(s, &e)
		hits += s->ip == (__u64)spin_branch;
	printf(" %s %d/%zu", name, hits, e.nr);
	event_close(&e);
}

static void modifiers(void)
{
	print_precision("plain", 0);
	print_precision("cmask", CMASK_1);
	print_precision("edge", CMASK_1 | EDGE);
	print_precision("inv", CMASK_1 | INVERT);
}

/*
 * The driver takes the address out of such a sample. The period is prime, so
 * each instruction of the loop overflows the counter in turn.
 */
static void kernel_addresses(void)
{
	struct event e = basic_event(INSTRUCTIONS, 131);
	int hidden = 0;

	open_on_ordinary_counter(&e);
	RUN(START, SYSCALL(getppid, 0, 0, 0), REPEAT(1, 2000), STOP);
	event_collect(&e);
	for_each_sample(s, &e)
		hidden += !s->ip;
	printf(" %d of %zu records", hidden, e.nr);
}

static const struct {
	const char *text;
	void (*answer)(void);
} questions[] = {
	{ "bytes in a record beyond its groups", record_sizes },
	{ "two overflows on one instruction make", simultaneous_overflows },
	{ "the threshold interrupts", threshold },
	{ "after a record, the overflow bit", overflow_status },
	{ "the registers of DS-based PEBS", legacy_registers },
	{ "skid with precise distribution", best_skid },
	{ "skid without it", ordinary_skid },
	{ "events lost between overflow and reload", uncounted_events },
	{ "samples at the counted branch, by modifier", modifiers },
	{ "kernel addresses from a user-only event", kernel_addresses },
};

int main(void)
{
	char *reason = mmap(NULL, REASON_SIZE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int result = KSFT_PASS;

	CHECK(reason != MAP_FAILED, "%m");
	setbuf(stdout, NULL);
	machine_setup(reason, REASON_SIZE);
	keep_others_away();

	for (int i = 0; i < ARRAY_SIZE(questions); i++) {
		int status;

		printf("%s:", questions[i].text);
		if (!spawn()) {
			need_pebs();
			questions[i].answer();
			_exit(KSFT_PASS);
		}

		CHECK(wait(&status) > 0, "%m");
		if (WIFEXITED(status) && WEXITSTATUS(status) == KSFT_SKIP) {
			printf(" not tried, %s", reason);
		} else if (status) {
			printf(" FAILED");
			result = KSFT_FAIL;
		}
		putchar('\n');
	}
	return result;
}
