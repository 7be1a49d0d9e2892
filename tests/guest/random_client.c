// SPDX-License-Identifier: GPL-2.0
/*
 * random_client SEED OPERATIONS
 *
 * Several tasks open, group, enable, read, re-period and close precise events
 * at random, and fork, sleep and migrate, while the last CPU goes off and on
 * line. Each knows what its events must count and where their samples must
 * fall. In the end the samples must add up to the records that the model wrote.
 */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "model.h"

#define WORKERS		3
#define SLOTS_MAX	6
/* Operations in the life of one task, beside those that open its events */
#define LIFE		120
#define MIN_PERIOD	150

/* The child exits at once, and the parent waits for it. */
asm(".pushsection .text\n"
    "step_fork:\n"
    "	mov $57, %eax\n"
    "	syscall\n"
    "	test %eax, %eax\n"
    "	mov $61, %eax\n"
    "	mov $60, %ecx\n"
    "	cmovz %ecx, %eax\n"
    "	.irp reg, edi, esi, edx, r10d\n"
    "	xor %\\reg, %\\reg\n"
    "	.endr\n"
    "	syscall\n"
    "	add $48, %r15\n"
    "	jmp *(%r15)\n"
    ".popsection");

extern const char step_fork[];

/* A stretch of the workload that an event counted */
struct stretch {
	__u64 start, end;
	__u64 count;		/* of the event, at the start */
	__u64 period_start;	/* the count at the latest change of period */
};

struct slot {
	struct event e;
	/* A mapped event outlives close(), so a twin that never runs has the ring. */
	struct event ring;
	struct slot *leader;
	bool open, enabled;
	__u64 count, period, period_start;
	struct stretch stretches[LIFE];
	int nr_stretches;
};

struct reading {
	__u64 words[SLOTS_MAX + 1], expected;
	const struct slot *slot;
	bool group;
};

/* One task's plan, and what it expects */
static struct slot slots[SLOTS_MAX];
static struct step steps[(SLOTS_MAX + 1) * (LIFE + 1) + 2], *next_step = steps;
static struct reading readings[LIFE + SLOTS_MAX], *next_reading = readings;
static __u64 periods[LIFE], *next_period = periods, planned;
static cpu_set_t cpus[4];
static int nr_slots, nr_cpus;

static struct {
	__u64 samples, lost;
	bool done;
} *totals;

static int below(int limit)
{
	return random() % limit;
}

static __u64 random_period(void)
{
	return below(12) ? MIN_PERIOD + below(1000) : BIT(31 + below(3)) + below(1000);
}

static void open_slot(struct slot *slot)
{
	static const __u64 fields[] = {
		PERF_SAMPLE_READ, PERF_SAMPLE_READ, PERF_SAMPLE_ADDR, PERF_SAMPLE_REGS_USER,
		PERF_SAMPLE_BRANCH_STACK, PERF_SAMPLE_CPU, PERF_SAMPLE_IDENTIFIER,
	};
	struct event *e = &slot->e;
	struct slot *leader = &slots[below(slot - slots + 1)];

	*e = modest_event(CONDITIONALS, random_period());
	e->attr.precise_ip = slot == slots ? machine.max_precise : below(6) ? 2 : 0;
	e->attr.wakeup_events = !below(8);
	e->attr.read_format = below(2) ? PERF_FORMAT_GROUP : 0;
	e->attr.sample_regs_user = REG(BX);
	e->attr.branch_sample_type = PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER;
	for (int i = below(3); i; i--)
		e->attr.sample_type |= fields[below(sizeof(fields) / sizeof(*fields))];
	if (!e->attr.precise_ip && below(2))
		e->attr.sample_period = 0;

	slot->ring = *e;
	slot->ring.pages = 64;
	event_open(&slot->ring);

	slot->leader = leader->leader ?: leader != slot ? leader : NULL;
	e->leader = slot->leader ? &slot->leader->e : NULL;
	e->pages = 0;
	event_open(e);
	event_ioctl(e, PERF_EVENT_IOC_SET_OUTPUT, slot->ring.fd);
	slot->period = e->attr.sample_period;
	slot->open = true;
}

