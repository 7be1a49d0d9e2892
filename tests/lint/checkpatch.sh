#!/bin/bash
# checkpatch.pl --strict on each commit. checkpatch.exceptions lists what may stay.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

exceptions=$(text "$TOP/tests/lint/checkpatch.exceptions")

# excepted TYPE PATH
excepted() {
	local type glob reason

	while read -r type glob reason; do
		# shellcheck disable=SC2053
		[[ ${type^^} == "$1" && $2 == $glob && -n $reason ]] && return 0
	done <<<"$exceptions"
	return 1
}

# The event lists are generated data, which checkpatch only takes long to pass.
clean() {
	local line status=0

	git format-patch -1 --stdout "$1" -- . ':!tools/perf/pmu-events/arch/*.json' >"$WORK/message"
	scripts/checkpatch.pl --strict --no-signoff --terse --show-types --showfile \
		"$WORK/message" >"$WORK/report" 2>&1 && return 0
	grep -q '^total:' "$WORK/report" || status=1
	while read -r line; do
		[[ $line =~ ^([^:]*):.*\ (ERROR|WARNING|CHECK):([A-Z0-9_]+): ]] &&
			excepted "${BASH_REMATCH[3]}" "${BASH_REMATCH[1]}" && continue
		echo "$line"
		status=1
	done < <(grep -v '^total:' "$WORK/report")
	return "$status"
}

# Its SPDX check needs the Python that has Debian's modules.
PATH=/usr/bin:$PATH
cd "$TREE" || exit
for commit in $(git rev-list --reverse base..HEAD); do
	check "$(git log -1 --format=%s "$commit")" clean "$commit"
done
finish
