// SPDX-License-Identifier: GPL-2.0
/* Settings of the whole machine. */
#include <stdio.h>
#include <string.h>

#include "settings.h"

struct switches switches;

static const struct switch_info {
	const char *name;
	uint64_t *value;
	uint64_t initial;
	const char *words;
	bool boot_only;
} table[] = {
#define BOOT(name, initial, words)	{ #name, &switches.name, initial, words, true },
#define RUN(name, initial, words)	{ #name, &switches.name, initial, words, false },
	BOOT_SWITCHES(BOOT)
	RUN_SWITCHES(RUN)
};

static const struct timing_switch {
	const char *name;
	struct range *value;
	struct range realistic;
} timing_table[] = {
#define TIMING(name, minimum, maximum)	{ #name, &switches.name, { minimum, maximum } },
	TIMING_SWITCHES(TIMING)
};

static const char *set_timing(const char *text)
{
	static const struct range zero;
	bool exact = !strcmp(text, "exact");

	if (!exact && strcmp(text, "realistic"))
		return "expected realistic|exact";
	for (size_t i = 0; i < ARRAY_SIZE(timing_table); i++)
		*timing_table[i].value = exact ? zero : timing_table[i].realistic;
	return NULL;
}

static const char *set_range(struct range *value, const char *text)
{
	struct range range;

	if (!parse_range(text, &range))
		return "expected a number, or MIN..MAX with MIN <= MAX";
	*value = range;
	return NULL;
}

void switches_reset(void)
{
	set_timing("realistic");
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		*table[i].value = table[i].initial;
}

static bool parse_word(const char *words, const char *text, uint64_t *position)
{
	uint64_t number;
	bool numeric = parse_number(text, &number);

	for (uint64_t i = 0; *words; i++) {
		size_t length = strcspn(words, "|");

		if (numeric ? number == i :
			      length == strlen(text) && !strncmp(words, text, length)) {
			*position = i;
			return true;
		}
		words += length + !!words[length];
	}
	return false;
}

static const char *set(const struct switch_info *info, const char *text)
{
	static char error[160];
	uint64_t value;

	if (info->words ? parse_word(info->words, text, &value) : parse_number(text, &value)) {
		*info->value = value;
		return NULL;
	}
	snprintf(error, sizeof(error), "expected %s", info->words ? info->words : "a number");
	return error;
}

const char *switch_set(const char *key, const char *value, bool running)
{
	if (!strcmp(key, "timing"))
		return set_timing(value);
	for (size_t i = 0; i < ARRAY_SIZE(timing_table); i++)
		if (!strcmp(key, timing_table[i].name))
			return set_range(timing_table[i].value, value);

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (strcmp(key, table[i].name))
			continue;
		if (running && table[i].boot_only)
			return "can be set only at boot";
		return set(&table[i], value);
	}
	return running && core_has_key(key) ? "can be set only at boot" :
					      "unknown key (docs/emulator.md lists them)";
}
