// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "journal.h"

char *get_run_path(uint32_t seed, enum client client, bool batched, const char *suffix)
{
	char *path;

	if (asprintf(&path, "runs/%u-%s-%s.%s", seed, client == RAW_CLIENT ? "raw" : "perf",
		     batched ? "batched" : "unbatched", suffix) < 0)
		err(1, "asprintf");
	return path;
}

struct journal *map_journal(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0644);
	struct journal *journal;

	if (fd < 0 || ftruncate(fd, sizeof(*journal)))
		err(1, "%s", path);
	journal = mmap(nullptr, sizeof(*journal), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (journal == MAP_FAILED)
		err(1, "mmap %s", path);
	close(fd);
	return journal;
}

void unmap_journal(struct journal *journal)
{
	munmap(journal, sizeof(*journal));
}

uint64_t read_event_clock(const struct journal *journal)
{
	struct timespec now;

	if (journal->plan.clock == PERF_CLOCK)
		return journal->time_zero +
		       ((unsigned __int128)__builtin_ia32_rdtsc() * journal->time_mult >> journal->time_shift);

	clock_gettime(journal->plan.clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
