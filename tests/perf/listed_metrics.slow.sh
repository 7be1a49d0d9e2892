#!/bin/bash
# Every metric that perf list offers runs or names its missing PMU, and plain perf stat works
# on every profile.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

# assert_metric CASE NAME
assert_metric() {
	says "$1" "this system has no '" || { succeeded "$1" && says "$1" "$2"; }
}

for profile in cwf dmr ptl wcl nvl; do
	CPU=$profile CPUS=2 session $profile <<-'EOF'
		for metric in $(perf list --raw-dump metrics); do
			run metric-$metric perf stat -a -M $metric sleep 0.1
		done
	EOF
	for file in metric-*.out; do
		metric=${file%.out}
		check "$profile: ${metric#metric-}" assert_metric "$metric" "${metric#metric-}"
	done
	rm -f metric-*
done

for profile in ds guest nopebs nopmu unknown; do
	CPU=$profile session $profile <<<"run $profile perf stat true"
	check "$profile: plain perf stat counts" says $profile task-clock
	check "$profile: and succeeds" succeeded $profile
done

# The signature is that of Diamond Rapids, whose default metrics need the slots event.
CPU=guest MODEL=signature=0x400f10 session guest-dmr <<'EOF'
run no-slots perf stat true
run no-topdown perf stat --topdown true
run slots-event ls /sys/bus/event_source/devices/cpu/events/slots
EOF
check "a virtual machine lacks the slots event" says slots-event 'No such file'
check "plain perf stat counts without it" says no-slots instructions
check "--topdown says what is missing" says no-topdown "this system's 'cpu' PMU lacks it"

CPU=guest session guest-metrics <<'EOF'
run no-pmu perf stat -M C1_Core_Residency true
run no-event perf stat -M smi_cycles true
EOF
check "a virtual machine has no cstate PMU" says no-pmu "this system has no 'cstate_core' PMU"
check "nor the APERF counter" says no-event "this system's 'msr' PMU lacks it"
finish
