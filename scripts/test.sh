#!/bin/bash
# test.sh [--slow]: run tests/AREA/NAME.sh side by side and add up their TAP. With
# --slow, run the *.slow.sh instead. $TESTS picks some: "AREA AREA/NAME ...".
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

export LOGS=$BUILD/test

# tally LOG...: print "passed failed skipped".
tally() {
	awk '/^not ok / { failed++ } /^ok / { if (/# SKIP/) skipped++; else passed++ }
		END { print passed + 0, failed + 0, skipped + 0 }' "$@"
}

run_one() {
	local log=$LOGS/${1//\//-}.tap start=$SECONDS status=0 passed failed skipped plan

	bash "tests/$1.sh" >"$log" 2>&1 </dev/null || status=$?
	read -r passed failed skipped < <(tally "$log")
	plan=$(sed -n 's/^1\.\.\([0-9]*\).*/\1/p' "$log" | tail -n 1)
	if [ "$plan" != $((passed + failed + skipped)) ] || ((status && !failed)); then
		echo "not ok - stopped with status $status and a plan of ${plan:-nothing}" >>"$log"
		failed=$((failed + 1))
	fi
	printf '  %-28s %4d ok %3d not ok %3d skip %5d s\n' \
		"$1" "$passed" "$failed" "$skipped" $((SECONDS - start))
}

cd "$TOP"
if [ "${1:-}" = --slow ]; then kind=(-name '*.slow.sh'); else kind=(! -name '*.slow.sh'); fi
all=$(find tests -mindepth 2 -maxdepth 2 -name '*.sh' ! -name lib.sh "${kind[@]}" -printf '%P\n' |
	sed 's/\.sh$//' | sort)
names=()
read -ra wanted <<<"${TESTS:-}"
for word in "${wanted[@]}"; do
	word=${word#tests/} word=${word%.sh} word=${word%/}
	found=$(WORD=${word,,} awk -F/ '{ w = ENVIRON["WORD"] } $1 == w || $0 == w || $0 == w ".slow"' <<<"$all")
	[ -n "$found" ] || die "TESTS names '$word', which is none of these:" "$all"
	mapfile -t -O ${#names[@]} names <<<"$found"
done
[ ${#names[@]} != 0 ] || mapfile -t names <<<"$all"
# Backwards, the short scripts come last and no core waits long for the other.
mapfile -t names < <(printf '%s\n' "${names[@]}" | sort -ru)

unset CMD CPU CPUS KERNEL SHARE MODEL APPEND PERF TOOLS TIMEOUT MEMORY MHZ ALLOW DMESG
unset LINUX SIGNOFF CONFIG TESTS
mkdir -p "$LOGS"
export -f tally run_one
printf '%s\n' "${names[@]}" | xargs -P "$JOBS" -n 1 bash -c 'run_one "$0"'

cd "$LOGS"
logs=("${names[@]//\//-}")
logs=("${logs[@]/%/.tap}")
grep -aH '^ok .*# SKIP' "${logs[@]}" || true
grep -aH -A 20 '^not ok ' "${logs[@]}" | grep -av '\.tap-ok ' || true
read -r passed failed skipped < <(tally "${logs[@]}")
echo "The logs are in build/test."
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" = 0 ]
