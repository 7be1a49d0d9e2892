#!/bin/bash
# The first half of 1,000 seeds. Two scripts keep two cores busy.
# shellcheck source=tests/contract/lib.sh
. "$(dirname "$0")/lib.sh"

run_seeds 1-500
finish
