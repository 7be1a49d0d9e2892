#!/bin/sh
# perf record precise group read
# SPDX-License-Identifier: GPL-2.0

perfdata=$(mktemp /tmp/__perf_test.perf.data.XXXXXX)
trap 'rm -f "${perfdata}" "${perfdata}".old' EXIT
trap 'exit 1' TERM INT

if [ "$(uname -m)" != x86_64 ]; then
	echo "[Skipped: the workload is for x86-64]"
	exit 2
fi

# One CPU, so that a hybrid machine does not split the period between its PMUs.
cpu=$(sed -n 's/^Cpus_allowed_list:[^0-9]*\([0-9]*\).*/\1/p' /proc/self/status)

if ! perf record -N -B -o "${perfdata}" -e branches:upp true >/dev/null 2>&1; then
	echo "[Skipped: no precise events]"
	exit 2
fi

if ! out=$(taskset -c "${cpu}" perf record -v -N -B -o "${perfdata}" -c 10007 -Idx \
	   -e '{branches:upp,branches:u,instructions:u}:S' perf test -w regloop 1000700 2>&1)
then
	echo "[Failed record] ${out}"
	exit 1
fi

# Only a batched group is sure to have its counts from the record.
if ! echo "${out}" | grep -q ': batched$'; then
	echo "[Skipped: no counter values in precise records]"
	exit 2
fi

# From one sample of the loop to the next there are 10007 iterations, of one
# branch and four instructions. Real CPUs count an interrupt as one of each.
perf script -i "${perfdata}" -F event,period,iregs | awk '
	!/ DX:0x5eed5eed / || ++line <= 3 {
		next
	}
	{
		want = $2 ~ /instructions/ ? 4 * 10007 : 10007
		if ($1 < want || $1 > want + 10) {
			print "[Failed: " $2 " counted " $1 ", not " want "]"
			failed = 1
			exit 1
		}
		seen++
	}
	END {
		if (!failed && seen < 3 * 97) {
			print "[Failed: only " seen + 0 " counts]"
			exit 1
		}
	}'
