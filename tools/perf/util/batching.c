// SPDX-License-Identifier: GPL-2.0
/*
 * Precise events whose samples the kernel delivers in batches.
 *
 * The kernel decides, and shows the status in the event's fdinfo as
 * "batching:<tab>yes" or "batching:<tab>no REASON". This file does not repeat
 * the kernel's rules.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "batching.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"

static const struct {
	const char *reason;
	const char *cause;
} causes[] = {
	{ "aux",	   "--aux-sample copies the trace at each sample" },
	{ "callchain",	   "-g or --call-graph walks the stack at each sample" },
	{ "cgroup",	   "--all-cgroups looks up the cgroup at each sample" },
	{ "clock",	   "the clock (-k, or the default) does not run on the TSC" },
	{ "handler",	   "a BPF filter (--filter) or a signal handles each sample" },
	{ "page-size",	   "--phys-data and the page size options walk the page tables" },
	{ "period",	   "the period (-c) is too long for the hardware to reload" },
	{ "raw",	   "-R asks for raw data" },
	{ "read",	   ":S reads a group member that the hardware cannot put in the record" },
	{ "segment-regs",  "-I or --user-regs includes cs or ss; name the registers without them" },
	{ "sysctl",	   "kernel.perf_event_batching is 0" },
	{ "user-regs",	   "--user-regs on an event that also samples the kernel; add :u" },
	{ "user-stack",	   "--call-graph dwarf copies the stack at each sample" },
	{ "wakeup-events", "--no-buffering wakes perf at each sample" },
};

static const char *cause_of(const char *reason)
{
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (!strcmp(reason, causes[i].reason))
			return causes[i].cause;
	}
	return reason;
}

/*
 * Return the value of the "batching" line, which the caller frees, or NULL for
 * an event without one: other kernels and other PMUs do not have it.
 */
static char *evsel__read_batching_status(struct evsel *evsel)
{
	static const char key[] = "batching:\t";
	char path[64], *info, *status;
	size_t size;
	int *fd;

	if (!evsel->core.attr.precise_ip || !evsel->core.fd)
		return NULL;

	fd = xyarray__entry(evsel->core.fd, 0, 0);
	scnprintf(path, sizeof(path), "self/fdinfo/%d", fd ? *fd : -1);
	if (procfs__read_str(path, &info, &size))
		return NULL;

	status = strstr(info, key);
	if (status) {
		status += strlen(key);
		status = strndup(status, strcspn(status, "\n"));
	}
	free(info);
	return status;
}

/* Whether @evsel belongs to a driver that can batch samples. */
bool evsel__has_batching_status(struct evsel *evsel)
{
	char *status = evsel__read_batching_status(evsel);
	bool present = status;

	free(status);
	return present;
}

/*
 * Print the status of each event with -v, and return whether the samples of any
 * can arrive late. Call with all events open and filtered, since both can
 * change a status.
 */
bool evlist__probe_batching(struct evlist *evlist)
{
	bool may_batch = false;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		char *status = evsel__read_batching_status(evsel);

		if (!status)
			continue;

		if (strstarts(status, "no "))
			pr_debug("%s: not batched: %s\n", evsel__name(evsel), cause_of(status + 3));
		else
			pr_debug("%s: batched\n", evsel__name(evsel));

		/* The sysctl can change while the event is open. */
		may_batch |= !strcmp(status, "yes") || !strcmp(status, "no sysctl");
		free(status);
	}
	return may_batch;
}

static void evsel__flush_batched_samples(struct evsel *evsel)
{
	struct xyarray *fds = evsel->core.fd;
	/* The kernel's limit for the read format of a group */
	char values[SZ_16K];

	for (int cpu = 0; cpu < xyarray__max_x(fds); cpu++) {
		for (int thread = 0; thread < xyarray__max_y(fds); thread++) {
			int fd = *(int *)xyarray__entry(fds, cpu, thread);

			if (fd >= 0 && read(fd, values, sizeof(values)) < 0)
				pr_warning("Cannot flush the samples of %s: %m\n",
					   evsel__name(evsel));
		}
	}
}

/*
 * Make the kernel write all samples taken so far to the ring buffers. read()
 * does that for an event and its inherited children, and leaves them running.
 */
void evlist__flush_batched_samples(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.precise_ip && evsel->core.fd)
			evsel__flush_batched_samples(evsel);
	}
}
