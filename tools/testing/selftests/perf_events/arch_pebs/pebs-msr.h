/* SPDX-License-Identifier: GPL-2.0 */
/* Reading an MSR of the caller's CPU. Nothing here can write one. */
#ifndef ARCH_PEBS_MSR_H
#define ARCH_PEBS_MSR_H

#include <fcntl.h>

#include "machine.h"

/* Each read() of the result gives the register's value. Negative on failure. */
static inline int msr_open(unsigned int index)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", machine.cpu);
	fd = open(path, O_RDONLY);
	CHECK(fd < 0 || lseek(fd, index, SEEK_SET) == index, "%s: %m", path);
	return fd;
}

/* errno is EIO if the access faults. */
static inline bool msr_read(unsigned int index, __u64 *value)
{
	int fd = msr_open(index);
	bool done;

	if (fd < 0)
		return false;

	done = read(fd, value, sizeof(*value)) == sizeof(*value);
	close(fd);
	return done;
}

#endif /* ARCH_PEBS_MSR_H */
