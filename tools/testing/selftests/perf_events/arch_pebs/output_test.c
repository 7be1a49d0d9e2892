// SPDX-License-Identifier: GPL-2.0
/*
 * Batched samples are, byte for byte, those that an interrupt for each record
 * gives, whatever the fields and the state of the ring buffer.
 */
#include <fcntl.h>
#include <poll.h>

#include "harness.h"

#define BURSTS	4

enum ring { WRAPPING, FULL, PAUSED, OVERWRITE, BACKWARD, INHERITED, REDIRECTED };

/**
 * struct trial - one random experiment
 * @ring:	the state that the ring buffer gets into
 * @attr:	the event
 * @pages:	the size of the ring buffer
 * @burst:	how many periods pass between two looks at it
 */
struct trial {
	enum ring ring;
	struct perf_event_attr attr;
	size_t pages;
	int burst[BURSTS];
};

struct outcome {
	struct event e;
	__u64 heads[BURSTS], wakeups, total;
};

static __u64 some_of(__u64 mask)
{
	return ((__u64)random() << 32 | random()) & mask;
}

static struct trial random_trial(enum ring ring)
{
	struct trial t = { ring, precise_event(CONDITIONALS, PERIOD).attr };
	struct perf_event_attr *attr = &t.attr;

	attr->sample_type = PERF_SAMPLE_IP ^
		some_of(BASIC_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER |
			PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_DATA_SRC |
			PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);
	attr->sample_type |= (__u64[]) { 0, PERF_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT }
			     [random() % 3];
	attr->sample_regs_intr = some_of(GENERAL_REGS) | REG(AX);
	attr->sample_regs_user = some_of(GENERAL_REGS) | REG(CX);
	attr->sample_id_all = random() & 1;

	if (ring != INHERITED && random() % 3 == 0) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format = some_of(PERF_FORMAT_GROUP);
	}
	if (random() % 4 == 0) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER |
			some_of(PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_TYPE_SAVE);
	}
	if (random() % 4 == 0) {
		attr->sample_simd_regs_enabled = 1;
		attr->sample_simd_vec_reg_qwords = 2;
		attr->sample_simd_vec_reg_intr = 0xffff;
		attr->sample_simd_vec_reg_user = random() & 1 ? 0xffff : 0;
	}

	attr->write_backward = ring == BACKWARD;
	attr->inherit = ring == INHERITED;
	attr->watermark = 1;
	attr->wakeup_watermark = 512 + random() % 4096;
	t.pages = ring == FULL || ring == OVERWRITE || ring == BACKWARD ? 1 : 1 << random() % 4;
	for (int i = 0; i < BURSTS; i++)
		t.burst[i] = 1 + random() % (ring == FULL ? 90 : 40);
	return t;
}

static void burst(const struct trial *t, struct event *e, struct event *second, int i)
{
	bool paused = t->ring == PAUSED && i == 1;

	if (t->ring == INHERITED) {
		pid_t child = spawn();

		if (child)
			return reap(child);
		/* Let the parent fall asleep, or it would be counted too. */
		usleep(5000);
	}

	RUN(VECTORS(xmm, 1), IOCTL(e, PAUSE_OUTPUT, paused), ENABLE(e), ENABLE(second),
	    SPIN(t->burst[i] * PERIOD), DISABLE(second), DISABLE(e));
	if (t->ring == INHERITED)
		_exit(0);
}

/* The newest records of a ring that is never consumed; all are of one size. */
static void peek_newest(struct event *e, __u64 written)
{
	__s64 head = e->page->data_head;
	__u64 size = llabs(head) / written, fit = e->page->data_size / size;
	__u64 bytes = (fit < written ? fit : written) * size;

	CHECK(size * written == llabs(head), "%llu samples in %lld bytes", written, head);
	if (e->attr.write_backward)
		event_peek(e, head, head + bytes);
	else
		event_peek(e, head - bytes, head);
}

static void run_trial(const struct trial *t, bool single, struct outcome *out)
{
	struct event *e = &out->e, second;

	*out = (struct outcome) { .e = modest_event(0, 0) };
	e->attr = t->attr;
	e->pages = t->pages;
	e->overwrite = t->ring == OVERWRITE || t->ring == BACKWARD;
	e->cpu = t->ring == INHERITED ? machine.cpu : -1;
	second = *e;
	second.pages = 0;
	second.attr.sample_period = PERIOD + PERIOD / 2 + 1;
	event_open(e);

	/* A signal's owner must hear of each overflow, even if there is none. */
	if (single)
		CHECK(!fcntl(e->fd, F_SETFL, O_ASYNC), "%m");
	CHECK(!strcmp(event_batching(e), "yes") == !single, "batching: %s", event_batching(e));

	if (t->ring == REDIRECTED) {
		event_open(&second);
		event_ioctl(&second, PERF_EVENT_IOC_SET_OUTPUT, e->fd);
	}

	progress = 0;
	for (int i = 0; i < BURSTS; i++) {
		struct pollfd wakeup = { .fd = e->fd, .events = POLLIN };

		burst(t, e, &second, i);
		out->total += t->burst[i];
		out->heads[i] = e->page->data_head;
		out->wakeups |= (__u64)poll(&wakeup, 1, 0) << i;
		if (!e->overwrite && (t->ring != FULL || i % 2))
			event_collect(e);
	}

	if (e->overwrite)
		peek_newest(e, out->total);
	if (t->ring == REDIRECTED)
		event_close(&second);
}

