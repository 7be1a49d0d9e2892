// SPDX-License-Identifier: GPL-2.0
/* A PERF_RECORD_SAMPLE, taken apart. */
#include <string.h>

#include "sample.h"

struct cursor {
	const __u64 *next, *end;
	__u64 sample_type;
};

static const __u64 *take(struct cursor *c, __u64 words)
{
	const __u64 *start = c->next;

	CHECK(words <= c->end - start, "a field of %llu words overruns its sample", words);
	c->next += words;
	return start;
}

static __u64 word(struct cursor *c, __u64 type)
{
	return c->sample_type & type ? *take(c, 1) : 0;
}

size_t parse_read_values(struct read_values *values, __u64 format, const __u64 *words)
{
	bool is_group = format & PERF_FORMAT_GROUP, has_id = format & PERF_FORMAT_ID;
	const __u64 *next = words + 1;

	values->nr = is_group ? words[0] : 1;
	values->stride = 1 + has_id + !!(format & PERF_FORMAT_LOST);
	values->time_enabled = format & PERF_FORMAT_TOTAL_TIME_ENABLED ? *next++ : 0;
	values->time_running = format & PERF_FORMAT_TOTAL_TIME_RUNNING ? *next++ : 0;
	/* Outside a group, the count comes before the times. */
	values->counts = is_group ? next++ : words;
	values->ids = has_id ? next : NULL;
	values->lost_counts = format & PERF_FORMAT_LOST ? next + has_id : NULL;

	return next - words - 1 + values->nr * values->stride;
}

static void parse_read(struct cursor *c, struct sample *s, __u64 format)
{
	take(c, parse_read_values(&s->read, format, c->next));
	s->nr_values = s->read.nr;
	s->values = s->read.counts;
}

static void parse_branches(struct cursor *c, struct sample *s, __u64 type)
{
	s->nr_branches = *take(c, 1);
	if (type & PERF_SAMPLE_BRANCH_HW_INDEX)
		take(c, 1);
	s->branches = (const void *)take(c, s->nr_branches * 3);
	if (type & PERF_SAMPLE_BRANCH_COUNTERS)
		s->branch_counters = take(c, s->nr_branches);
}

static void parse_regs(struct cursor *c, struct regs *regs, __u64 mask)
{
	regs->start = take(c, 1);
	regs->abi = *regs->start;
	regs->mask = regs->abi ? mask : 0;
	regs->scalars = take(c, __builtin_popcountll(regs->mask));

	if (regs->abi & PERF_SAMPLE_REGS_ABI_SIMD) {
		regs->nr_vectors = *take(c, 1);
		regs->vector_qwords = *take(c, 1);
		regs->nr_pred = *take(c, 1);
		regs->pred_qwords = *take(c, 1);
		regs->vectors = take(c, regs->nr_vectors * regs->vector_qwords);
		regs->pred = take(c, regs->nr_pred * regs->pred_qwords);
	}
	regs->words = c->next - regs->start;
}

void sample_parse(struct sample *s, const struct perf_event_attr *attr,
		  const struct perf_event_header *header)
{
	struct cursor c = {
		.next = (const __u64 *)(header + 1),
		.end = (const __u64 *)header + header->size / 8,
		.sample_type = attr->sample_type,
	};
	__u64 pair;

	memset(s, 0, sizeof(*s));
	s->header = header;
	s->id = word(&c, PERF_SAMPLE_IDENTIFIER);
	s->ip = word(&c, PERF_SAMPLE_IP);
	pair = word(&c, PERF_SAMPLE_TID);
	s->pid = pair;
	s->tid = pair >> 32;
	s->time = word(&c, PERF_SAMPLE_TIME);
	s->addr = word(&c, PERF_SAMPLE_ADDR);
	s->id |= word(&c, PERF_SAMPLE_ID);
	s->stream_id = word(&c, PERF_SAMPLE_STREAM_ID);
	s->cpu = word(&c, PERF_SAMPLE_CPU);
	s->period = word(&c, PERF_SAMPLE_PERIOD);

	if (c.sample_type & PERF_SAMPLE_READ)
		parse_read(&c, s, attr->read_format);

	s->nr_callchain = word(&c, PERF_SAMPLE_CALLCHAIN);
	s->callchain = take(&c, s->nr_callchain);

	/* The size of raw data shares a word with its first four bytes. */
	take(&c, (__u32)word(&c, PERF_SAMPLE_RAW) / 8);

	if (c.sample_type & PERF_SAMPLE_BRANCH_STACK)
		parse_branches(&c, s, attr->branch_sample_type);
	if (c.sample_type & PERF_SAMPLE_REGS_USER)
		parse_regs(&c, &s->user, attr->sample_regs_user);

	s->stack_size = word(&c, PERF_SAMPLE_STACK_USER);
	if (s->stack_size)
		take(&c, s->stack_size / 8 + 1);

	s->weight.full = word(&c, PERF_SAMPLE_WEIGHT_TYPE);
	s->data_src.val = word(&c, PERF_SAMPLE_DATA_SRC);
	word(&c, PERF_SAMPLE_TRANSACTION);

	if (c.sample_type & PERF_SAMPLE_REGS_INTR)
		parse_regs(&c, &s->intr, attr->sample_regs_intr);

	s->phys_addr = word(&c, PERF_SAMPLE_PHYS_ADDR);
	s->cgroup = word(&c, PERF_SAMPLE_CGROUP);
	s->data_page_size = word(&c, PERF_SAMPLE_DATA_PAGE_SIZE);
	s->code_page_size = word(&c, PERF_SAMPLE_CODE_PAGE_SIZE);

	CHECK(c.next == c.end, "%td words of a sample are unaccounted for", c.end - c.next);
}

__u64 regs_value(const struct regs *regs, int index)
{
	CHECK(regs->mask & BIT(index), "register %d is absent, ABI %llu", index, regs->abi);
	return regs->scalars[__builtin_popcountll(regs->mask & (BIT(index) - 1))];
}
