// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the batched output of samples.
 *
 * The same random samples go through perf_event_output() into one set of rings
 * and through a batch into another. After each drain the two must not differ in
 * a byte, a lost count or a wakeup.
 */
#include <kunit/test.h>
#include <linux/perf_batch.h>
#include <linux/perf_regs.h>
#include <linux/pid_namespace.h>
#include <linux/prandom.h>
#include <linux/sched/clock.h>
#include <linux/string.h>

#include "internal.h"

#define MAX_EVENTS	3
#define MAX_BRANCHES	32
/* A chain this long makes a sample that no batch can hold. */
#define MAX_CHAIN	(PERF_BATCH_SIZE / sizeof(u64))

#define BASIC_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)
#define ID_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_IDENTIFIER)
#define WORD_FIELDS	(ID_FIELDS | MEMORY_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD |	\
			 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_CGROUP)
#define ALL_FIELDS	(WORD_FIELDS | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |		\
			 PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)

enum output_path { SINGLY, BATCHED, NR_PATHS };

struct scenario {
	const char *name;
	unsigned int nr_events;
	bool slow_reader;	/* often frees only a part of the ring, or nothing */
	bool pauses;
	bool overwrite;
	bool backward;
	bool inherited;		/* the other events are children of the first */
	bool redirected;	/* the other events use the first one's ring */
	bool group;		/* the first event reads the others, which do not sample */
	bool reads_lost;	/* samples hold their event's lost count */
	bool unmapped;		/* the last event has no ring */
};

static const struct scenario scenarios[] = {
	{ "wrapping", 1 },
	{ "full", 1, .slow_reader = true },
	{ "paused", 1, .pauses = true },
	{ "overwrite", 1, .overwrite = true, .pauses = true },
	{ "backward", 1, .backward = true, .slow_reader = true },
	{ "backward overwrite", 1, .backward = true, .overwrite = true, .pauses = true },
	{ "a ring each", 3, .slow_reader = true },
	{ "inherited", 3, .inherited = true, .slow_reader = true },
	{ "redirected", 3, .redirected = true, .slow_reader = true },
	{ "group", 3, .group = true, .slow_reader = true },
	{ "reads its lost count", 1, .reads_lost = true, .slow_reader = true },
	{ "unmapped", 2, .unmapped = true },
};

KUNIT_ARRAY_PARAM_DESC(scenario, scenarios, name);

/* What writing to an event changes. Each path has its own. */
struct output {
	struct perf_buffer *rb;
	u64 lost_samples;
};

/* Samples of one event that the batched path prepares only once, as a PMU does. */
struct series {
	struct perf_sample_data data;
	struct perf_sample_image image;
	u64 dyn_size;		/* without the branch stack */
	bool started;
};

struct fixture {
	struct rnd_state rnd;
	unsigned int nr_events;
	struct perf_event_context ctx;
	struct perf_event events[MAX_EVENTS];
	struct output outputs[MAX_EVENTS][NR_PATHS];
	struct series series[MAX_EVENTS];
	struct perf_batch batch;

	/* What a PMU would supply. */
	struct pt_regs regs;
	u16 misc;
	struct perf_ext_regs ext_regs;
	u64 xmm[32];
	struct perf_callchain_entry *chain;
	struct perf_branch_stack *branches;
	u64 counters[MAX_BRANCHES];
};

static u32 below(struct fixture *f, u32 limit)
{
	return prandom_u32_state(&f->rnd) % limit;
}

/* A lost record carries the time of its writing. */
static u64 stopped_clock(void)
{
	return 42;
}

static void no_reader(struct irq_work *work)
{
}

/* The bytes of PERF_SAMPLE_READ, in a group of @members. */
static unsigned int read_size(u64 format, unsigned int members)
{
	u64 each = PERF_FORMAT_ID | PERF_FORMAT_LOST;

	return (hweight64(format & ~each) + members * (1 + hweight64(format & each))) * sizeof(u64);
}

