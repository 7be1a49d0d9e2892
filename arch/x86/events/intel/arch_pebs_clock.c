// SPDX-License-Identifier: GPL-2.0
/*
 * Turn the time stamp of a PEBS record into a time on the event's clock.
 *
 * A record is converted long after it was written. The default clock is one
 * linear function of the TSC, but CLOCK_MONOTONIC changes its rate whenever it
 * is slewed, and the timekeeper only knows the present one. So, while an event
 * asks for a clock id, remember the recent past as a series of straight lines.
 */
#include <linux/pvclock_gtod.h>
#include <linux/sched/clock.h>
#include <linux/timekeeper_internal.h>

#include <asm/timer.h>

#include "arch_pebs.h"

/* How far a line may stray from the timekeeper before a new one starts. */
#define MAX_ERROR_NS	100
/* A larger step back is no error of a line: the clock was not running. */
#define MAX_STEP_NS	(10 * NSEC_PER_USEC)
/* Enough for ten new rates in each millisecond that a record can wait. */
#define NR_LINES	256

enum { MONO, RAW, NR_CLOCKS };

struct clock_line {
	u64 tsc;
	u64 ns[NR_CLOCKS];
	u64 floor[NR_CLOCKS];	/* where the line before ended */
	u32 mult[NR_CLOCKS];
	u32 shift;		/* 0 if the clocksource is not the TSC */
};

/*
 * Line n is at n % NR_LINES. The only writer, which the timekeeper serializes,
 * fills line nr_lines and then counts it. Readers can be NMIs that interrupt
 * it, so they never wait: they check that their line was not reused meanwhile.
 */
static struct clock_line lines[NR_LINES];
static unsigned long nr_lines;

static DEFINE_MUTEX(users_lock);
static atomic_t users;

static u64 line_at(const struct clock_line *line, int clock, u64 tsc)
{
	return line->ns[clock] +
	       mul_u64_u32_shr(tsc - line->tsc, line->mult[clock], line->shift);
}

static void line_from_timekeeper(struct clock_line *line, int clock,
				 const struct tk_read_base *tkr)
{
	u64 cycles = line->tsc - tkr->cycle_last;

	line->mult[clock] = tkr->mult;
	line->ns[clock] = tkr->base +
			  mul_u64_u32_add_u64_shr(cycles, tkr->mult, tkr->xtime_nsec, tkr->shift);
}

static bool line_continues(const struct clock_line *old, const struct clock_line *now)
{
	int clock;

	if (old->shift != now->shift)
		return false;

	for (clock = 0; now->shift && clock < NR_CLOCKS; clock++) {
		s64 error = line_at(old, clock, now->tsc) - now->ns[clock];

		/* The timekeeper dithers between two neighbouring rates. */
		if (abs((s32)(old->mult[clock] - now->mult[clock])) > 1 ||
		    abs(error) > MAX_ERROR_NS)
			return false;
	}

	return true;
}

static int timekeeper_updated(struct notifier_block *nb, unsigned long was_set, void *data)
{
	const struct clock_line *old = &lines[(nr_lines - 1) % NR_LINES];
	const struct timekeeper *tk = data;
	struct clock_line now = {};
	int clock;

	now.tsc = rdtsc_ordered();
	if (tk->tkr_mono.clock->id == CSID_X86_TSC ||
	    tk->tkr_mono.clock->id == CSID_X86_TSC_EARLY) {
		now.tsc = max(now.tsc, tk->tkr_mono.cycle_last);
		now.shift = tk->tkr_mono.shift;
		line_from_timekeeper(&now, MONO, &tk->tkr_mono);
		line_from_timekeeper(&now, RAW, &tk->tkr_raw);
	}

	if (nr_lines && line_continues(old, &now))
		return NOTIFY_OK;

	for (clock = 0; clock < NR_CLOCKS; clock++) {
		u64 ns = max(line_at(old, clock, now.tsc), old->floor[clock]);

		if (ns - now.ns[clock] < MAX_STEP_NS)
			now.floor[clock] = ns;
	}

	/* Count a line before reusing the next; pairs with find_line(). */
	smp_wmb();
	lines[nr_lines % NR_LINES] = now;
	/* Fill a line before counting it; pairs with find_line(). */
	smp_store_release(&nr_lines, nr_lines + 1);

	return NOTIFY_OK;
}

