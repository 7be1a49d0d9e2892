#!/bin/bash
# The model inside Bochs, with the PMU driver left idle.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

export SHARE=$WORK/share PERF=none
mkdir "$SHARE"
check "the probe builds" gcc -std=gnu23 -O1 -Wall -Wextra -Werror -static -I "$TOP/emulator/control" \
	-o "$SHARE/probe" "$TOP/tests/model/probe.c" || finish

# line KEY: the rest of the line of output that starts with KEY.
line() {
	sed -n "s/^$1 //p" "$WORK/out"
}

# Executing ten idle minutes would take hours, and end in the timeout.
# shellcheck disable=SC2016
CPUS=4 guest 'taskset 1 ./probe
	echo clock $(cat /sys/devices/system/clocksource/*/current_clocksource)
	sleep 600
	echo slept $(nproc)
	pmuctl set fragments=yes 2>/dev/null; echo refused $?' >"$WORK/out" 2>"$WORK/err"
check_eq "the counters count what ran" \
	"800000 1100000 500000 300000 100000 100000 200000 200000" "$(line counts)"
check_eq "a string instruction costs one more per 16 bytes" 100 "$(line string)"
check_eq "a reserved bit faults" faults "$(line reserved)"
check_eq "the TSCs of four CPUs agree" tsc "$(line clock | sed 's/-early//')"
check_eq "idle time is skipped" 4 "$(line slept)"
check_eq "a bad switch is refused at run time" 1 "$(line refused)"
check "and the reason is shown" grep -F 'fragments=yes: expected off|varied|all|nulls' "$WORK/err"

guest './probe stray' >"$WORK/out" 2>&1
check_eq "a stray write fails the run" 125 $?
check "and is named" grep 'pmu: stray write by CPU 0 to 0, .*: no buffer is set' "$WORK/out"
finish
