#!/bin/sh
# perf record extended registers
# SPDX-License-Identifier: GPL-2.0

shelldir=$(dirname "$0")
err=2

if [ "$(uname -m)" != x86_64 ]; then
	echo "[Skipped: the workload is for x86-64]"
	exit 2
fi

perfdata=$(mktemp /tmp/__perf_test.perf.data.XXXXXX)
trap 'rm -f "${perfdata}" "${perfdata}".old' EXIT
trap 'exit 1' TERM INT

# One CPU, so that a hybrid machine does not split the period between its PMUs.
cpu=$(sed -n 's/^Cpus_allowed_list:[^0-9]*\([0-9]*\).*/\1/p' /proc/self/status)

# test_regs EVENT REGISTER AWK-VARIABLE...
test_regs() {
	event=$1
	reg=$2
	shift 2

	regs="ax,bx,cx,dx,ip,${reg}"
	if ! out=$(taskset -c "${cpu}" perf record -N -B -o "${perfdata}" -e "${event}" -c 10007 \
		   "-I${regs}" "--user-regs=${regs}" perf test -w regloop 200140 2>&1)
	then
		why=$(echo "${out}" |
		      grep -E -m 1 'Cannot sample|PEBS|records do not hold|not supported')
		if [ -n "${why}" ]; then
			echo "${event} ${reg} [Skipped: ${why}]"
		else
			echo "${event} ${reg} [Failed record] ${out}"
			err=1
		fi
		return
	fi

	for field in iregs uregs; do
		if ! perf script -i "${perfdata}" -F "${field}" |
		     awk -v samples=19 "$@" -f "${shelldir}/lib/regloop.awk"
		then
			echo "${event} ${reg} [Failed ${field}]"
			err=1
			return
		fi
	done

	echo "${event} ${reg} [Success]"
	[ ${err} = 1 ] || err=0
}

test_event() {
	test_regs "$1" ssp -v period="$2" -v ssp=1
	test_regs "$1" xmm -v period="$2" -v qwords=32
	test_regs "$1" ymm -v period="$2" -v qwords=64
	test_regs "$1" zmm,opmask -v period="$2" -v qwords=264
}

test_event branches:u ""
test_event branches:upp 10007

exit ${err}
