#!/bin/bash
# The value tests under each reading of readings.txt.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Some of the selftests spin for a length of time.
export MHZ=$SLOW_MHZ

export BRIEF=1 CPU=dmr
while read -r reading; do
	tolerances=
	[[ $reading != timing=exact* ]] || tolerances=ARCH_PEBS_SKID=0
	MODEL=$reading suite "$reading" "$tolerances
		for name in sampling regs memory branch group batching privacy; do run \$name; done
		run task $ONE_CPU; run frequency -t periods_sum_to_the_count
		run simd -T user_regs_in_the_kernel -v zmm_batched" </dev/null
done < <(grep -v '^#' "$(dirname "$0")/readings.txt")
finish
