#!/bin/bash
# "perf test" on each core type: our cases, and Linux 6.12's own, unmodified.
# shellcheck source=tests/perf/lib.sh disable=SC2016
. "$(dirname "$0")/lib.sh"

export TOOLS='bash date find getconf grep mktemp' TIMEOUT=3600
# The workloads spin for whole seconds, which a slower clock makes cheaper.
export MHZ=50

# The LBR suite dumps each sample with "perf report -D", at a million instructions apiece.
FEWER_SAMPLES='
	cd /proc/sys/kernel
	echo 25 >perf_cpu_time_max_percent # or the rate is read-only
	echo 100 >perf_event_max_sample_rate
	echo 0 >perf_cpu_time_max_percent
	cd /share'

# core_type NAME CPUS: the LBR suite's two threads need a CPU each. A context switch
# clears the LBRs, their loop has no indirect call, and the suite allows few empty stacks.
core_type() {
	local pin="taskset -p -c $2 \$\$ >/dev/null"

	BEFORE=$pin perf_test "$1" "${OUR_SUITES[@]}"
	BEFORE=$pin$FEWER_SAMPLES perf_test "$1" 'perf stat tests' 'perf record tests' \
		'perf record LBR tests' 'Check branch stack sampling' 'Test data symbol'
}

CPU=cwf CPUS=2 core_type cwf 0,1
CPU=ptl CPUS=4 core_type ptl-p 0,2
CPU=ptl CPUS=4 core_type ptl-e 1,3
finish
