#!/bin/bash
# The selftests of call chains and stack dumps.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/../guest/lib.sh"

# The samples of a timer need a length of time.
export MHZ=$SLOW_MHZ

suite cwf "run callchain -T has_no_uretprobe_trampoline -T reaches_bpf_get_stack; run late_stack
	label=timing=exact; pmuctl set \$label; run late_stack -v precise_user -t chain_is_one_that_the_task_had"
finish
