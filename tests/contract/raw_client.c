// SPDX-License-Identifier: GPL-2.0
/* A client that opens an event on each CPU, and empties a ring when poll() says so. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "client.h"
#include "event.h"
#include "scheduling.h"

/* The resolution with which the arrival of a record is timed */
constexpr int SNAPSHOT_INTERVAL_MS = 4;
/* Copying a whole ring before freeing any of it can take longer than filling its free part. */
constexpr uint64_t COPY_SIZE = 8192;

struct cpu_events {
	struct event sampler, sibling, sideband;
	int output_fd;
};

static volatile sig_atomic_t stop_requested;

static void request_stop(int)
{
	stop_requested = true;
}

static void apply_target(struct event *event, const struct plan *plan, pid_t pid, int cpu)
{
	event->pid = plan->cpu_wide ? -1 : pid;
	event->cpu = cpu;
	event->attr.inherit = !plan->cpu_wide;
	event->attr.enable_on_exec = !plan->cpu_wide;
	event->attr.exclude_kernel = !plan->includes_kernel;
	event->attr.use_clockid = plan->clock != PERF_CLOCK;
	event->attr.clockid = event->attr.use_clockid ? plan->clock : 0;
	event->attr.sample_id_all = 1;
}

static void request_sideband(struct perf_event_attr *attr, const struct plan *plan)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->context_switch = plan->records_switches;
}

static struct event make_sampler(const struct plan *plan)
{
	struct event sampler = precise_event(CONDITIONALS, plan->frequency ?: plan->period);
	struct perf_event_attr *attr = &sampler.attr;

	sampler.pages = plan->page_count;
	attr->freq = plan->frequency != 0;
	attr->precise_ip = plan->precise_level;
	attr->sample_type = plan->sample_type;
	attr->read_format = plan->read_format;
	attr->sample_regs_intr = plan->sample_type & PERF_SAMPLE_REGS_INTR ? REG(DI) : 0;
	attr->sample_regs_user = plan->sample_type & PERF_SAMPLE_REGS_USER ? REG(DI) : 0;
	attr->branch_sample_type = plan->sample_type & PERF_SAMPLE_BRANCH_STACK ? PERF_SAMPLE_BRANCH_ANY : 0;
	attr->watermark = plan->watermark != 0;
	attr->wakeup_watermark = plan->watermark;
	if (!plan->separate_sideband_event)
		request_sideband(attr, plan);
	return sampler;
}

static void open_events(struct cpu_events *events, struct journal *journal, pid_t pid, int cpu)
{
	const struct plan *plan = &journal->plan;
	struct event_summary *summary = &journal->events[cpu];
	char *path = get_run_path(plan->seed, RAW_CLIENT, journal->batched, cpu ? "ring1" : "ring0");

	events->output_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	CHECK(events->output_fd >= 0, "%s: %m", path);
	free(path);

	events->sampler = make_sampler(plan);
	apply_target(&events->sampler, plan, pid, cpu);
	event_open(&events->sampler);
	journal->attr = events->sampler.attr;

	events->sibling = counting_event(INSTRUCTIONS);
	if (plan->read_format & PERF_FORMAT_GROUP) {
		apply_target(&events->sibling, plan, pid, cpu);
		events->sibling.attr.disabled = 0;
		events->sibling.leader = &events->sampler;
		event_open(&events->sibling);
	}

	events->sideband = software_event(PERF_COUNT_SW_DUMMY);
	if (plan->separate_sideband_event) {
		apply_target(&events->sideband, plan, pid, cpu);
		request_sideband(&events->sideband.attr, plan);
		events->sideband.attr.read_format = PERF_FORMAT_LOST;
		events->sideband.attr.sample_type = plan->sample_type & SAMPLE_ID_FIELDS;
		event_open(&events->sideband);
		event_ioctl(&events->sideband, PERF_EVENT_IOC_SET_OUTPUT, events->sampler.fd);
	}

	event_ioctl(&events->sampler, PERF_EVENT_IOC_ID, (unsigned long)&summary->id);
	strcpy(summary->batching_status, event_batching(&events->sampler));
}

static void enable_events(struct cpu_events *events)
{
	if (events->sideband.fd >= 0)
		event_ioctl(&events->sideband, PERF_EVENT_IOC_ENABLE, 0);
	event_ioctl(&events->sampler, PERF_EVENT_IOC_ENABLE, 0);
}

static void close_events(struct cpu_events *events)
{
	event_close(&events->sideband);
	event_close(&events->sibling);
	event_close(&events->sampler);
	close(events->output_fd);
}

static void read_counts(struct event *event, uint64_t *count, uint64_t *lost_count)
{
	__u64 words[16];
	ssize_t size = read(event->fd, words, sizeof(words));
	struct read_values values;

	CHECK(size > 0, "%m");
	parse_read_values(&values, event->attr.read_format, words);
	*count = values.counts[0];
	*lost_count = values.lost_counts ? values.lost_counts[0] : 0;
}

