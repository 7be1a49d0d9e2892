// SPDX-License-Identifier: GPL-2.0
/* Settings of one type of core. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "model.h"

/* A key cut at its dots, or a value cut at its commas. Missing parts are NULL. */
struct parts {
	char text[160];
	char *part[8];
	unsigned int count;
};

static bool split(struct parts *parts, const char *text, const char *separator)
{
	char *rest = parts->text;

	if (snprintf(parts->text, sizeof(parts->text), "%s", text) >= (int)sizeof(parts->text))
		return false;
	while (rest && parts->count < ARRAY_SIZE(parts->part))
		parts->part[parts->count++] = strsep(&rest, separator);
	return !rest;
}

static uint32_t *find_leaf(struct core *core, const struct parts *key)
{
	uint64_t leaf, subleaf;

	if (!parse_number(key->part[1], &leaf))
		return NULL;
	if (leaf == 0x23 && key->count == 3 && parse_number(key->part[2], &subleaf))
		return subleaf < PMU_SUBLEAVES ? core->leaf_23[subleaf] : NULL;
	if (key->count != 2)
		return NULL;
	return leaf == 0xa ? core->leaf_a : leaf == 0x1a ? core->leaf_1a :
	       leaf == 0x1c ? core->leaf_1c : NULL;
}

static const char *set_cpuid(struct core *core, const struct parts *key, const struct parts *value)
{
	uint32_t *regs = find_leaf(core, key);
	uint64_t number;

	if (!regs)
		return "the leaf must be 0xa, 0x1a, 0x1c or one of 0x23.0 to 0x23.5";
	for (unsigned int i = 0; i < 4; i++) {
		if (value->count == 4 && !strcmp(value->part[i], "-"))
			continue;
		if (value->count != 4 || !parse_number(value->part[i], &number) || number >> 32)
			return "expected EAX,EBX,ECX,EDX, each a 32-bit number or - to keep it";
		regs[i] = (uint32_t)number;
	}
	return NULL;
}

static const char *set_event(struct core *core, const struct parts *key, const struct parts *value)
{
	struct core_event event = { .kind = event_kind_named(value->part[0]) };
	unsigned int i = 0;

	if (key->count != 2 || !parse_number(key->part[1], &event.code) || value->count > 3 ||
	    (value->count > 1 && !parse_number(value->part[1], &event.counters)) ||
	    (value->count > 2 && !parse_number(value->part[2], &event.msr)))
		return "expected event.CODE=KIND[,COUNTERS[,MSR]]";
	if (!event.kind)
		return "unknown kind of event (docs/emulator.md lists them)";
	while (i < core->nr_events && core->events[i].code != event.code)
		i++;
	if (i == CORE_EVENTS)
		return "too many events";
	core->events[i] = event;
	core->nr_events += i == core->nr_events;
	return NULL;
}

static const char *set_msr(struct core *core, const struct parts *key, const struct parts *value)
{
	struct core_msr msr;
	unsigned int i = 0;

	if (key->count != 2 || !parse_number(key->part[1], &msr.index) ||
	    value->count != 1 || !parse_number(value->part[0], &msr.valid))
		return "expected msr.INDEX=VALID_BITS";
	while (i < core->nr_msrs && core->msrs[i].index != msr.index)
		i++;
	if (i == CORE_MSRS)
		return "too many MSRs";
	core->msrs[i] = msr;
	core->nr_msrs += i == core->nr_msrs;
	return NULL;
}

#define NUMBERS(field, n) { .name = #field, .offset = offsetof(struct core, field), .count = (n) }

/* A key has a function of its own, or is ->count numbers. */
static const struct core_key {
	const char *name;
	const char *(*set)(struct core *core, const struct parts *key, const struct parts *value);
	size_t offset;
	unsigned int count;
} keys[] = {
	{ .name = "cpuid", .set = set_cpuid },
	{ .name = "event", .set = set_event },
	{ .name = "msr", .set = set_msr },
	NUMBERS(perfmon_ext, 1),
	NUMBERS(perf_capabilities, 1),
	NUMBERS(misc_enable, 1),
	NUMBERS(sources, SOURCES),
	NUMBERS(source_tlb_miss, 1),
	NUMBERS(source_locked, 1),
};

static const struct core_key *find_key(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		size_t length = strlen(keys[i].name);

		if (!strncmp(key, keys[i].name, length) &&
		    (!key[length] || (key[length] == '.' && keys[i].set)))
			return &keys[i];
	}
	return NULL;
}

bool core_has_key(const char *key)
{
	return find_key(key);
}

const char *core_set(struct core *core, const char *key, const char *value)
{
	const struct core_key *info = find_key(key);
	struct parts key_parts = {}, values = {};

	if (!info)
		return "not a key of a core (docs/emulator.md lists them)";
	if (!split(&key_parts, key, ".") || !split(&values, value, ","))
		return "too long";
	if (info->set)
		/* cppcheck-suppress returnDanglingLifetime ; the messages are literals */
		return info->set(core, &key_parts, &values);

	for (unsigned int i = 0; i < info->count; i++)
		if (values.count != info->count ||
		    !parse_number(values.part[i], (uint64_t *)((char *)core + info->offset) + i))
			return info->count == 1 ? "expected a number" : "expected six numbers";
	return NULL;
}
