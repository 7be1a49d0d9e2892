// SPDX-License-Identifier: GPL-2.0
/* while_sampling PROGRAM [ARGUMENT...]: run it with a precise event on the kernel of each CPU. */
#include <fcntl.h>
#include <unistd.h>

#include "event.h"

int main(int argc, char **argv)
{
	for (int cpu = sysconf(_SC_NPROCESSORS_ONLN) - 1; cpu >= 0; cpu--) {
		struct event e;

		move_to(cpu);
		e = modest_event(CONDITIONALS, 1009);
		e.pid = -1;
		e.cpu = cpu;
		e.attr.disabled = 0;
		e.attr.exclude_kernel = 0;
		event_open(&e);
		fcntl(e.fd, F_SETFD, 0);
	}
	execvp(argv[1], argv + 1);
	fail("%s: %m", argv[1]);
}
