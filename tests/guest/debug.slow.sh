#!/bin/bash
# The suite and the random client under KASAN, UBSAN, lockdep and kmemleak, and
# allocations that fail.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

export KERNEL=debug MHZ=400 MEMORY=512 TIMEOUT=7200 APPEND=nmi_watchdog=0

BRIEF=1 suite debug "$(value_tests "$E_CORE"); run damage; run interrupt; run period; run nmi"
CPUS=2 suite "debug, two CPUs" "run hotplug; run task -t migration
	run buffer -T on_the_node_of_its_cpu
	echo '@@ random'; echo 1..1; random_client 5 5000 && echo 'ok 1 5000 operations'"
finish
