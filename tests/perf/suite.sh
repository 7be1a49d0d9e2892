#!/bin/bash
# The cases that the series adds to "perf test".
# shellcheck source=tests/perf/lib.sh
. "$(dirname "$0")/lib.sh"

for name in 'Sample parsing' 'PMU JSON event tests' 'Extended register layout'; do
	"$BUILD/perf" test "$("$BUILD/perf" test list 2>&1 | sed -n "s/^ *\([0-9]*\): $name\$/\1/p")" >host.out 2>&1
	check "host: $name" suite_passed host
done

# The profile with every register; suite.slow.sh has the others.
CPU=dmr perf_test dmr "${OUR_SUITES[@]}"
finish