/* The event belongs to no PMU. It has only what the output code reads. */
static struct perf_event *add_event(struct fixture *f, struct perf_event_attr attr,
				    unsigned int members)
{
	struct perf_event *event = &f->events[f->nr_events++];

	memset(event, 0, sizeof(*event));
	event->attr = attr;
	event->id = 100 + f->nr_events;
	event->state = PERF_EVENT_STATE_OFF;
	event->total_time_enabled = 2000;
	event->total_time_running = 1500;
	event->ctx = &f->ctx;
	event->ns = &init_pid_ns;
	event->clock = stopped_clock;
	event->group_leader = event;
	INIT_LIST_HEAD(&event->sibling_list);
	init_irq_work(&event->pending_irq, no_reader);

	event->id_header_size = hweight64(attr.sample_type & ID_FIELDS) * sizeof(u64);
	event->header_size = hweight64(attr.sample_type & WORD_FIELDS & ~ID_FIELDS) * sizeof(u64);
	if (attr.sample_type & PERF_SAMPLE_READ)
		event->header_size += read_size(attr.read_format, members);

	return event;
}

static void add_sibling(struct perf_event *leader, struct perf_event *sibling)
{
	sibling->group_leader = leader;
	list_add_tail(&sibling->sibling_list, &leader->sibling_list);
	leader->nr_siblings++;
}

static void add_rings(struct kunit *test, int pages, long watermark, bool overwrite)
{
	struct fixture *f = test->priv;

	for (enum output_path path = 0; path < NR_PATHS; path++) {
		struct output *out = &f->outputs[f->nr_events - 1][path];

		out->rb = rb_alloc(pages, watermark, -1, overwrite ? 0 : RING_BUFFER_WRITABLE);
		KUNIT_ASSERT_NOT_NULL(test, out->rb);
	}
}

static void remove_events(struct kunit *test)
{
	struct fixture *f = test->priv;

	for (unsigned int i = 0; i < f->nr_events; i++) {
		irq_work_sync(&f->events[i].pending_irq);

		for (enum output_path path = 0; path < NR_PATHS; path++) {
			if (f->outputs[i][path].rb)
				ring_buffer_put(f->outputs[i][path].rb);
		}
	}
	memset(f->outputs, 0, sizeof(f->outputs));
	f->nr_events = 0;
}

static void enter_path(struct fixture *f, enum output_path path, bool redirected)
{
	for (unsigned int i = 0; i < f->nr_events; i++) {
		WRITE_ONCE(f->events[i].rb, f->outputs[redirected ? 0 : i][path].rb);
		atomic64_set(&f->events[i].lost_samples, f->outputs[i][path].lost_samples);
		f->series[i].started = false;
	}
}

static void leave_path(struct fixture *f, enum output_path path)
{
	for (unsigned int i = 0; i < f->nr_events; i++)
		f->outputs[i][path].lost_samples = atomic64_read(&f->events[i].lost_samples);
}

static __always_inline void set_record(struct fixture *f, struct perf_event *event,
				       struct perf_sample_data *data, u64 record)
{
	data->ip = record;
	data->time = record + 1;
	data->addr = record + 2;
	data->weight.full = record + 3;
	data->data_src.val = record + 4;
	data->txn = record + 5;
	if (event->attr.read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING))
		perf_sample_save_read_clock(data, record + 6);

	if (has_branch_stack(event))
		perf_sample_save_brstack(data, event, f->branches,
					 branch_sample_counters(event) ? f->counters : NULL);
}

static __always_inline void init_sample(struct fixture *f, struct perf_event *event,
					struct perf_sample_data *data)
{
	perf_sample_data_init(data, 0, 1000);
	perf_sample_save_ext_regs(data, &f->ext_regs);
	data->sample_flags |= PERF_SAMPLE_IP | PERF_SAMPLE_TIME | MEMORY_FIELDS |
			      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_READ;

	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		data->callchain = f->chain;
		data->dyn_size += struct_size(f->chain, ip, f->chain->nr);
		data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
	}
}

