# shellcheck shell=bash
# Helpers for the scripts that run pebs-check in the guest.

# shellcheck source=tests/build/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../build/lib.sh"

# Some of the selftests spin for a length of time.
export MHZ=$SLOW_MHZ

# The guest's side. "run NAME COMMAND..." keeps the output and the status in the file NAME.
# shellcheck disable=SC2016
PRELUDE='
export PATH=$PATH:/selftests
run() { name=$1; shift; "$@" >"/share/$name" 2>&1; echo "status $?" >>"/share/$name"; }
'

# session NAME COMMANDS: boot once. The files come back to $WORK.
session() {
	SHARE=$WORK PERF=none check "$1: the guest ends clean" guest "$PRELUDE$2"
}

# ends NAME VERDICT STATUS
ends() {
	check_eq "$1: $2" "$2, status $3" \
		"$(grep -E '^(PASSED|FAILED|NOT TESTED)' "$WORK/$1"), $(tail -n 1 "$WORK/$1")" ||
		comment "$(cat "$WORK/$1"; grep -h -B 4 '^not ok' "$WORK"/pebs-report.*)"
}

# says NAME LINE: LINE is an extended regular expression.
says() {
	check "$1: $2" grep -xE "$2" "$WORK/$1" || comment "$(cat "$WORK/$1")"
}

# check_busy_machine PROFILE: the whole of pebs-check, with the NMI watchdog on and a process
# that keeps CPU 1 busy. On a hybrid part it competes with the tests of the second core type.
check_busy_machine() {
	local core_type_count

	core_type_count=$(grep '^cores' "$TOP/emulator/profiles/$1.profile" | tr , '\n' | wc -l)
	rm -f "$WORK"/pebs-report.*
	check "busy_loop builds" gcc -std=gnu23 -O2 -Wall -Wextra -Werror -mwaitpkg \
		-o "$WORK/busy_loop" "$TOP/tests/deb/busy_loop.c"
	CPU=$1 CPUS=2 MODEL=waitpkg=on APPEND=nmi_watchdog=1 session "$1" "
		taskset 2 ./busy_loop &
		run $1 pebs-check"
	ends "$1" PASSED 0
	says "$1" 'nmi_watchdog:1'
	check_eq "$1: each type of core is tested" "$core_type_count" \
		"$(grep -c '^sampling .* 0 skipped' "$WORK/$1")"
	check_eq "$1: each question is answered" "" "$(grep 'not tried' "$WORK/$1")"
}
