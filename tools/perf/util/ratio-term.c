// SPDX-License-Identifier: GPL-2.0
/*
 * The event term ratio-to-prev=R, for Intel's auto counter reload.
 *
 * The event, with period P, reloads itself and the previous member of its
 * group, which gets the period P / R. That member overflows only where it
 * counts more than once for R counts of the event, and then reloads the event.
 */
#include <errno.h>
#include <linux/bits.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "evsel_config.h"
#include "pmu.h"
#include "pmus.h"
#include "ratio-term.h"

/* The longest period that the hardware reloads. */
#define MAX_PERIOD	BIT_ULL(31)

static int report_error(struct evsel *evsel, const char *requirement)
{
	ui__error("%s: ratio-to-prev needs %s.\n", evsel__name(evsel), requirement);
	return -EINVAL;
}

static int evsel__apply_ratio(struct evsel *evsel, double ratio)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_pmu *pmu = evsel__find_pmu(evsel);
	double prev_period = attr->sample_period / ratio;
	int index = evsel__group_idx(evsel);
	struct evsel *prev;

	if (!pmu || !perf_pmu__has_format(pmu, "acr_mask"))
		return report_error(evsel, "a PMU with auto counter reload");
	if (evsel__is_group_leader(evsel) || index >= 64)
		return report_error(evsel, "a previous event in its group");

	prev = evsel__prev(evsel);
	if (evsel__find_pmu(prev) != pmu)
		return report_error(evsel, "a previous event of the same PMU");
	if (attr->freq || !attr->sample_period)
		return report_error(evsel, "a period, from period= or -c");
	if (attr->sample_period > MAX_PERIOD || prev_period < 1 || prev_period > MAX_PERIOD)
		return report_error(evsel, "period and period / ratio between 1 and 2^31");

	prev->core.attr.freq = 0;
	prev->core.attr.sample_period = prev_period + 0.5;

	/* acr_mask is config2: the group members whose overflow reloads an event. */
	prev->core.attr.config2 |= BIT_ULL(index);
	attr->config2 |= BIT_ULL(index) | BIT_ULL(index - 1);
	return 0;
}

/* Call after evlist__config(). Return 0, or -EINVAL after reporting an error. */
int evlist__apply_ratio_terms(struct evlist *evlist)
{
	struct evsel *evsel;

	/* An event's own period may come from the term of the next one. */
	evlist__for_each_entry_reverse(evlist, evsel) {
		struct evsel_config_term *term = evsel__get_config_term(evsel, RATIO_TO_PREV);
		int err = term ? evsel__apply_ratio(evsel, term->val.ratio_to_prev) : 0;

		if (err)
			return err;
	}

	return 0;
}