static __always_inline void write_sample(struct fixture *f, enum output_path path,
					 unsigned int index, u64 record)
{
	struct perf_event *event = &f->events[index];
	struct series *series = &f->series[index];
	struct perf_sample_data *data = &series->data;

	if (path == SINGLY) {
		init_sample(f, event, data);
		set_record(f, event, data, record);
		perf_event_output(event, data, &f->regs);
	} else if (series->started) {
		data->dyn_size = series->dyn_size;
		set_record(f, event, data, record);
		perf_batch_repeat(&f->batch, &series->image, f->misc);
	} else {
		init_sample(f, event, data);
		perf_prepare_sample(data, event, &f->regs);
		series->dyn_size = data->dyn_size;
		set_record(f, event, data, record);
		perf_batch_add(&f->batch, event, data, f->misc);
		perf_sample_image_init(&series->image, event, data);
		series->started = true;
	}
}

/* Change all that may differ within a series. */
static void write_random_sample(struct fixture *f, enum output_path path, unsigned int index)
{
	u64 record = prandom_u32_state(&f->rnd) * 0x100000001ULL;

	f->regs.ax = record + 6;
	f->regs.bx = record + 7;
	f->regs.flags = record;
	f->misc = perf_misc_flags(&f->regs);
	f->xmm[record % 4] = record;
	f->branches->nr = record % (MAX_BRANCHES + 1);
	for (unsigned int i = 0; i < f->nr_events; i++)
		local64_set(&f->events[i].count, record + 8 + i);

	write_sample(f, path, index, record);
}

static void write_random_runs(struct fixture *f, enum output_path path, unsigned int nr_sampling)
{
	unsigned int longest = below(f, 2) ? 2 : 100;

	memset(f->xmm, 0, sizeof(f->xmm));

	for (unsigned int runs = 1 + below(f, 200 / longest + 2); runs; runs--) {
		unsigned int index = below(f, nr_sampling);
		bool huge = !below(f, 32);

		f->chain->nr = huge ? MAX_CHAIN - below(f, 32) : below(f, 16);
		if (!below(f, 8) || (f->events[index].attr.sample_type & PERF_SAMPLE_CALLCHAIN))
			f->series[index].started = false;

		for (unsigned int nr = huge ? 2 : 1 + below(f, longest); nr; nr--)
			write_random_sample(f, path, index);
	}
	perf_batch_flush(&f->batch);
}

static void drain(struct fixture *f, const struct scenario *scenario)
{
	struct rnd_state start;

	prandom_bytes_state(&f->rnd, &f->regs, sizeof(f->regs));
	start = f->rnd;

	guard(irqsave)();
	guard(rcu)();
	for (enum output_path path = 0; path < NR_PATHS; path++) {
		f->rnd = start;
		enter_path(f, path, scenario->redirected);
		write_random_runs(f, path, scenario->group ? 1 : f->nr_events);
		leave_path(f, path);
	}
}

static void compare(struct kunit *test, const struct output *singly, const struct output *batched)
{
	struct perf_buffer *a = singly->rb, *b = batched->rb;

	KUNIT_ASSERT_EQ(test, singly->lost_samples, batched->lost_samples);
	if (!a)
		return;

	KUNIT_ASSERT_EQ(test, a->user_page->data_head, b->user_page->data_head);
	KUNIT_ASSERT_EQ(test, local_read(&a->lost), local_read(&b->lost));
	KUNIT_ASSERT_EQ(test, local_read(&a->wakeup), local_read(&b->wakeup));
	KUNIT_ASSERT_EQ(test, atomic_xchg(&a->poll, 0), atomic_xchg(&b->poll, 0));
	KUNIT_ASSERT_EQ(test, b->nest, 0);

	for (int page = 0; page < a->nr_pages; page++) {
		const u64 *x = a->data_pages[page], *y = b->data_pages[page];
		unsigned int word = 0;

		while (word < PAGE_SIZE / sizeof(u64) - 1 && x[word] == y[word])
			word++;
		KUNIT_ASSERT_EQ_MSG(test, x[word], y[word], "page %d, word %u", page, word);
	}
}

/* Do to both rings what user space does between two drains. */
static void read_rings(struct fixture *f, const struct scenario *scenario, struct output *outputs)
{
	struct perf_event_mmap_page *page = outputs[SINGLY].rb->user_page;
	bool paused = scenario->pauses && !below(f, 3);
	s64 unread = page->data_head - page->data_tail;
	u64 tail = page->data_tail;

	if (scenario->slow_reader)
		tail += unread / 32 * below(f, 5) * 8;
	else if (!scenario->overwrite)
		tail += unread;

	for (enum output_path path = 0; path < NR_PATHS; path++) {
		outputs[path].rb->user_page->data_tail = tail;
		rb_toggle_paused(outputs[path].rb, paused);
	}
}

