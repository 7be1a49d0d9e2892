#!/bin/bash
# 100,000 random operations, and the long forms of the tests that repeat.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Some of the selftests spin for a length of time.
export MHZ=$SLOW_MHZ

export APPEND=init_on_free=1 TIMEOUT=3000

# client SEED OPERATIONS [VARIABLE=VALUE]
client() {
	check "$2 random operations, seed $1" guest "$PRELUDE ${3:-} random_client $1 $2" &&
		comment "$(cat "$WORK/.output")"
}

CPUS=2 client 2 40000
CPUS=3 MODEL='fragments=varied simultaneous=separate init_resets=on' client 3 20000
CPU=ptl MODEL='timing=exact pmi_delay=40' client 4 40000 ARCH_PEBS_SKID=0

CPUS=2 MODEL=init_resets=on suite "200 times" \
	"ARCH_PEBS_ROUNDS=200 run hotplug -t offline_with_records_waiting"
suite "100 field sets" "ARCH_PEBS_ROUNDS=100 run output"
suite "at every instruction" "ARCH_PEBS_ROUNDS=100000 run interrupt -f pebs"
finish
