#!/bin/bash
# The second half of 1,000 seeds. Two scripts keep two cores busy.
# shellcheck source=tests/contract/lib.sh
. "$(dirname "$0")/lib.sh"

run_seeds 501-1000
finish
