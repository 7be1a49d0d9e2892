// SPDX-License-Identifier: GPL-2.0
/*
 * --sort reg_NAME: the value of a sampled scalar register.
 *
 * The names depend on the architecture of the recording, so each name on the
 * command line is given one of a fixed number of sort entries.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "perf_regs.h"
#include "sample.h"
#include "sort.h"
#include "sort-reg.h"

#define KEY_PREFIX	"reg_"
#define KEY_PREFIX_LEN	(sizeof(KEY_PREFIX) - 1)

/**
 * struct reg_key - One reg_NAME sort key.
 * @entry: Its callbacks. The header is the key's name, or NULL if it is unused.
 * @resolved: Whether @id is valid.
 * @id: The register's mask bit, in the original and in the extended layout.
 */
struct reg_key {
	struct sort_entry entry;
	bool resolved;
	int id[2];
};

static struct reg_key keys[MAX_REG_SORT_KEYS];

static bool read_reg(const struct reg_key *key, struct regs_dump *regs, u64 *value)
{
	return regs &&
	       !perf_reg_value(value, regs, key->id[!!(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD)]);
}

static void reg_key__read_sample(int index, struct hist_entry *he, struct perf_sample *sample)
{
	struct reg_key *key = &keys[index];
	u64 *value = &he->reg_values[index];

	if (!key->resolved) {
		const char *arch = perf_env__arch(evsel__env(hists_to_evsel(he->hists)));
		const char *name = key->entry.se_header + KEY_PREFIX_LEN;

		key->id[0] = perf_reg_id(name, arch, /*simd_abi=*/false);
		key->id[1] = perf_reg_id(name, arch, /*simd_abi=*/true);
		key->resolved = true;
	}

	if (read_reg(key, perf_sample__find_intr_regs(sample), value) ||
	    read_reg(key, perf_sample__find_user_regs(sample), value))
		he->reg_valid_mask |= BIT(index);
}

static int64_t reg_key__cmp(int index, struct hist_entry *left, struct hist_entry *right)
{
	bool left_valid = left->reg_valid_mask & BIT(index);
	bool right_valid = right->reg_valid_mask & BIT(index);
	u64 left_value = left->reg_values[index], right_value = right->reg_values[index];

	if (left_valid != right_valid)
		return left_valid - right_valid;

	return (left_value < right_value) - (left_value > right_value);
}

static int reg_key__snprintf(int index, struct hist_entry *he, char *bf, size_t size,
			     unsigned int width)
{
	char value[24] = "unknown";

	if (he->reg_valid_mask & BIT(index))
		scnprintf(value, sizeof(value), "0x%" PRIx64, he->reg_values[index]);

	return scnprintf(bf, size, "%-*.*s", width, width, value);
}

static bool evsel__samples_reg(struct evsel *evsel, const char *name)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	int id = perf_reg_id(name, perf_env__arch(evsel__env(evsel)),
			     attr->sample_simd_regs_enabled);
	u64 mask = 0;

	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		mask |= attr->sample_regs_intr;
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		mask |= attr->sample_regs_user;

	return id >= 0 && (mask & BIT_ULL(id));
}

/* Report an error for the sort key @key_name unless an event samples @reg_name. */
int sort_reg__check_sampled(struct evlist *evlist, const char *key_name, const char *reg_name)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__samples_reg(evsel, reg_name))
			return 0;
	}

	ui__error("The sort key '%s' needs a register that was not sampled. Add -I%s.\n",
		  key_name, reg_name);
	return -EINVAL;
}

static int reg_key__check(const struct sort_entry *se, struct evlist *evlist)
{
	const char *name = se->se_header + KEY_PREFIX_LEN;
	const char *arch = perf_env__arch(evlist->env);

	if (perf_reg_id(name, arch, /*simd_abi=*/true) < 0) {
		ui__error("The sort key '%s' names no scalar register of %s.\n"
			  "See 'perf record -I?'.\n",
			  se->se_header, arch);
		return -EINVAL;
	}

	return sort_reg__check_sampled(evlist, se->se_header, name);
}

/* The callbacks of a sort entry take no context, so bind each to its index. */
#define DEFINE_REG_KEY(n)								\
static void reg##n##_read_sample(struct hist_entry *he, struct perf_sample *sample)	\
{											\
	reg_key__read_sample(n, he, sample);						\
}											\
static int64_t reg##n##_cmp(struct hist_entry *left, struct hist_entry *right)		\
{											\
	return reg_key__cmp(n, left, right);						\
}											\
static int reg##n##_snprintf(struct hist_entry *he, char *bf, size_t size,		\
			     unsigned int width)					\
{											\
	return reg_key__snprintf(n, he, bf, size, width);				\
}

#define REG_KEY(n) {						\
	.entry = {						\
		.se_cmp		= reg##n##_cmp,			\
		.se_snprintf	= reg##n##_snprintf,		\
		.se_read_sample	= reg##n##_read_sample,		\
		.se_check	= reg_key__check,		\
		.se_width_idx	= HISTC_REG,			\
	},							\
}

DEFINE_REG_KEY(0)
DEFINE_REG_KEY(1)
DEFINE_REG_KEY(2)
DEFINE_REG_KEY(3)
DEFINE_REG_KEY(4)
DEFINE_REG_KEY(5)
DEFINE_REG_KEY(6)
DEFINE_REG_KEY(7)

static struct reg_key keys[MAX_REG_SORT_KEYS] = {
	REG_KEY(0), REG_KEY(1), REG_KEY(2), REG_KEY(3),
	REG_KEY(4), REG_KEY(5), REG_KEY(6), REG_KEY(7),
};

/* Return the index of @key_name, -ESRCH if it is no reg_NAME key, or another error. */
int sort_reg__findnew_key(const char *key_name)
{
	if (strncasecmp(key_name, KEY_PREFIX, KEY_PREFIX_LEN))
		return -ESRCH;

	for (int index = 0; index < MAX_REG_SORT_KEYS; index++) {
		struct sort_entry *se = &keys[index].entry;

		if (!se->se_header)
			se->se_header = strdup(key_name);
		if (!se->se_header)
			return -ENOMEM;
		if (!strcasecmp(se->se_header, key_name))
			return index;
	}

	ui__error("At most %d registers can be sort keys.\n", MAX_REG_SORT_KEYS);
	return -EINVAL;
}

struct sort_entry *sort_reg__get_entry(int index)
{
	return &keys[index].entry;
}
