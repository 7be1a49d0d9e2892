#!/bin/bash
# Batching changes nothing that a client can see: 30 seeds, or the range $SEEDS.
# shellcheck source=tests/contract/lib.sh
. "$(dirname "$0")/lib.sh"

run_seeds "${SEEDS:-1-30}"
finish