static void plan_spin(__u64 spins)
{
	for (struct slot *slot = slots; slot < slots + nr_slots; slot++) {
		if (!slot->enabled || (slot->leader && !slot->leader->enabled))
			continue;
		slot->stretches[slot->nr_stretches++] = (struct stretch) {
			planned, planned + spins, slot->count, slot->period_start
		};
		slot->count += spins;
	}
	planned += spins;
	*next_step++ = SPIN(spins);
}

static void plan_enable(struct slot *slot, bool enable)
{
	slot->enabled = enable;
	*next_step++ = enable ? ENABLE(&slot->e) : DISABLE(&slot->e);
}

static void plan_read(struct slot *slot)
{
	next_reading->slot = slot;
	next_reading->expected = slot->count;
	next_reading->group = slot->e.attr.read_format;
	*next_step++ = READ(&slot->e, next_reading->words);
	next_reading++;
}

static void plan_period(struct slot *slot)
{
	*next_period = slot->period = random_period();
	slot->period_start = slot->count;
	*next_step++ = IOCTL(&slot->e, PERIOD, next_period++);
}

/* When the siblings of a closed leader run again is not defined, so stop them. */
static void plan_close(struct slot *slot)
{
	*next_step++ = CLOSE(&slot->e);
	slot->open = false;
	slot->enabled = false;
	for (struct slot *sibling = slots; sibling < slots + nr_slots; sibling++) {
		if (sibling->open && sibling->leader == slot) {
			sibling->leader = NULL;
			plan_enable(sibling, false);
		}
	}
}

static void plan_operation(void)
{
	static const struct timespec pause = { .tv_nsec = 50000 };
	struct slot *slot = &slots[below(nr_slots)];
	int roll = below(100);

	if (roll < 30 || !slot->open)
		plan_spin(1 + below(below(4) ? 500 : 3000));
	else if (roll < 63)
		plan_enable(slot, roll < 54);
	else if (roll < 76)
		plan_read(slot);
	else if (roll < 83 && slot->period)
		plan_period(slot);
	else if (roll < 86 && next_step > steps + LIFE / 2)
		plan_close(slot);
	else if (roll < 92)
		*next_step++ = YIELD;
	else if (roll < 95)
		*next_step++ = SYSCALL(nanosleep, &pause, 0, 0);
	else if (roll < 99)
		*next_step++ = SYSCALL(sched_setaffinity, 0, sizeof(*cpus), &cpus[below(nr_cpus)]);
	else
		*next_step++ = STEP(fork, 0, 0, 0, 0);
}

/* The events of each skid may go uncounted, so a value may be up to @shortfall too low. */
static bool holds(const __u64 *values, __u64 nr, __u64 value, __u64 shortfall)
{
	while (nr--)
		if (value - values[nr] <= shortfall)
			return true;
	return false;
}

static __u64 get_slot_skid(const struct slot *slot)
{
	return slot->e.attr.precise_ip ? event_skid(&slot->e) : 0;
}

static void check_samples(struct slot *slot)
{
	struct stretch *in = slot->stretches, *end = in + slot->nr_stretches;
	/* A counter that restarts close to its overflow is set back a little. */
	__u64 last = 0, slack = slot->e.attr.precise_ip == 3 ? 128 : 2;
	__u64 skid = get_slot_skid(slot);

	for_each_sample(s, &slot->ring) {
		__u64 at = INTR(s, AX), count;

		while (in < end && in->end < at)
			in++;
		CHECK(in < end && in->start < at, "slot %td has a sample at %llu", slot - slots, at);

		count = in->count + at - in->start;
		last = last > in->period_start ? last : in->period_start;
		CHECK(count >= last + s->period && (count <= last + s->period + skid || slot->ring.dropped),
		      "slot %td, fields %#llx: sample %td has period %llu, from %llu to %llu",
		      slot - slots, slot->e.attr.sample_type, s - slot->ring.samples, s->period,
		      last, count);
		CHECK(s->ip == (__u64)spin_branch && s->pid == getpid(), "%#llx in %u", s->ip, s->pid);
		CHECK(!s->nr_values ||
		      holds(s->values, s->nr_values, count, skid * (s - slot->ring.samples + 1)),
		      "slot %td: the sample at %llu has %llu", slot - slots, count, s->values[0]);
		last = count;
	}

	last = last > slot->period_start ? last : slot->period_start;
	slack += skid + slot->ring.dropped * (MIN_PERIOD + 1000);
	CHECK(slot->count - last < slot->period + slack, "slot %td: no sample from %llu to %llu",
	      slot - slots, last, slot->count);
}

