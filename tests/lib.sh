# shellcheck shell=bash disable=SC2034
# Helpers for tests/AREA/NAME.sh, which print TAP. Source this first and end with finish.

# shellcheck source=scripts/kbuild.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/kbuild.sh"
# A failed check is a result, not the end of the script.
set +e +o pipefail

# For guests whose workloads spin for a length of time. It also lifts the kernel's limit on
# the time in interrupts.
SLOW_MHZ=100

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# Results are kept in a file, so that they also count inside a pipeline.
: >"$WORK/.results"

# result "ok"|"not ok" NAME
result() {
	echo "$1" >>"$WORK/.results"
	echo "$1 $(wc -l <"$WORK/.results") - $2"
}

comment() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# check NAME COMMAND...: passes if COMMAND succeeds; shows its output if not.
check() {
	if "${@:2}" >"$WORK/.output" 2>&1; then
		result ok "$1"
	else
		result "not ok" "$1"
		tail -n 200 "$WORK/.output" | sed 's/^/# /'
		return 1
	fi
}

# check_eq NAME EXPECTED ACTUAL
check_eq() {
	if [ "$2" = "$3" ]; then
		result ok "$1"
	else
		result "not ok" "$1"
		comment "expected: $2" "     got: $3"
		return 1
	fi
}

# skip NAME REASON
skip() {
	result ok "$1 # SKIP $2"
}

# guest COMMAND: run it in the guest. The environment is that of scripts/run.sh.
guest() {
	CMD=$1 "$TOP/scripts/run.sh"
}

# relay PREFIX <TAP: report another program's results as ours. Results that its
# plans promise and that never came are a failure.
relay() {
	local line planned=0 seen=0

	while IFS= read -r line; do
		if [[ $line =~ ^(ok|not\ ok)\ [0-9]+(\ -)?\ ?(.*) ]]; then
			result "${BASH_REMATCH[1]}" "$1: ${BASH_REMATCH[3]}"
			seen=$((seen + 1))
		elif [[ $line =~ ^1\.\.0\ *#\ *SKIP\ *(.*) ]]; then
			skip "$1" "${BASH_REMATCH[1]}"
			planned=$((planned + 1)) seen=$((seen + 1))
		elif [[ $line =~ ^1\.\.([0-9]+) ]]; then
			planned=$((planned + BASH_REMATCH[1]))
		else
			echo "# ${line#\# }"
		fi
	done
	((seen > 0 && seen == planned)) || result "not ok" "$1: $seen results, $planned planned"
}

finish() {
	echo "1..$(wc -l <"$WORK/.results")"
	grep -q '^not' "$WORK/.results" && exit 1
	exit 0
}
