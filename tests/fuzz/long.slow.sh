#!/bin/bash
# A hundred million inputs for each fuzzer.
# shellcheck source=tests/fuzz/lib.sh
. "$(dirname "$0")/lib.sh"

fuzz record 2000000 98000000
fuzz regs 2000000 98000000
finish
