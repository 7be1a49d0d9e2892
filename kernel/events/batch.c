// SPDX-License-Identifier: GPL-2.0
/*
 * Move a batch of samples into the ring buffers.
 *
 * Reserving space and publishing the head cost more than a small sample does.
 * So samples are laid out in a linear buffer first, where their total size is
 * known, and as many as possible then share one reservation. The ring, its
 * lost counts and its wakeup mark end up as if each had been written singly.
 */
#include <linux/circ_buf.h>
#include <linux/perf_batch.h>
#include <linux/sysctl.h>

#include "internal.h"

int sysctl_perf_event_batching __read_mostly = 1;

#ifdef CONFIG_SYSCTL
static int perf_batching_handler(const struct ctl_table *table, int write, void *buffer,
				 size_t *lenp, loff_t *ppos)
{
	int ret = proc_dointvec_minmax(table, write, buffer, lenp, ppos);

	if (!ret && write)
		perf_event_flush_cpus(cpu_online_mask);

	return ret;
}

static struct ctl_table perf_batch_sysctls[] = {
	{
		.procname	= "perf_event_batching",
		.data		= &sysctl_perf_event_batching,
		.maxlen		= sizeof(sysctl_perf_event_batching),
		.mode		= 0644,
		.proc_handler	= perf_batching_handler,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init perf_batch_sysctl_init(void)
{
	register_sysctl_init("kernel", perf_batch_sysctls);
	return 0;
}
late_initcall(perf_batch_sysctl_init);
#endif

/* Under rcu_read_lock(). */
static struct perf_buffer *event_ring(struct perf_event *event)
{
	return READ_ONCE((event->parent ?: event)->rb);
}

/**
 * perf_batch_max_size - how many bytes of samples may reach a ring buffer at once
 * @event: an event of that ring buffer
 *
 * A batch must skip no wakeup. The space above the watermark must hold the batch
 * that wakes the reader, and one more while the reader gets going.
 *
 * Return: that number, or 0 if the event has no ring buffer.
 */
unsigned long perf_batch_max_size(struct perf_event *event)
{
	struct perf_buffer *rb;
	unsigned long size;

	guard(rcu)();
	rb = event_ring(event);
	if (!rb)
		return 0;

	/* With the watermark at the very end, no reader relies on wakeups. */
	size = perf_data_size(rb);
	return min_t(unsigned long, rb->watermark, (size - rb->watermark) / 2) ?: size / 4;
}

/* How many bytes one reservation can take without any sample faring otherwise. */
static unsigned long ring_room(struct perf_buffer *rb, struct perf_event *event)
{
	unsigned long head, tail;

	if (!rb || rb->paused || local_read(&rb->lost) || is_write_backward(event))
		return 0;

	/* A reservation moves the wakeup mark by one watermark at most. */
	head = local_read(&rb->head);
	if (head - local_read(&rb->wakeup) > rb->watermark)
		return 0;
	if (rb->overwrite)
		return rb->watermark;

	tail = READ_ONCE(rb->user_page->data_tail);

	return min_t(unsigned long, rb->watermark, CIRC_SPACE(head, tail, perf_data_size(rb)));
}

static unsigned int sample_size(struct perf_batch *batch, unsigned int at)
{
	return ((struct perf_event_header *)&batch->data[at])->size;
}

/* Where the samples end that can share a reservation in @rb with the one at @start. */
static unsigned int reservation_end(struct perf_batch *batch, struct perf_buffer *rb,
				    unsigned int run, unsigned int start)
{
	unsigned long limit = start + ring_room(rb, batch->runs[run].event);
	unsigned int end = start + sample_size(batch, start);

	/* Whole runs, as long as they go to the same ring. */
	for (; run < batch->nr_runs && event_ring(batch->runs[run].event) == rb; run++) {
		if (batch->runs[run + 1].start <= limit) {
			end = batch->runs[run + 1].start;
			continue;
		}

		while (end < limit && end + sample_size(batch, end) <= limit)
			end += sample_size(batch, end);
		break;
	}

	return end;
}

void __perf_batch_flush(struct perf_batch *batch)
{
	struct perf_output_handle handle;
	unsigned int run = 0, start, end;
	struct perf_event *event;
	struct perf_buffer *rb;

	guard(rcu)();
	batch->runs[batch->nr_runs].start = batch->used;

	for (start = 0; start < batch->used; start = end) {
		while (batch->runs[run + 1].start <= start)
			run++;

		/* Read the ring once: the reservation can hold other events' samples. */
		event = batch->runs[run].event;
		rb = event_ring(event);
		end = reservation_end(batch, rb, run, start);

		/*
		 * Even room that was just seen can go to an NMI. A failure has
		 * counted one lost sample, so skip exactly one.
		 */
		if (perf_output_begin_ring(&handle, &batch->lost, event, rb, end - start)) {
			end = start + sample_size(batch, start);
			continue;
		}

		__output_copy(&handle, &batch->data[start], end - start);
		perf_output_end(&handle);
	}

	batch->event = NULL;
	batch->image = NULL;
	batch->used = 0;
	batch->flushes++;
	batch->nr_runs = 0;
}

/* Make room for @size bytes of @event, in a run of its own. */
static __always_inline void make_room(struct perf_batch *batch, struct perf_event *event,
				      unsigned int size)
{
	if (batch->used + size > PERF_BATCH_SIZE ||
	    (event != batch->event && batch->nr_runs == PERF_BATCH_RUNS))
		perf_batch_flush(batch);

	if (event != batch->event) {
		batch->event = event;
		batch->image = NULL;
		batch->runs[batch->nr_runs].event = event;
		batch->runs[batch->nr_runs++].start = batch->used;
	}
}

/* Where a sample goes on if it turns out longer than its header says. */
static u8 overrun_page[PAGE_SIZE] __aligned(8);
static struct perf_buffer overrun = { .nr_pages = 1, .data_pages = { overrun_page } };

/*
 * The size of a group read is wrong while a sibling is being linked or unlinked.
 * The sample would be garbled, or end in the bytes of an older one.
 */
static noinline void drop_last(struct perf_batch *batch, struct perf_event *event,
			       unsigned int size)
{
	batch->used -= size;
	perf_batch_flush(batch);
	perf_event_account_lost(event, 1);
}

static noinline void add_oversized(struct perf_batch *batch, struct perf_event *event,
				   struct perf_sample_data *data,
				   struct perf_event_header *header)
{
	struct perf_output_handle handle;

