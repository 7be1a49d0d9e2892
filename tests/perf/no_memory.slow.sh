#!/bin/bash
# perf says which of the driver's allocations has failed.
# shellcheck source=tests/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# Only the fault injection of this kernel is wanted here, and none of its slow checks.
KERNEL=debug MHZ=400 MEMORY=256 TIMEOUT=3600 \
	APPEND='nmi_watchdog=0 kmemleak=off lockdep.prove_locking=0' session debug <<'EOF'
# failing CASE ALLOCATOR ARGUMENT...
failing() {
	name=$1 knobs=/sys/kernel/debug/$2
	shift 2
	echo N >$knobs/ignore-gfp-wait; echo 0 >$knobs/verbose; echo -1 >$knobs/times
	echo 100 >$knobs/probability
	record $name "$@" true
	echo 0 >$knobs/probability
}

echo 4 >/sys/kernel/debug/fail_page_alloc/min-order
failing buffer fail_page_alloc -e branches:p

umount /proc/kallsyms
grep -m 1 -A 1 " x86_perf_regs_config$" /proc/kallsyms | {
	read start _; echo 0x$start >/sys/kernel/debug/failslab/require-start
	read end _; echo 0x$end >/sys/kernel/debug/failslab/require-end
}
failing save-area failslab -e branches:p -Iymm
EOF

check "no memory for the buffer" refusal buffer "Not enough contiguous kernel memory for a PEBS buffer"
check "no memory for the save area" refusal save-area "Not enough kernel memory to sample"
finish