/* Whether @a and @b, word @i of @sa and @sb, hold something that differs from run to run */
static bool may_differ(const struct sample *sa, const struct sample *sb, int i, __u64 a, __u64 b)
{
	const __u64 *word = (const __u64 *)sa->header + i, *branches = (__u64 *)sa->branches;
	const __u64 prediction_and_cycles = 0xffff3;

	if (branches && word >= branches && word < branches + 3 * sa->nr_branches)
		return (word - branches) % 3 == 2 && !((a ^ b) & ~prediction_and_cycles);

	return (a == sa->time && b == sb->time) || (a == sa->id && b == sb->id) ||
	       (a == sa->stream_id && b == sb->stream_id) ||
	       (a == sa->weight.full && b == sb->weight.full) ||
	       (a == sa->tid * 0x100000001ULL && b == sb->tid * 0x100000001ULL);
}

static void compare(const struct trial *t, struct outcome *batched, struct outcome *single)
{
	struct event *a = &batched->e, *b = &single->e;

	for (int i = 0; i < BURSTS; i++)
		CHECK(batched->heads[i] == single->heads[i],
		      "fields %#llx, burst %d: heads %llu and %llu",
		      t->attr.sample_type, i, batched->heads[i], single->heads[i]);
	CHECK(a->nr == b->nr && a->lost == b->lost && !a->dropped && a->nr,
	      "%zu and %zu samples, %llu and %llu lost", a->nr, b->nr, a->lost, b->lost);
	CHECK(batched->wakeups == single->wakeups, "wake-ups in bursts %#llx and %#llx",
	      batched->wakeups, single->wakeups);

	for (size_t n = 0; n < a->nr; n++) {
		const struct sample *sa = &a->samples[n], *sb = &b->samples[n];
		const __u64 *wa = (__u64 *)sa->header, *wb = (__u64 *)sb->header;

		for (int i = 0; i < sa->header->size / 8; i++)
			CHECK(wa[i] == wb[i] || may_differ(sa, sb, i, wa[i], wb[i]),
			      "fields %#llx, sample %zu, word %d: %#llx and %#llx",
			      t->attr.sample_type, n, i, wa[i], wb[i]);
	}
}

/* Two runs agree only if none of their @event_count events skids. */
static void need_exact_events(int event_count)
{
	struct event first = precise_event(CONDITIONALS, PERIOD), second = first;

	if (event_skid(&first))
		skip("no precise distribution");

	second.leader = &first;
	event_open(&first);
	if (event_count > 1 && event_probe(&second))
		skip("only one counter has precise distribution");
	event_close(&first);
}

static void compare_modes(enum ring ring)
{
	need_groups(HAS_GPR | HAS_AUX | HAS_XMM | HAS_LBR | HAS_COUNTERS);
	need_exact_events(ring == REDIRECTED ? 2 : 1);

	for (int seed = 0; seed < rounds(6); seed++) {
		struct outcome out[2];
		struct trial t;

		srandom(ring * 1000000 + seed);
		t = random_trial(ring);
		/* Preemption empties the LBRs and can lengthen a period. */
		for (int single = 0; single < 2; single++) {
			for (int try = 1; ; try++) {
				long preemption_count = get_preemption_count();

				run_trial(&t, single, &out[single]);
				if (get_preemption_count() == preemption_count)
					break;
				if (try == 10)
					skip("preempted in every attempt");
				event_close(&out[single].e);
			}
		}
		compare(&t, &out[0], &out[1]);
		event_close(&out[0].e);
		event_close(&out[1].e);
	}
}

TEST_F(pebs, wrapping)
{
	compare_modes(WRAPPING);
}

TEST_F(pebs, full)
{
	compare_modes(FULL);
}

TEST_F(pebs, paused)
{
	compare_modes(PAUSED);
}

TEST_F(pebs, overwrite)
{
	compare_modes(OVERWRITE);
}

TEST_F(pebs, backward)
{
	compare_modes(BACKWARD);
}

TEST_F(pebs, inherited)
{
	compare_modes(INHERITED);
}

TEST_F(pebs, redirected)
{
	compare_modes(REDIRECTED);
}

/* Both ways of reporting a full ring buffer make up the number. */
TEST_F(mode, every_loss_is_counted)
{
	struct event e = precise_event(CONDITIONALS, PERIOD);
	__u64 words[2];

	e.pages = 1;
	e.attr.read_format = PERF_FORMAT_LOST;
	event_open(&e);
	RUN(START, SPIN(95 * PERIOD), STOP);
	ASSERT_EQ(4095 / 56, event_collect(&e));
	RUN(START, SPIN(5 * PERIOD + PERIOD / 2), READ(&e, words), STOP);

	ASSERT_EQ(4095 / 56 + 5, event_collect(&e));
	ASSERT_EQ(words[0] / PERIOD, e.nr + e.lost);
	ASSERT_EQ(e.lost, words[1]);
}

TEST_HARNESS_MAIN
