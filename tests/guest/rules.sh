#!/bin/bash
# The rules of batching one by one, and the isolation of events that share the LBRs.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

suite "one CPU" "run isolation; run loss
	run cost -t long_drains_keep_the_sample_rate -t drains_are_throttled_at_their_share_of_the_cpu"
CPUS=2 suite "two CPUs" "run sideband
	run cost -t remote_batched_event_gets_one_ipi_for_each_flush -t remote_lbr_event_gets_no_ipi"
finish
