#!/bin/bash
# The whole check for silicon on each profile, and what it says where it cannot run.
# shellcheck source=tests/deb/lib.sh
. "$(dirname "$0")/lib.sh"

export TIMEOUT=3000

# cannot NAME REASON
cannot() {
	session "$1" "run $1 pebs-check"
	ends "$1" "NOT TESTED: $2" 4
}

for name in cwf dmr unknown ptl wcl nvl; do
	check_busy_machine "$name"
done

CPUS=2 session settings 'run careful pebs-check hotplug time; dmesg | grep -c "is now offline" >offline
	run all pebs-check --all time'
ends careful PASSED 0
says offline 0
says careful 'time +ok .* 0 failed, 4 skipped'
says all 'time +ok .* 0 failed, 0 skipped'

CPU=ds cannot ds 'this CPU has no architectural PEBS'
CPU=nopebs cannot nopebs 'this CPU has no architectural PEBS'
CPU=nopmu cannot nopmu 'this virtual machine has no architectural PEBS; try its host'
APPEND=noarchpebs cannot noarchpebs 'the CPU has architectural PEBS, but this kernel does not drive it'
KERNEL=stock CPU=ptl cannot stock 'the CPU has architectural PEBS, but this kernel does not drive it'
KERNEL=peer cannot peer 'this kernel has another driver than the one that the tests are for'
finish