static struct notifier_block timekeeper_notifier = {
	.notifier_call = timekeeper_updated,
};

void arch_pebs_clock_get(void)
{
	if (atomic_inc_not_zero(&users))
		return;

	guard(mutex)(&users_lock);
	/* This calls the notifier, so there is always a line. */
	if (!atomic_read(&users))
		pvclock_gtod_register_notifier(&timekeeper_notifier);
	atomic_inc(&users);
}

void arch_pebs_clock_put(void)
{
	if (!atomic_dec_and_mutex_lock(&users, &users_lock))
		return;

	pvclock_gtod_unregister_notifier(&timekeeper_notifier);
	mutex_unlock(&users_lock);
}

/* Copy the line that holds at @tsc, and tell where the next one starts. */
static bool find_line(u64 tsc, struct clock_line *line, u64 *end)
{
	/* Pairs with the release in timekeeper_updated(). */
	unsigned long n = smp_load_acquire(&nr_lines);

	for (*end = U64_MAX; n--; *end = line->tsc) {
		/* A line that is rewritten meanwhile is caught below. */
		*line = data_race(lines[n % NR_LINES]);
		/* Pairs with the smp_wmb() in timekeeper_updated(). */
		smp_rmb();
		if (READ_ONCE(nr_lines) - n >= NR_LINES)
			break;
		if (line->tsc <= tsc)
			return true;
	}

	return false;
}

static __always_inline bool perf_clock_is_tsc(void)
{
	return using_native_sched_clock() && sched_clock_stable();
}

/* What local_clock() was at @tsc, a recent time stamp of this CPU. */
u64 arch_pebs_local_clock(u64 tsc)
{
	u64 ns = native_sched_clock_from_tsc(tsc);

	if (perf_clock_is_tsc())
		return ns + __sched_clock_offset;

	return local_clock() - (native_sched_clock_from_tsc(rdtsc()) - ns);
}

/* Whether the clock of @event runs on the TSC at present. */
bool arch_pebs_has_clock(struct perf_event *event)
{
	struct clock_line line;
	u64 end;

	if (!(event->attr.sample_type & PERF_SAMPLE_TIME))
		return true;
	if (!event->attr.use_clockid)
		return perf_clock_is_tsc();

	return find_line(U64_MAX, &line, &end) && line.shift;
}

static noinline int clockid_timescale(struct perf_event *event, u64 tsc,
				      struct arch_pebs_timescale *scale)
{
	int clock = event->attr.clockid == CLOCK_MONOTONIC_RAW ? RAW : MONO;
	struct clock_line line;
	u64 end;

	if (!find_line(tsc, &line, &end))
		return -ERANGE;
	if (!line.shift)
		return -ENODEV;

	*scale = (struct arch_pebs_timescale) {
		.tsc	= line.tsc,
		.length	= end - line.tsc,
		.ns	= line.ns[clock],
		.mult	= line.mult[clock],
		.shift	= line.shift,
	};

	/* Stand still rather than run backwards where two lines meet. */
	if (line_at(&line, clock, tsc) < line.floor[clock])
		*scale = (struct arch_pebs_timescale) { .tsc = tsc, .ns = line.floor[clock] };

	return 0;
}

/**
 * arch_pebs_timescale - find how to convert time stamps around one
 * @event: the event
 * @tsc: the time stamp
 * @scale: receives the conversion
 *
 * Return: 0; -ENODEV if the clock did not run on the TSC; or -ERANGE if it has
 * changed its rate too often since.
 */
int arch_pebs_timescale(struct perf_event *event, u64 tsc,
			struct arch_pebs_timescale *scale)
{
	struct cyc2ns_data cyc2ns;

	if (arch_pebs_uses_clockid(event))
		return clockid_timescale(event, tsc, scale);
	if ((event->attr.sample_type & PERF_SAMPLE_TIME) && !perf_clock_is_tsc())
		return -ENODEV;

	cyc2ns_read_begin(&cyc2ns);
	scale->tsc = 0;
	scale->length = U64_MAX;
	scale->ns = cyc2ns.cyc2ns_offset + __sched_clock_offset;
	scale->mult = cyc2ns.cyc2ns_mul;
	scale->shift = cyc2ns.cyc2ns_shift;
	cyc2ns_read_end();

	return 0;
}
