// SPDX-License-Identifier: GPL-2.0
/* The KEY=VALUE syntax that profiles and switches share. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"

/* Decimal or 0x; a leading zero does not mean octal. */
bool parse_number(const char *text, uint64_t *number)
{
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return false;
	errno = 0;
	*number = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

/* "N", or "MIN..MAX" with MIN <= MAX. */
bool parse_range(const char *text, struct range *range)
{
	const char *separator = strstr(text, "..");
	char *first = strndup(text, separator ? (size_t)(separator - text) : strlen(text));
	bool valid = parse_number(first, &range->min) &&
		     parse_number(separator ? separator + 2 : text, &range->max);

	free(first);
	return valid && range->min <= range->max;
}

static bool joins(char c)
{
	return c == '=' || c == ',';
}

/* Leave lower-case words with one space between them, and no comment. */
static void normalise(char *text)
{
	bool gap = false;
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (*in == '#') {
			in += strcspn(in, "\r\n") - 1;
		} else if (isspace((unsigned char)*in)) {
			gap = true;
		} else {
			if (gap && out > text && !joins(out[-1]) && !joins(*in))
				*out++ = ' ';
			*out++ = (char)tolower((unsigned char)*in);
			gap = false;
		}
	}
	*out = '\0';
}

/* Give each setting in @text to @handler. Stop at the first bad one, and report it. */
bool parse_settings(const char *text, const char *origin, setting_handler handler, void *context)
{
	char *copy = strdup(text), *rest, *value;
	const char *error = NULL;

	if (!copy)
		abort();
	normalise(copy);
	for (char *key = strtok_r(copy, " ", &rest); key && !error;
	     key = strtok_r(NULL, " ", &rest)) {
		value = strchr(key, '=');
		if (value)
			*value++ = '\0';
		error = value ? handler(key, value, context) : "expected KEY=VALUE";
		if (error)
			fprintf(stderr, "pmu: %s: %s%s%s: %s\n", origin, key, value ? "=" : "",
				value ? value : "", error);
	}
	free(copy);
	return !error;
}
