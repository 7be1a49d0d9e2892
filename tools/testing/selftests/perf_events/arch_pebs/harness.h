/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixtures that all tests share. A test of "pebs" runs once. A test of
 * "mode" runs twice: batched, and with an interrupt for each record.
 */
#ifndef ARCH_PEBS_HARNESS_H
#define ARCH_PEBS_HARNESS_H

#include <sched.h>

#include "../../kselftest_harness.h"
#include "event.h"

static inline void setup(struct __test_metadata *_metadata)
{
	machine_setup(_metadata->results->reason, sizeof(_metadata->results->reason));
	need_pebs();
	keep_others_away();
	skip_if_throttled = true;
}

FIXTURE(pebs) {};

FIXTURE_SETUP(pebs)
{
	setup(_metadata);
}

FIXTURE_TEARDOWN_PARENT(pebs)
{
	machine_restore();
}

FIXTURE(mode) {};

FIXTURE_VARIANT(mode) {
	bool single;
};

FIXTURE_VARIANT_ADD(mode, batched) {
	.single = false,
};

FIXTURE_VARIANT_ADD(mode, single) {
	.single = true,
};

FIXTURE_SETUP(mode)
{
	setup(_metadata);
	default_wakeup_events = variant->single;
}

FIXTURE_TEARDOWN_PARENT(mode)
{
	machine_restore();
}

#endif /* ARCH_PEBS_HARNESS_H */