static void account(struct event *e)
{
	event_collect(e);
	/* Only a counter that needs a run-up can be stopped too often to make its record. */
	CHECK((!e->dropped || e->attr.precise_ip == 3) && !e->throttles,
	      "%llu dropped, %llu throttles", e->dropped, e->throttles);
	__atomic_add_fetch(&totals->samples, e->nr, __ATOMIC_RELAXED);
	__atomic_add_fetch(&totals->lost, e->lost, __ATOMIC_RELAXED);
	e->lost = 0;
}

static void live(unsigned int seed)
{
	srandom(seed);
	nr_slots = 1 + below(SLOTS_MAX);
	for (int i = 0; i < nr_slots; i++)
		open_slot(&slots[i]);

	for (int i = 0; i < LIFE; i++)
		plan_operation();
	for (int i = 0; i < nr_slots; i++)
		if (slots[i].open)
			plan_read(&slots[i]);
	*next_step++ = STOP;
	*next_step = END;
	progress = 0;
	run_steps(steps);

	for (struct slot *slot = slots; slot < slots + nr_slots; slot++) {
		if (slot->e.attr.precise_ip) {
			account(&slot->ring);
			check_samples(slot);
		}
	}

	for (struct reading *r = readings; r < next_reading; r++)
		CHECK(holds(r->words + r->group, r->group ? r->words[0] : 1, r->expected,
			    get_slot_skid(r->slot) * r->slot->ring.nr),
		      "read %td gave %llu, not %llu", r - readings, r->words[r->group], r->expected);
}

static void work(unsigned int first_seed, int lives)
{
	for (unsigned int seed = first_seed; seed < first_seed + lives; seed++) {
		pid_t pid = spawn();
		int status;

		if (!pid) {
			live(seed);
			_exit(0);
		}
		CHECK(waitpid(pid, &status, 0) == pid && !status, "the task with seed %u", seed);
	}
	_exit(0);
}

static void plug_and_unplug(int cpu)
{
	while (!totals->done) {
		usleep(60000);
		cpu_set_online(cpu, false);
		usleep(5000);
		cpu_set_online(cpu, true);
	}
	_exit(0);
}

int main(int argc, char **argv)
{
	__u64 records = tally("written") + tally("dropped");
	int lives, running = WORKERS, status;
	struct event wide;
	pid_t plugger = 0;
	char reason[1];

	CHECK(argc == 3, "usage: random_client SEED OPERATIONS");
	lives = (atoi(argv[2]) + LIFE * WORKERS - 1) / (LIFE * WORKERS);
	totals = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		CPU_SET(cpu, &cpus[cpu]);
	machine_setup(reason, sizeof(reason));

	/* A CPU-wide event shares the buffer with all that run on its CPU. */
	wide = modest_event(CONDITIONALS, 4001);
	wide.pid = -1;
	wide.cpu = machine.cpu;
	event_open(&wide);
	RUN(START);

	if (nr_cpus > 1 && !(plugger = spawn()))
		plug_and_unplug(nr_cpus - 1);
	for (int i = 0; i < WORKERS; i++)
		if (!spawn())
			work(atoi(argv[1]) * 1000000 + i * lives, lives);

	while (running) {
		usleep(20000);
		account(&wide);
		event_forget(&wide);
		if (waitpid(-1, &status, WNOHANG) > 0) {
			CHECK(!status, "a worker failed");
			running--;
		}
	}
	totals->done = true;
	if (plugger)
		reap(plugger);
	RUN(STOP);
	account(&wide);

	records = tally("written") + tally("dropped") - records;
	printf("%d operations, %llu records, %llu samples, %llu lost\n",
	       lives * LIFE * WORKERS, records, totals->samples, totals->lost);
	CHECK(totals->samples && totals->samples + totals->lost == records, "they do not add up");
	return 0;
}
