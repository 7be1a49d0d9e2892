// SPDX-License-Identifier: GPL-2.0
/* Runs every TEST() and prints TAP. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "rig.h"

#define MAX_TESTS 200

static struct {
	const char *name;
	void (*function)(void);
} tests[MAX_TESTS];
static unsigned int nr_tests, failures;

void add_test(const char *name, void (*function)(void))
{
	assert(nr_tests < MAX_TESTS);
	tests[nr_tests].name = name;
	tests[nr_tests++].function = function;
}

void expect(uint64_t actual, uint64_t expected, const char *what, const char *file, int line)
{
	if (actual == expected)
		return;
	printf("# %s:%d: %s is %#" PRIx64 ", not %#" PRIx64 "\n", file, line, what, actual,
	       expected);
	failures++;
}

int main(void)
{
	setlinebuf(stdout);
	printf("1..%u\n", nr_tests);
	for (unsigned int i = 0; i < nr_tests; i++) {
		unsigned int before = failures;

		tests[i].function();
		printf("%sok %u - %s\n", failures == before ? "" : "not ", i + 1, tests[i].name);
	}
	return failures != 0;
}
