#!/bin/bash
# Panther Lake: each core type, and tasks and CPUs that come and go between them.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

export CPU=ptl APPEND=init_on_free=1
# shellcheck disable=SC2016
core_tests='for name in sampling regs memory branch batching; do run $name; done'

BRIEF=1 MHZ=$SLOW_MHZ suite P-core "$core_tests; run group; run schedule; run damage
	run topdown; run nmi -t second_nmi_is_not_logged"
BRIEF=1 MODEL=boot_core=1 suite E-core "$core_tests; run group $E_CORE"
CPUS=2 MODEL=init_resets=on suite "both core types" "run task -t migration; run hotplug -T opened_while_offline"
finish