static uint64_t read_head(const struct cpu_events *events)
{
	return __atomic_load_n(&events->sampler.page->data_head, __ATOMIC_ACQUIRE);
}

static void take_snapshot(struct journal *journal, const struct cpu_events *events)
{
	struct ring_snapshot *snapshot = &journal->snapshots[journal->snapshot_count];

	CHECK(journal->snapshot_count++ < MAX_SNAPSHOT_COUNT, "seed %u: the workload does not end",
	      journal->plan.seed);
	snapshot->time_ns = read_event_clock(journal);
	for (int pass = 0; pass < 2; pass++)
		for (int cpu = 0; cpu < CPU_COUNT; cpu++)
			snapshot->heads[pass][cpu] = read_head(&events[cpu]);
}

static void save_ring(struct cpu_events *events)
{
	struct perf_event_mmap_page *page = events->sampler.page;
	uint64_t head = read_head(events), tail = page->data_tail;

	while (tail < head) {
		uint64_t offset = tail % page->data_size;
		ssize_t size = MIN(MIN(head - tail, page->data_size - offset), COPY_SIZE);

		CHECK(write(events->output_fd, (char *)page + page->data_offset + offset, size) == size, "%m");
		tail += size;
		__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	}
}

/* Return when the workload has exited or asked for the stop. A timeout empties no ring. */
static void follow_rings(struct journal *journal, struct cpu_events *events, pid_t pid)
{
	uint64_t first_read_ns = read_event_clock(journal) + journal->plan.reader_delay_ms * 1000000ULL;
	struct pollfd fds[CPU_COUNT + 1] = { [CPU_COUNT] = { syscall(SYS_pidfd_open, pid, 0), POLLIN } };
	short pending_events[CPU_COUNT] = {};

	CHECK(fds[CPU_COUNT].fd >= 0, "pidfd_open: %m");
	for (int cpu = 0; cpu < CPU_COUNT; cpu++)
		fds[cpu] = (struct pollfd) { events[cpu].sampler.fd, POLLIN };

	while (!stop_requested && !fds[CPU_COUNT].revents && !((fds[0].revents | fds[1].revents) & POLLHUP)) {
		poll(fds, ARRAY_SIZE(fds), SNAPSHOT_INTERVAL_MS);
		take_snapshot(journal, events);
		for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
			pending_events[cpu] |= fds[cpu].revents;
			if (pending_events[cpu] && read_event_clock(journal) >= first_read_ns) {
				save_ring(&events[cpu]);
				pending_events[cpu] = 0;
			}
		}
	}
	close(fds[CPU_COUNT].fd);
}

/* The child executes the workload when *@start_fd is closed. */
static pid_t prepare_workload(const char *journal_path, int *start_fd)
{
	int fds[2];
	pid_t pid;

	CHECK(!pipe2(fds, O_CLOEXEC), "%m");
	pid = spawn();
	if (!pid) {
		close(fds[1]);
		set_priority(0, WORKLOAD_PRIORITY);
		CHECK(!read(fds[0], &pid, 1), "%m");
		execl("./program_0", "./program_0", journal_path, nullptr);
		fail("program_0: %m");
	}
	close(fds[0]);
	*start_fd = fds[1];
	return pid;
}

void run_raw_client(struct journal *journal, const char *journal_path)
{
	enum stop_method stop_method = journal->plan.stop_method;
	struct cpu_events events[CPU_COUNT];
	int start_fd;
	pid_t pid = prepare_workload(journal_path, &start_fd);

	stop_requested = false;
	signal(SIGINT, request_stop);
	signal(SIGTERM, request_stop);
	for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
		open_events(&events[cpu], journal, pid, cpu);
		if (journal->plan.cpu_wide)
			enable_events(&events[cpu]);
	}
	close(start_fd);

	follow_rings(journal, events, pid);
	if (stop_method == STOP_AT_EXIT)
		reap(pid);

	for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
		struct event_summary *summary = &journal->events[cpu];
		uint64_t unused_count;

		if (stop_method == STOP_BY_DISABLE)
			event_ioctl(&events[cpu].sampler, PERF_EVENT_IOC_DISABLE, 0);
		read_counts(&events[cpu].sampler, &summary->count, &summary->lost_count);
		save_ring(&events[cpu]);
		if (events[cpu].sideband.fd >= 0)
			read_counts(&events[cpu].sideband, &unused_count, &summary->sideband_lost_count);
		close_events(&events[cpu]);
	}

	if (stop_method != STOP_AT_EXIT) {
		kill(pid, SIGKILL);
		waitpid(pid, nullptr, 0);
	}
}
