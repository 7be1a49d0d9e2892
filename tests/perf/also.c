// SPDX-License-Identifier: GPL-2.0
/*
 * ALSO=aux|signal LD_PRELOAD=./also.so perf record ...: each precise event that perf
 * opens also asks for an AUX sample, or for a signal at each overflow.
 */
#define _GNU_SOURCE
#include <asm/fcntl.h>
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static bool also(const char *what)
{
	return !strcmp(getenv("ALSO"), what);
}

long syscall(long number, void *first, long b, long c, long d, long e, long f)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr *attr = first;

	if (also("aux") && number == SYS_perf_event_open && attr->precise_ip)
		attr->sample_type |= PERF_SAMPLE_AUX;
	return real(number, first, b, c, d, e, f);
}

/* perf sets the flags of each event that it polls. */
int fcntl64(int fd, int command, long argument)
{
	int (*real)(int, int, ...) = dlsym(RTLD_NEXT, "fcntl64");

	if (also("signal") && command == F_SETFL)
		argument |= FASYNC;
	return real(fd, command, argument);
}
