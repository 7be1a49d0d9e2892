// SPDX-License-Identifier: GPL-2.0
/* Open a row's events and count what they deliver. */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define PAGE_SIZE	4096

static void open_event(struct session *session, const struct row *row,
		       struct perf_event_attr *attr, int leader)
{
	int fd = syscall(SYS_perf_event_open, attr, row->system_wide ? -1 : 0,
			 row->system_wide ? 0 : -1, leader, 0);

	if (fd < 0)
		err(1, "%s: perf_event_open", row->name);
	session->fds[session->nr++] = fd;
}

/* With PERF_SAMPLE_READ the other events count in the first one's group. Else they sample. */
void session_open(struct session *session, const struct row *row)
{
	struct perf_event_attr attr = row->attr;
	bool group = attr.sample_type & PERF_SAMPLE_READ;

	*session = (struct session) {};
	attr.type = PERF_TYPE_RAW;
	attr.size = sizeof(attr);
	attr.disabled = 1;
	attr.exclude_kernel = !row->count_kernel;
	open_event(session, row, &attr, -1);

	session->page = mmap(NULL, (1 + (row->pages ?: 128)) * PAGE_SIZE, PROT_READ | PROT_WRITE,
			     MAP_SHARED, session->fds[0], 0);
	if (session->page == MAP_FAILED)
		err(1, "%s: mmap", row->name);

	if (group) {
		attr.sample_period = 0;
		attr.precise_ip = 0;
		attr.disabled = 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(row->others) && row->others[i]; i++) {
		attr.config = row->others[i];
		open_event(session, row, &attr, group ? session->fds[0] : -1);
		if (!group && ioctl(session->fds[i + 1], PERF_EVENT_IOC_SET_OUTPUT, session->fds[0]))
			err(1, "%s: PERF_EVENT_IOC_SET_OUTPUT", row->name);
	}
}

void session_ioctl(struct session *session, unsigned long request)
{
	for (unsigned int i = 0; i < session->nr; i++)
		if (ioctl(session->fds[i], request, 0))
			err(1, "ioctl");
}

/* Take the page faults of the first pass through the ring. */
void session_touch(struct session *session)
{
	const volatile char *data = (char *)session->page + PAGE_SIZE;

	for (size_t at = 0; at < session->page->data_size; at += PAGE_SIZE)
		(void)data[at];
}

/* Count the records from @at to @end. Offsets wrap at @mask. */
static void count(const char *data, uint64_t at, uint64_t end, uint64_t mask, struct yield *yield)
{
	while (at < end) {
		const struct perf_event_header *header = (void *)&data[at & mask];

		switch (header->type) {
		case PERF_RECORD_SAMPLE:
			yield->samples++;
			yield->bytes += header->size;
			break;
		case PERF_RECORD_LOST:
			yield->lost += *(uint64_t *)&data[(at + 16) & mask];
			break;
		case PERF_RECORD_LOST_SAMPLES:
			yield->lost += *(uint64_t *)&data[(at + 8) & mask];
			break;
		case PERF_RECORD_THROTTLE:
			errx(1, "the kernel throttled an event");
		}
		if (!header->size)
			errx(1, "a record has no size");
		at += header->size;
	}
}

void session_read(struct session *session, struct yield *yield)
{
	struct perf_event_mmap_page *page = session->page;
	uint64_t head;

	if (!page)
		return;

	head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	count((char *)page + PAGE_SIZE, page->data_tail, head, page->data_size - 1, yield);
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

void session_close(struct session *session)
{
	munmap(session->page, PAGE_SIZE + session->page->data_size);
	while (session->nr)
		close(session->fds[--session->nr]);
}

void read_perf_data(struct yield *yield)
{
	/* The words of the file's header that locate the records. */
	enum { DATA_OFFSET = 5, DATA_SIZE };
	int fd = open(PERF_DATA, O_RDONLY);
	uint64_t *file = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);

	if (file == MAP_FAILED)
		err(1, PERF_DATA);
	count((char *)file + file[DATA_OFFSET], 0, file[DATA_SIZE], UINT64_MAX, yield);
}
