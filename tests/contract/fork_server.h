// SPDX-License-Identifier: GPL-2.0
/* The protocol of fork_server.so: a request on standard input, a wait status on standard output. */
#ifndef FORK_SERVER_H
#define FORK_SERVER_H

struct fork_request {
	/* Words with single spaces between them */
	char command[512];
	char stdout_path[64], stderr_path[64];
};

#endif
