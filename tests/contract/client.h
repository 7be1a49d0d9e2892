// SPDX-License-Identifier: GPL-2.0
/* The two clients. Each runs the workload of @journal, which is at @journal_path. */
#ifndef CLIENT_H
#define CLIENT_H

#include "journal.h"

/* Leaves the contents of each CPU's ring in a file. */
void run_raw_client(struct journal *journal, const char *journal_path);
/* Leaves a recording, and perf's messages. */
void run_perf_client(const struct journal *journal, const char *journal_path);

#endif