	perf_batch_flush(batch);
	if (perf_output_begin(&handle, data, event, header->size))
		return;

	perf_output_sample(&handle, header, data, event);
	perf_output_end(&handle);
}

/* A sample that holds a lost count must not be laid out ahead of a loss. */
static noinline void settle_losses(struct perf_batch *batch, struct perf_event *event)
{
	guard(rcu)();

	if (batch->used > ring_room(event_ring(event), event))
		perf_batch_flush(batch);
}

static __always_inline void add(struct perf_batch *batch, struct perf_event *event,
				struct perf_sample_data *data, u16 misc,
				struct perf_sample_image *image)
{
	struct perf_event_header header = {
		.type = PERF_RECORD_SAMPLE,
		.misc = misc,
		.size = perf_sample_data_size(data, event),
	};
	struct perf_output_handle handle = { .rb = &overrun };
	u16 size = header.size;

	if (unlikely(size > PERF_BATCH_SIZE)) {
		add_oversized(batch, event, data, &header);
		return;
	}

	if ((data->type & PERF_SAMPLE_READ) && (event->attr.read_format & PERF_FORMAT_LOST))
		settle_losses(batch, event);

	make_room(batch, event, size);
	handle.addr = &batch->data[batch->used];
	handle.size = size + sizeof(u64);
	batch->used += size;

	if (image) {
		*image = (struct perf_sample_image) {
			.event = event, .data = data, .sample = handle.addr,
			.flushes = batch->flushes, .size = size,
			.ip = size, .time = size, .addr = size,
			.weight = size, .data_src = size, .txn = size,
		};
		perf_output_image(&handle, &header, image);
	} else {
		perf_output_sample(&handle, &header, data, event);
	}

	/* This flushes, so that the image is not used either. */
	if (unlikely(handle.addr != &batch->data[batch->used])) {
		drop_last(batch, event, size);
		return;
	}
	if (!image)
		return;

	image->has_memory = min(min(image->addr, image->weight),
				min(image->data_src, image->txn)) < size;
	image->has_more = image->has_memory || image->counts ||
			  image->regs_user || image->regs_intr;
	batch->image = image;
}

/**
 * perf_batch_add - queue a sample for perf_batch_flush()
 * @batch: the batch
 * @event: an event for which perf_event_needs_overflow() is false, without
 *	   wakeup_events, raw data, a user stack or AUX data
 * @data: the sample, after perf_prepare_sample(). It is left as it is, so the
 *	  caller can change the fields that differ and add it again.
 * @misc: for the header
 */
void perf_batch_add(struct perf_batch *batch, struct perf_event *event,
		    struct perf_sample_data *data, u16 misc)
{
	add(batch, event, data, misc, NULL);
}

static noinline void add_image(struct perf_batch *batch, struct perf_sample_image *image,
			       u16 misc)
{
	add(batch, image->event, image->data, misc, image);
}

/* Make room for a copy of @image. If there is no image to copy, add the sample. */
bool __perf_batch_renew(struct perf_batch *batch, struct perf_sample_image *image, u16 misc)
{
	if (image->size != U16_MAX) {
		make_room(batch, image->event, image->size);
		if (image->flushes == batch->flushes) {
			batch->image = image;
			return false;
		}
	}

	/* A branch stack varies in size, and is most of its sample anyway. */
	if (has_branch_stack(image->event))
		perf_batch_add(batch, image->event, image->data, misc);
	else
		add_image(batch, image, misc);

	return true;
}
