// SPDX-License-Identifier: GPL-2.0
/* What a profiler makes of a sample: search back through the side-band records. */
#include <string.h>

#include "ring.h"

struct comm_record {
	struct perf_event_header header;
	pid_t pid, tid;
	char comm[];
};

struct fork_record {
	struct perf_event_header header;
	pid_t pid, parent_pid, tid, parent_tid;
};

struct mmap2_record {
	struct perf_event_header header;
	pid_t pid, tid;
	uint64_t address, length, offset, file_id[3];
	uint32_t protection, flags;
	char path[];
};

static const char *find_comm(const struct record_list *list, const struct record *record, pid_t tid)
{
	while (record-- != list->records) {
		const struct comm_record *comm = (const void *)record->header;
		const struct fork_record *fork = (const void *)record->header;

		if (record->header->type == PERF_RECORD_COMM && comm->tid == tid)
			return comm->comm;
		if (record->header->type == PERF_RECORD_FORK && fork->tid == tid)
			tid = fork->parent_tid;
	}
	return "[unknown]";
}

static const char *find_file_name(const struct record_list *list, const struct record *record, pid_t pid,
				  uint64_t ip)
{
	while (record-- != list->records) {
		const struct mmap2_record *mapping = (const void *)record->header;
		const struct fork_record *fork = (const void *)record->header;

		if (record->header->type == PERF_RECORD_MMAP2 && mapping->pid == pid &&
		    ip - mapping->address < mapping->length)
			return basename(mapping->path);
		if (record->header->type == PERF_RECORD_FORK && fork->pid == pid)
			pid = fork->parent_pid;
	}
	return "[unknown]";
}

void resolve_sample(const struct record_list *list, const struct record *sample,
		    struct observation *observation)
{
	snprintf(observation->comm, sizeof(observation->comm), "%s", find_comm(list, sample, observation->tid));
	snprintf(observation->file_name, sizeof(observation->file_name), "%s",
		 find_file_name(list, sample, observation->pid, observation->ip));
}
