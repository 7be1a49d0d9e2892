/* SPDX-License-Identifier: GPL-2.0 */
/* What the BPF programs leave for the test, in a map that it has mapped. */
#ifndef CPUS_SNAPSHOT_H
#define CPUS_SNAPSHOT_H

#include <linux/perf_event.h>

#define DEPTH		32
#define SNAPSHOTS	300

struct snapshot {
	long size;	/* what the helper returned */
	struct perf_branch_entry entries[DEPTH];
};

struct snapshots {
	__u64 taken, taken_in_handler;
	struct snapshot at_getppid[SNAPSHOTS], in_handler;
};

#endif /* CPUS_SNAPSHOT_H */
