// SPDX-License-Identifier: GPL-2.0
/* perf record, with the options that come closest to the plan's attributes. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>

#include "client.h"
#include "fork_server.h"
#include "machine.h"

static struct {
	pid_t pid;
	int request_fd, status_fd;
} server;

[[gnu::format(printf, 2, 3)]] static void append_words(struct fork_request *request, const char *format, ...)
{
	size_t length = strlen(request->command);
	va_list arguments;

	va_start(arguments, format);
	length += vsnprintf(request->command + length, sizeof(request->command) - length, format, arguments);
	va_end(arguments);
	CHECK(length < sizeof(request->command), "the command is too long: %s", request->command);
}

static void append_event(struct fork_request *request, const struct plan *plan)
{
	const char *modes = plan->includes_kernel ? "uk" : "u";

	/* This perf does not let tasks inherit an event whose samples read counts. */
	if (plan->cpu_wide && (plan->sample_type & PERF_SAMPLE_READ))
		append_words(request, " -e {r7c4:%s%.*s,rc0:%s}:S", modes, plan->precise_level, "ppp", modes);
	else
		append_words(request, " -e r7c4:%s%.*s", modes, plan->precise_level, "ppp");

	append_words(request, plan->frequency ? " -F %u" : " -c %u", plan->frequency ?: plan->period);
}

static void append_options(struct fork_request *request, const struct plan *plan)
{
	const struct {
		bool selected;
		const char *option;
	} options[] = {
		{ plan->sample_type & PERF_SAMPLE_CPU, "--sample-cpu" },
		{ plan->sample_type & PERF_SAMPLE_PERIOD, "--period" },
		{ plan->sample_type & PERF_SAMPLE_IDENTIFIER, "--sample-identifier" },
		{ plan->sample_type & PERF_SAMPLE_REGS_INTR, "--intr-regs=di" },
		{ plan->sample_type & PERF_SAMPLE_REGS_USER, "--user-regs=di" },
		{ plan->sample_type & PERF_SAMPLE_BRANCH_STACK, "--branch-any" },
		{ plan->sample_type & PERF_SAMPLE_ADDR, "--data --weight" },
		{ plan->clock == CLOCK_MONOTONIC, "--clockid=monotonic" },
		{ plan->clock == CLOCK_MONOTONIC_RAW, "--clockid=monotonic_raw" },
		{ plan->cpu_wide, "--all-cpus" },
		{ plan->records_switches, "--switch-events" },
		{ plan->perf_output == OUTPUT_THREADS, "--threads" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (options[i].selected)
			append_words(request, " %s", options[i].option);
}

/* Start perf under fork_server.so. */
static void start_server(void)
{
	int request_fds[2], status_fds[2];

	CHECK(!pipe2(request_fds, O_CLOEXEC) && !pipe2(status_fds, O_CLOEXEC), "%m");
	server.pid = spawn();
	if (!server.pid) {
		dup2(request_fds[0], STDIN_FILENO);
		dup2(status_fds[1], STDOUT_FILENO);
		setenv("LD_PRELOAD", "./fork_server.so", true);
		setenv("LD_BIND_NOW", "1", true);
		execlp("perf", "perf", nullptr);
		fail("perf: %m");
	}
	close(request_fds[0]);
	close(status_fds[1]);
	server.request_fd = request_fds[1];
	server.status_fd = status_fds[0];
}

/* Run @request on the caller's CPU, and return its wait status. */
static int run_request(const struct fork_request *request)
{
	cpu_set_t cpus;
	int status;

	if (!server.pid)
		start_server();
	CHECK(!sched_getaffinity(0, sizeof(cpus), &cpus) && !sched_setaffinity(server.pid, sizeof(cpus), &cpus),
	      "%m");
	CHECK(write(server.request_fd, request, sizeof(*request)) == sizeof(*request), "%m");
	CHECK(read(server.status_fd, &status, sizeof(status)) == sizeof(status), "the fork server has exited");
	return status;
}

void run_perf_client(const struct journal *journal, const char *journal_path)
{
	const struct plan *plan = &journal->plan;
	char *data_path = get_run_path(plan->seed, PERF_CLIENT, journal->batched, "data");
	char *log_path = get_run_path(plan->seed, PERF_CLIENT, journal->batched, "log");
	bool uses_pipe = plan->perf_output == OUTPUT_PIPE;
	struct fork_request request = {};
	int status;

	/* The workload starts at perf's priority, so the rings must also hold its start-up. */
	append_words(&request, "perf record -B -N --no-bpf-event --synth=no -m %u -o %s",
		     2 * plan->page_count, uses_pipe ? "-" : data_path);
	append_event(&request, plan);
	append_options(&request, plan);
	append_words(&request, " ./program_0 %s", journal_path);

	snprintf(request.stdout_path, sizeof(request.stdout_path), "%s", uses_pipe ? data_path : "/dev/null");
	snprintf(request.stderr_path, sizeof(request.stderr_path), "%s", log_path);

	/* After a signal, perf terminates the workload and then itself. */
	status = run_request(&request);
	if (status != (plan->stop_method == STOP_AT_EXIT ? 0 : SIGTERM))
		fail("seed %u: perf record has wait status %#x; see %s", plan->seed, status, log_path);
	free(data_path);
	free(log_path);
}
