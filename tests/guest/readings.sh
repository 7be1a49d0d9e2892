#!/bin/bash
# The value tests with all readings of readings.txt at once, but for timing, and
# with interrupts that land in the kernel. readings.slow.sh takes them one by one.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

export BRIEF=1 CPU=ptl
MODEL=$(grep -v '^#\|^timing\|^cpuid' "$(dirname "$0")/readings.txt") MHZ=$SLOW_MHZ \
	suite "all readings" \
	"for name in sampling regs memory branch group batching; do run \$name; done
	run simd -v ymm_batched
	pmuctl set return_counts_as=user; unset ARCH_PEBS_OVERCOUNT; label=return_counts_as=user
	run sampling -t fixed_counter; run group -t fixed_counter_sibling -t fixed_counter_leader"

MODEL=$NO_PDIST suite "late interrupts" "
	run privacy
	for switches in pmi_delay=7 pmi_kernel_delay=1 pmi_kernel_delay=30 \
		'skid=2 skid_unit=instructions' 'skid=40 skid_unit=instructions'; do
		pmuctl set timing=exact pmi_kernel_delay=0 \$switches
		label=\$switches run privacy
	done"
finish
