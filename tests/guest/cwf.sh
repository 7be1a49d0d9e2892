#!/bin/bash
# Clearwater Forest: every selftest, damaged records and ill-timed interrupts.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

APPEND=init_on_free=1 MHZ=$SLOW_MHZ suite cwf "run buffer -t held_only_while_in_use
	$(value_tests "$E_CORE"); run damage; run interrupt; run period; run nmi"
check "SysRq-p touches no missing register" guest "$PRELUDE
	while_sampling sh -c 'echo p >/proc/sysrq-trigger' && dmesg | grep 'CPU#0: *status'"
finish
