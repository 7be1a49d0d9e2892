#!/bin/bash
# Call chains from the shadow stack under uretprobes, and in BPF programs.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/../guest/lib.sh"

# The samples of a timer need a length of time.
export MHZ=$SLOW_MHZ

KERNEL=full suite full "run callchain; run late_stack"
finish
