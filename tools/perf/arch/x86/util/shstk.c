// SPDX-License-Identifier: GPL-2.0
/* Tell the user whether the kernel takes a task's call chains from its shadow stack. */
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>

#include "util/callchain.h"
#include "util/debug.h"

void arch__report_user_unwinder(pid_t pid)
{
	char path[32], *status;
	bool has_shadow_stack;
	size_t size;
	int enabled;

	scnprintf(path, sizeof(path), "%d/status", pid);
	if (procfs__read_str(path, &status, &size))
		return;

	has_shadow_stack = strstr(status, "\nx86_Thread_features:\tshstk");
	free(status);

	if (!has_shadow_stack)
		pr_debug("task %d has no shadow stack: its call chains follow frame pointers\n",
			 pid);
	else if (sysctl__read_int("kernel/perf_event_shadow_stack", &enabled) || !enabled)
		pr_debug("task %d has a shadow stack, but kernel.perf_event_shadow_stack is not 1: its call chains follow frame pointers\n",
			 pid);
	else
		pr_debug("task %d has a shadow stack: its call chains come from there\n", pid);
}
