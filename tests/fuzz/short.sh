#!/bin/bash
# A short run of both fuzzers, with a fixed seed.
# shellcheck source=tests/fuzz/lib.sh
. "$(dirname "$0")/lib.sh"

fuzz record 300000
fuzz regs 300000
finish
