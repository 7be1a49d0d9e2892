// SPDX-License-Identifier: GPL-2.0
/* Reads a profile, the core files that it names, and the switches given at boot. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct profile profile;

static bool parse_file(const char *path, setting_handler handler, void *context)
{
	char origin[PATH_MAX + 16], *line = NULL;
	FILE *file = fopen(path, "r");
	unsigned int number = 0;
	size_t capacity = 0;
	ssize_t length;
	bool ok = true;

	while (file && ok && (length = getline(&line, &capacity, file)) >= 0) {
		snprintf(origin, sizeof(origin), "%s:%u", path, ++number);
		ok = strlen(line) == (size_t)length;
		if (ok)
			ok = parse_settings(line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3),
					    origin, handler, context);
		else
			fprintf(stderr, "pmu: %s: not ASCII or UTF-8 text\n", origin);
	}
	if (!file || ferror(file)) {
		fprintf(stderr, "pmu: %s: %s\n", path, strerror(errno));
		ok = false;
	}
	free(line);
	if (file)
		fclose(file);
	return ok;
}

static const char *file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static const char *set_in_core(char *key, char *value, void *core)
{
	return core_set(core, key, value);
}

static const char *load_cores(const char *names, const char *profile_path)
{
	char path[PATH_MAX];

	if (profile.nr_cores)
		return "the cores are already named";
	do {
		int length = (int)strcspn(names, ",");

		if (profile.nr_cores == CORE_TYPES)
			return "at most two types of core";
		snprintf(path, sizeof(path), "%.*scores/%.*s.core",
			 (int)(file_name(profile_path) - profile_path), profile_path,
			 length, names);
		if (!parse_file(path, set_in_core, &profile.cores[profile.nr_cores++]))
			return "cannot load that core";
		names += length;
	} while (*names++);
	return NULL;
}

/* A key of a core applies to every type, or to one with the prefix "coreN.". */
static const char *set_in_profile(char *key, char *value, void *profile_path)
{
	const char *error = "name the cores first";

	if (!strcmp(key, "cores"))
		return load_cores(value, profile_path);
	if (!strcmp(key, "pmi_at"))
		return "can be set only at run time";

	if (!strncmp(key, "core", 4) && key[4] && key[5] == '.') {
		unsigned int type = key[4] - '0';

		return type < profile.nr_cores ? core_set(&profile.cores[type], key + 6, value) :
						 "the profile has no such type of core";
	}
	if (!core_has_key(key))
		return switch_set(key, value, false);

	for (unsigned int type = 0; type < profile.nr_cores; type++)
		error = core_set(&profile.cores[type], key, value);
	return error;
}

bool profile_load(const char *path, const char *switch_text)
{
	const char *name = file_name(path);

	switches_reset();
	profile = (struct profile){};
	snprintf(profile.name, sizeof(profile.name), "%.*s", (int)strcspn(name, "."), name);

	if (!parse_file(path, set_in_profile, (void *)path))
		return false;
	if (!profile.nr_cores || !switches.signature) {
		fprintf(stderr, "pmu: %s: a profile needs the keys cores and signature\n", path);
		return false;
	}
	return parse_settings(switch_text, "switches", set_in_profile, (void *)path);
}
