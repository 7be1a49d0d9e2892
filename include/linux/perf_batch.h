/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Output of many samples at once, for a PMU that drains a buffer of records.
 */
#ifndef _LINUX_PERF_BATCH_H
#define _LINUX_PERF_BATCH_H

#include <linux/perf_event.h>

#define PERF_BATCH_SIZE		8192
#define PERF_BATCH_RUNS		64

/* No sample waits longer for its ring buffer. */
#define PERF_BATCH_MAX_WAIT_NS	(20 * NSEC_PER_MSEC)

/* kernel.perf_event_batching. While it is 0, a PMU must hold no sample back. */
extern int sysctl_perf_event_batching;

struct perf_sample_image;

/**
 * struct perf_batch - samples that enter the ring buffers together
 * @event:	the event of the last run; NULL if the batch is empty
 * @image:	an image of that event that is in @data, or NULL
 * @used:	bytes in @data
 * @flushes:	how often @data has been emptied
 * @nr_runs:	entries in @runs
 * @runs:	for consecutive samples of one event, it and where they start
 * @lost:	for the lost records of a flush
 * @data:	the samples. The spare word takes the stores to fields that an
 *		image lacks.
 *
 * All zeros is an empty batch. IRQs stay disabled from the first sample to
 * perf_batch_flush().
 */
struct perf_batch {
	struct perf_event	*event;
	struct perf_sample_image *image;
	unsigned int		used;
	unsigned int		flushes;
	unsigned int		nr_runs;
	struct {
		struct perf_event	*event;
		unsigned int		start;
	}			runs[PERF_BATCH_RUNS + 1];
	struct perf_sample_data	lost;
	u8			data[PERF_BATCH_SIZE + sizeof(u64)] __aligned(8);
};

/*
 * A sample in a batch that later ones are copied from, and the offsets that
 * perf_output_sample()'s code gave to the fields that can differ.
 */
struct perf_sample_image {
	struct perf_event	*event;
	struct perf_sample_data	*data;
	void			*sample;
	u64			read_clock;	/* of @data, when @sample was written */
	unsigned int		flushes;	/* of the batch, while @sample is in it */
	u16			size;		/* U16_MAX without @sample */
	/* The size, if absent: */
	u16			ip, time, addr, weight, data_src, txn;
	/* 0, if absent: */
	u16			times, counts, stride, end_of_counts, regs_user, regs_intr;
	bool			has_memory;
	bool			has_more;	/* than the IP and the time */
};

void perf_batch_add(struct perf_batch *batch, struct perf_event *event,
		    struct perf_sample_data *data, u16 misc);
unsigned long perf_batch_max_size(struct perf_event *event);

/* For the inline functions below. */
void __perf_batch_flush(struct perf_batch *batch);
bool __perf_batch_renew(struct perf_batch *batch, struct perf_sample_image *image, u16 misc);
void perf_patch_counts(void *dst, const struct perf_sample_image *image);
void perf_patch_regs(void *dst, const struct perf_sample_image *image);

/* Write the samples of a batch, in order, and empty it. */
static inline void perf_batch_flush(struct perf_batch *batch)
{
	if (batch->event)
		__perf_batch_flush(batch);
}

/* Start a series of perf_batch_repeat(), with @event and @data as for perf_batch_add(). */
static inline void perf_sample_image_init(struct perf_sample_image *image,
					  struct perf_event *event,
					  struct perf_sample_data *data)
{
	image->event = event;
	image->data = data;
	image->size = U16_MAX;
}

/**
 * perf_batch_repeat - like perf_batch_add(), for a sample much like the last
 * @batch: the batch
 * @image: the event and its sample
 * @misc: for the header
 *
 * Since perf_sample_image_init(), only these may have changed: the IP, time,
 * address, weight, data source, transaction, branch stack, counts and the values
 * of the registers, and perf_sample_data::read_clock. The counts must be up to date.
 */
static __always_inline void perf_batch_repeat(struct perf_batch *batch,
					      struct perf_sample_image *image, u16 misc)
{
	unsigned int used = batch->used, size = image->size;
	const struct perf_sample_data *data;
	void *dst;

	if (unlikely(image != batch->image || used + size > PERF_BATCH_SIZE)) {
		if (__perf_batch_renew(batch, image, misc))
			return;
		used = batch->used;
	}

	batch->used = used + size;
	dst = memcpy(&batch->data[used], image->sample, size);
	data = image->data;

	((struct perf_event_header *)dst)->misc = misc;
	*(u64 *)(dst + image->ip) = data->ip;
	*(u64 *)(dst + image->time) = data->time;

	if (!image->has_more)
		return;

	if (image->has_memory) {
		*(u64 *)(dst + image->addr) = data->addr;
		*(u64 *)(dst + image->weight) = data->weight.full;
		*(u64 *)(dst + image->data_src) = data->data_src.val;
		*(u64 *)(dst + image->txn) = data->txn;
	}
	if (image->counts)
		perf_patch_counts(dst, image);
	if (image->regs_user | image->regs_intr)
		perf_patch_regs(dst, image);
}

#endif /* _LINUX_PERF_BATCH_H */
