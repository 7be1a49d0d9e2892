/* SPDX-License-Identifier: GPL-2.0 */
/* The model's switches and tallies, for tests built on the selftests' library. */
#ifndef GUEST_MODEL_H
#define GUEST_MODEL_H

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "event.h"
#include "model_control.h"

/* The step's arguments are the leaf and the text. */
asm(".pushsection .text\n"
    "step_model:\n"
    "	mov 8(%r15), %rax\n"
    "	mov 16(%r15), %rdx\n"
    "	cpuid\n"
    "	add $48, %r15\n"
    "	jmp *(%r15)\n"
    ".popsection");

extern const char step_model[];

/* A step that sets switches. @text must be in memory that the program has touched. */
#define SET(text)	STEP(model, MODEL_SET, text, 0, 0)

static inline void __attribute__((format(printf, 1, 2))) set(const char *format, ...)
{
	char text[MODEL_TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	CHECK(model_set(text), "%s", text);
}

static inline __u64 tally(const char *name)
{
	uint64_t value;

	CHECK(model_tally(name, MODEL_ALL_CPUS, &value), "%s", name);
	return value;
}

/* Write to a file of the kernel. */
static inline void put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0)
		skip("the kernel has no %s", path);
	CHECK(write(fd, text, strlen(text)) > 0, "%s: %m", path);
	close(fd);
}

#endif
