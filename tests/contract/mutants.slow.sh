#!/bin/bash
# Break perf's two rules of batching, one at a time, and see perf_record.sh fail.
# The kernel's rules have their mutants in tests/guest/mutants.slow.sh.
# shellcheck source=tests/lib.sh disable=SC2317
. "$(dirname "$0")/../lib.sh"

objects=$BUILD/obj/perf
source_file=$TREE/tools/perf/util/batching.c

# build_mutant SED_SCRIPT: compile an edited copy as perf's build would, and link $WORK/perf.
build_mutant() (
	lock "$BUILD/obj/perf.lock"
	trap 'rm "$objects/util/batching.o"' EXIT
	sed -E "$1" "$source_file" >"$WORK/batching.c"
	! cmp -s "$source_file" "$WORK/batching.c" || { echo "the edit changes nothing"; return 1; }
	cd "$TREE/tools/perf" &&
		sed -n "s,^cmd_.* := ccache ,,; T; s,-Wp[^ ]*,,g; s,util/batching.c\$,$WORK/batching.c,p" \
			"$objects/util/.batching.o.cmd" | sed 's/[$](pound)/#/' | sh &&
		guest_perf "$TREE" "$objects" && cp "$objects/perf" "$WORK/perf"
)

# is_caught SED_SCRIPT CHECK_NAME
is_caught() {
	build_mutant "$1" && PERF=$WORK/perf bash "$TOP/tests/contract/perf_record.sh" | grep "^not ok .*$2"
}

check "caught: the last read does not flush" is_caught \
	's/fd >= 0 && read/fd < 0 \&\& read/' "sigint: every sample"
check "caught: a round ends before the samples have arrived" is_caught \
	'/^bool evlist__probe_batching/,/^}/s/return (.*);/return (\1) \&\& false;/' "out of order"
finish
