// SPDX-License-Identifier: GPL-2.0
/* A perf event, its ring buffer and what came out of it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "event.h"

#define DEFAULT_PAGES	32

__u32 default_wakeup_events;
bool skip_if_throttled;

struct event counting_event(__u64 config)
{
	return (struct event) {
		.attr = {
			.size = sizeof(struct perf_event_attr),
			.type = machine.type,
			.config = config,
			.disabled = 1,
			.exclude_kernel = 1,
			.exclude_hv = 1,
			.exclude_guest = 1,
		},
		.cpu = -1,
		.fd = -1,
	};
}

struct event precise_event(__u64 config, __u64 period)
{
	struct event e = counting_event(config);

	e.attr.sample_period = period;
	e.attr.precise_ip = machine.max_precise;
	e.attr.wakeup_events = default_wakeup_events;
	e.attr.sample_type = BASIC_FIELDS | PERF_SAMPLE_REGS_INTR;
	e.attr.sample_regs_intr = REG(AX);
	e.pages = DEFAULT_PAGES;
	return e;
}

struct event modest_event(__u64 config, __u64 period)
{
	struct event e = precise_event(config, period);

	e.attr.precise_ip = 2;
	return e;
}

struct event software_event(__u64 config)
{
	struct event e = counting_event(config);

	e.attr.type = PERF_TYPE_SOFTWARE;
	return e;
}

int event_try_open(struct event *e)
{
	e->fd = syscall(SYS_perf_event_open, &e->attr, e->pid, e->cpu,
			e->leader ? e->leader->fd : -1, PERF_FLAG_FD_CLOEXEC);
	if (e->fd < 0)
		return errno;

	if (e->pages) {
		e->page = mmap(NULL, (e->pages + 1) * getpagesize(),
			       PROT_READ | (e->overwrite ? 0 : PROT_WRITE), MAP_SHARED, e->fd, 0);
		CHECK(e->page != MAP_FAILED, "%m");
	}
	return 0;
}

int event_probe(struct event *e)
{
	struct event probe = *e;
	int err;

	probe.pages = 0;
	err = event_try_open(&probe);
	if (!err)
		close(probe.fd);
	return err;
}

void event_open(struct event *e)
{
	CHECK(!event_try_open(e), "event %#llx, fields %#llx: %m",
	      e->attr.config, e->attr.sample_type);
}

void event_close(struct event *e)
{
	if (e->page)
		munmap(e->page, (e->pages + 1) * getpagesize());
	close(e->fd);
	event_forget(e);
	e->page = NULL;
	e->fd = -1;
}

void event_ioctl(struct event *e, unsigned long request, unsigned long arg)
{
	CHECK(!ioctl(e->fd, request, arg), "request %#lx: %m", request);
}

__u64 event_count(struct event *e)
{
	__u64 words[64];

	CHECK(read(e->fd, words, sizeof(words)) > 0, "%m");
	if (!(e->attr.read_format & PERF_FORMAT_GROUP))
		return words[0];

	CHECK(!e->leader && e->attr.read_format == PERF_FORMAT_GROUP, "unknown position");
	return words[1];
}

const char *event_batching(struct event *e)
{
	static char verdict[32];
	char line[64];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/self/fdinfo/%d", e->fd);
	file = fopen(line, "r");
	CHECK(file, "%s: %m", line);

	verdict[0] = 0;
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "batching:\t%31[^\n]", verdict) == 1)
			break;
	fclose(file);
	return verdict;
}

static struct perf_event_header *copy_record(struct event *e, __u64 offset)
{
	const char *data = (char *)e->page + e->page->data_offset;
	size_t size, first;
	char *copy;

	offset %= e->page->data_size;
	size = ((struct perf_event_header *)(data + offset))->size;
	CHECK(size >= 8 && size % 8 == 0, "a record of %zu bytes", size);

	first = offset + size > e->page->data_size ? e->page->data_size - offset : size;
	copy = malloc(size);
	CHECK(copy, "%m");
	memcpy(copy, data + offset, first);
	memcpy(copy + first, data, size - first);
	return (void *)copy;
}

static void add_record(struct event *e, struct perf_event_header *header)
{
	const __u64 *body = (__u64 *)(header + 1);

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		/* The array doubles whenever it is full. */
		if (!(e->nr & (e->nr - 1)))
			e->samples = reallocarray(e->samples, 2 * e->nr + 1, sizeof(*e->samples));
		CHECK(e->samples, "%m");
		sample_parse(&e->samples[e->nr++], &e->attr, header);
		return;
	case PERF_RECORD_LOST:
		e->lost += body[1];
		break;
	case PERF_RECORD_LOST_SAMPLES:
		e->dropped += body[0];
		break;
	case PERF_RECORD_THROTTLE:
		e->throttles++;
		if (skip_if_throttled && !is_knob_changed(MAX_SAMPLE_RATE))
			skip("throttled by kernel.perf_event_max_sample_rate");
		break;
	case PERF_RECORD_UNTHROTTLE:
		e->unthrottles++;
		break;
	}
	free(header);
}

void event_peek(struct event *e, __u64 from, __u64 to)
{
	while ((__s64)(to - from) > 0) {
		struct perf_event_header *header = copy_record(e, from);

		from += header->size;
		add_record(e, header);
	}
	CHECK(from == to, "the last record is %llu bytes too long", from - to);
}

size_t event_collect(struct event *e)
{
	__u64 head = __atomic_load_n(&e->page->data_head, __ATOMIC_ACQUIRE);

	event_peek(e, e->page->data_tail, head);
	__atomic_store_n(&e->page->data_tail, head, __ATOMIC_RELEASE);
	return e->nr;
}

void event_forget(struct event *e)
{
	for_each_sample(s, e)
		free((void *)s->header);
	free(e->samples);
	e->samples = NULL;
	e->nr = 0;
}

__u64 event_skid(const struct event *e)
{
	return e->attr.precise_ip == 3 ? 0 : machine.skid;
}

bool is_redacted(const struct event *e, const struct sample *s)
{
	return event_skid(e) && !s->intr.abi;
}

void check_progress(struct event *e, __u64 total)
{
	__u64 skid = event_skid(e), period = e->attr.sample_period, last = 0;
	__u64 tolerance = skid;

	event_collect(e);
	CHECK(!e->lost && !e->dropped, "%llu lost, %llu dropped", e->lost, e->dropped);

	for_each_sample(s, e) {
		__u64 now = is_redacted(e, s) ? last + s->period : INTR(s, AX);

		CHECK(llabs((__s64)(now - last - s->period)) <= tolerance,
		      "sample %td of %zu is at %llu with period %llu, after one at %llu",
		      s - e->samples, e->nr, now, s->period, last);
		last = now;
		/* The unknown skid of a redacted sample adds to that of the next. */
		tolerance = is_redacted(e, s) ? tolerance + skid : skid;
	}

	if (!e->attr.freq)
		CHECK(total - last < period + tolerance,
		      "the last of %zu samples is at %llu of %llu, with period %llu",
		      e->nr, last, total, period);
}

void check_count(const struct event *e, __u64 count, __u64 total)
{
	CHECK(llabs((__s64)(count - total)) <= event_skid(e) * (e->nr + 1),
	      "counted %llu of %llu", count, total);
}
