// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into perf, this calls perf's main() in a child for each request.
 * Loading perf's libraries once saves two thirds of what a short recording costs.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fork_server.h"

enum { MAX_WORD_COUNT = 48 };

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini,
			   void *loader_fini, void *stack_end);

static main_function *program_main;

static void redirect_output(int fd, const char *path)
{
	int file_fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	if (file_fd < 0 || dup2(file_fd, fd) < 0)
		err(1, "%s", path);
}

[[noreturn]] static void run_request(struct fork_request *request)
{
	char *words[MAX_WORD_COUNT + 1] = {}, *rest = request->command;
	int word_count = 0;

	while (rest && word_count < MAX_WORD_COUNT)
		words[word_count++] = strsep(&rest, " ");
	redirect_output(STDOUT_FILENO, request->stdout_path);
	redirect_output(STDERR_FILENO, request->stderr_path);
	exit(program_main(word_count, words, environ));
}

static int serve_requests(int, char **, char **)
{
	struct fork_request request;

	unsetenv("LD_PRELOAD");
	unsetenv("LD_BIND_NOW");
	while (read(STDIN_FILENO, &request, sizeof(request)) == sizeof(request)) {
		pid_t pid = fork();
		int status;

		if (!pid)
			run_request(&request);
		if (pid < 0 || waitpid(pid, &status, 0) != pid || write(STDOUT_FILENO, &status, sizeof(status)) < 0)
			err(1, "%s", request.command);
	}
	return 0;
}

int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini, void *loader_fini,
		      void *stack_end)
{
	start_function *start = dlsym(RTLD_NEXT, "__libc_start_main");

	program_main = main;
	return start(serve_requests, argc, argv, init, fini, loader_fini, stack_end);
}