static struct perf_event_attr random_attr(struct fixture *f, const struct scenario *scenario)
{
	struct perf_event_attr attr = { .write_backward = scenario->backward };

	attr.sample_type = prandom_u32_state(&f->rnd);
	attr.sample_type &= below(f, 3) ? ALL_FIELDS : WORD_FIELDS;
	attr.sample_id_all = below(f, 2);
	attr.read_format = below(f, PERF_FORMAT_LOST);
	attr.branch_sample_type = below(f, PERF_SAMPLE_BRANCH_MAX);
	attr.sample_regs_user = below(f, 256);
	attr.sample_regs_intr = below(f, 256);

	/* The first two XMM registers, in one of their two forms. */
	if (below(f, 2)) {
		attr.sample_regs_intr |= (u64)below(f, 16) << PERF_REG_X86_XMM0;
	} else if (below(f, 2)) {
		attr.sample_simd_regs_enabled = 1;
		attr.sample_simd_vec_reg_qwords = 2;
		attr.sample_simd_vec_reg_intr = below(f, 4);
	}

	if (scenario->group || scenario->reads_lost)
		attr.sample_type |= PERF_SAMPLE_READ;
	if (scenario->group)
		attr.read_format |= PERF_FORMAT_GROUP;
	if (scenario->reads_lost)
		attr.read_format |= PERF_FORMAT_LOST;

	return attr;
}

static void add_random_events(struct kunit *test, const struct scenario *scenario)
{
	struct fixture *f = test->priv;
	struct perf_event *first = f->events;

	for (unsigned int i = 0; i < scenario->nr_events; i++) {
		bool child = i && scenario->inherited;
		int pages = 1 << below(f, 5);
		long watermark = below(f, pages * PAGE_SIZE);
		struct perf_event *event;

		event = add_event(f, child ? first->attr : random_attr(f, scenario),
				  scenario->group ? scenario->nr_events : 1);

		if (child)
			event->parent = first;
		else if (i && scenario->group)
			add_sibling(first, event);
		else if (!i || !(scenario->redirected || scenario->unmapped))
			add_rings(test, pages, watermark >> below(f, 8), scenario->overwrite);
	}
}

static void test_same_output(struct kunit *test)
{
	const struct scenario *scenario = test->param_value;
	bool wrapped = false, woken = false, lost = false;
	struct fixture *f = test->priv;

	prandom_seed_state(&f->rnd, scenario - scenarios);

	for (int round = 0; round < 24; round++) {
		struct output *first = &f->outputs[0][BATCHED];

		add_random_events(test, scenario);
		for (int drains = 0; drains < 8; drains++) {
			drain(f, scenario);
			for (unsigned int i = 0; i < f->nr_events; i++) {
				compare(test, &f->outputs[i][SINGLY], &f->outputs[i][BATCHED]);
				if (f->outputs[i][SINGLY].rb)
					read_rings(f, scenario, f->outputs[i]);
			}
		}

		wrapped |= abs(local_read(&first->rb->head)) > perf_data_size(first->rb);
		woken |= local_read(&first->rb->wakeup) != 0;
		lost |= first->lost_samples != 0;
		remove_events(test);
	}

	/* The rounds were not trivial. */
	KUNIT_EXPECT_TRUE(test, wrapped);
	KUNIT_EXPECT_TRUE(test, woken);
	KUNIT_EXPECT_TRUE(test, lost);
}

#define DRAIN_SAMPLES	256

/* The picoseconds that a sample takes in one drain. */
static __always_inline u64 time_drain(struct fixture *f, enum output_path path)
{
	struct perf_event_mmap_page *page = f->outputs[0][path].rb->user_page;
	u64 start;

	guard(irqsave)();
	guard(rcu)();
	enter_path(f, path, false);
	page->data_tail = page->data_head;

	start = local_clock();
	for (u64 record = 0; record < DRAIN_SAMPLES; record++)
		write_sample(f, path, 0, record);
	perf_batch_flush(&f->batch);
	start = local_clock() - start;

	leave_path(f, path);

	return start * 1000 / DRAIN_SAMPLES;
}

