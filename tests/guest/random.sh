#!/bin/bash
# A short run of the random client, with a CPU that goes off and on line.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

export CPUS=2 MODEL='fragments=varied init_resets=on' APPEND=init_on_free=1
check "3000 random operations" guest "$PRELUDE random_client 1 3000"
suite cwf "run hotplug -t opened_while_offline"
finish
