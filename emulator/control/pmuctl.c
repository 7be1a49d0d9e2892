// SPDX-License-Identifier: GPL-2.0
/* The model's switches, tallies and histogram, from the guest's shell. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model_control.h"

struct symbol {
	uint64_t address, count;
	char *name;
};

static struct symbol *symbols;
static size_t nr_symbols;

static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static int by_falling_count(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return (x->count < y->count) - (x->count > y->count);
}

static void add_symbol(uint64_t address, const char *name)
{
	if (!(nr_symbols % 4096)) {
		struct symbol *more = reallocarray(symbols, nr_symbols + 4096, sizeof(*symbols));

		if (!more)
			err(1, "symbols");
		symbols = more;
	}
	symbols[nr_symbols++] = (struct symbol){ .address = address, .name = strdup(name) };
}

static void read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char name[512];
	uint64_t address;

	if (!file)
		err(1, "/proc/kallsyms");
	add_symbol(0, "[unknown]");
	while (fscanf(file, "%" SCNx64 " %*c %511s%*[^\n]", &address, name) == 2)
		if (address)
			add_symbol(address, name);
	fclose(file);
	qsort(symbols, nr_symbols, sizeof(*symbols), by_address);
}

static struct symbol *symbol_at(uint64_t address)
{
	size_t low = 0, high = nr_symbols;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (symbols[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &symbols[low];
}

/* By function, or by instruction within @function. */
static void print_histogram(const char *function)
{
	uint64_t address, count;

	if (!model_set("histogram=off"))
		errx(1, "this machine is not the model");
	read_symbols();
	for (uint32_t i = 0; model_histogram(i, &address, &count); i++) {
		struct symbol *symbol = symbol_at(address);

		symbol->count += count;
		if (function && !strcmp(function, symbol->name))
			printf("%12" PRIu64 " %" PRIx64 "\n", count, address);
	}
	qsort(symbols, nr_symbols, sizeof(*symbols), by_falling_count);
	for (size_t i = 0; !function && i < nr_symbols && symbols[i].count; i++)
		printf("%12" PRIu64 " %s\n", symbols[i].count, symbols[i].name);
}

/* One request, so that the switches change together. */
static void set_switches(char **words)
{
	char text[MODEL_TEXT_MAX];
	size_t length = 0;

	for (; *words; words++) {
		length += snprintf(text + length, sizeof(text) - length, "%s ", *words);
		if (length >= sizeof(text))
			errx(1, "too many switches at once");
	}
	if (!model_set(text))
		errx(1, "the model refused '%s'; the emulator's log says why", text);
}

static void print_tallies(char **names)
{
	uint64_t value;

	for (; *names; names++) {
		if (!model_tally(*names, MODEL_ALL_CPUS, &value))
			errx(1, "the model has no tally '%s'", *names);
		printf("%" PRIu64 "%c", value, names[1] ? ' ' : '\n');
	}
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "set"))
		set_switches(argv + 2);
	else if (argc > 2 && !strcmp(argv[1], "tally"))
		print_tallies(argv + 2);
	else if (argc > 1 && argc < 4 && !strcmp(argv[1], "histogram"))
		print_histogram(argv[2]);
	else
		errx(2, "usage: pmuctl set KEY=VALUE... | tally NAME... | histogram [FUNCTION]");
	return 0;
}