/* Report the best of many drains into a ring of the size that perf record uses. */
static void test_speed(struct kunit *test)
{
	static const struct {
		const char *name;
		u64 fields;
	} sets[] = {
		{ "IP, TID, time" },
		{ "and three registers", PERF_SAMPLE_REGS_INTR },
		{ "and address, source, weight", MEMORY_FIELDS },
		{ "and the count", PERF_SAMPLE_READ },
		{ "and 32 branches", PERF_SAMPLE_BRANCH_STACK },
	};
	struct fixture *f = test->priv;

	f->branches->nr = MAX_BRANCHES;
	f->misc = perf_misc_flags(&f->regs);

	for (unsigned int i = 0; i < ARRAY_SIZE(sets); i++) {
		u64 singly = U64_MAX, batched = U64_MAX;

		add_event(f, (struct perf_event_attr) {
			.sample_type = BASIC_FIELDS | sets[i].fields,
			.sample_regs_intr = 7,
		}, 1);
		add_rings(test, 128, 0, false);

		for (int drains = 0; drains < 64; drains++) {
			singly = min(singly, time_drain(f, SINGLY));
			batched = min(batched, time_drain(f, BATCHED));
		}

		KUNIT_EXPECT_EQ(test, f->outputs[0][SINGLY].lost_samples, 0);
		compare(test, &f->outputs[0][SINGLY], &f->outputs[0][BATCHED]);
		kunit_info(test, "%s: %llu.%03llu ns singly, %llu.%03llu ns batched\n",
			   sets[i].name, singly / 1000, singly % 1000,
			   batched / 1000, batched % 1000);
		remove_events(test);
	}
}

static int batch_test_init(struct kunit *test)
{
	size_t branches = sizeof(struct perf_branch_entry[MAX_BRANCHES]);
	size_t chain = sizeof(u64[MAX_CHAIN]);
	struct fixture *f;

	f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);
	test->priv = f;
	if (!f)
		return -ENOMEM;

	f->chain = kunit_kzalloc(test, sizeof(*f->chain) + chain, GFP_KERNEL);
	f->branches = kunit_kzalloc(test, sizeof(*f->branches) + branches, GFP_KERNEL);
	if (!f->chain || !f->branches)
		return -ENOMEM;

	f->ext_regs.xmm = f->xmm;
	prandom_seed_state(&f->rnd, 0);
	prandom_bytes_state(&f->rnd, f->chain->ip, chain);
	prandom_bytes_state(&f->rnd, f->branches, sizeof(*f->branches) + branches);
	prandom_bytes_state(&f->rnd, f->counters, sizeof(f->counters));

	return 0;
}

static void batch_test_exit(struct kunit *test)
{
	if (test->priv)
		remove_events(test);
}

/* SET_OUTPUT can change the ring of an event after a flush has chosen its reservation. */
static void test_reservation_keeps_its_ring(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct perf_event *event = add_event(f, (struct perf_event_attr) {}, 1);
	struct perf_output_handle handle;
	struct perf_buffer *chosen, *later;

	add_rings(test, 1, 0, false);
	chosen = f->outputs[0][SINGLY].rb;
	later = f->outputs[0][BATCHED].rb;
	WRITE_ONCE(event->rb, later);

	KUNIT_ASSERT_EQ(test, 0, perf_output_begin_ring(&handle, &f->batch.lost, event, chosen, 8));
	perf_output_end(&handle);
	KUNIT_EXPECT_EQ(test, chosen->user_page->data_head, 8);
	KUNIT_EXPECT_EQ(test, later->user_page->data_head, 0);
}

static struct kunit_case batch_test_cases[] = {
	KUNIT_CASE_PARAM(test_same_output, scenario_gen_params),
	KUNIT_CASE(test_reservation_keeps_its_ring),
	KUNIT_CASE(test_speed),
	{}
};

static struct kunit_suite batch_test_suite = {
	.name = "perf_batch",
	.init = batch_test_init,
	.exit = batch_test_exit,
	.test_cases = batch_test_cases,
};

kunit_test_suite(batch_test_suite);
