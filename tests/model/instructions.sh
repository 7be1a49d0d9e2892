#!/bin/bash
# The emulated CPU computes what the host's does. A miscompiled Bochs boots without an error.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

SEED=20270108
export SHARE=$WORK/share PERF=none
mkdir "$SHARE"
cd "$SHARE" || exit

run_on_host() {
	./instructions "$SEED" >"$WORK/host" && [ "$(wc -l <"$WORK/host")" -ge 100 ]
}

# The host may lack some instructions. The guest must have each line that the host has.
compare_results() {
	[ -s guest ] && ! grep -vxFf guest "$WORK/host"
}

# The inline assembly pushes the flags, so the compiler must keep nothing below the stack pointer.
check "the program builds" gcc -std=gnu23 -O1 -Wall -Wextra -Werror -mno-red-zone -static \
	-o instructions "$TOP/tests/model/instructions.c" || finish
check "the host runs at least 100 cases" run_on_host
CPU=dmr check "the guest runs them" guest "./instructions $SEED >guest 2>features"
check "the guest uses AVX-512" grep -x 'AVX-512 was used' features
check "each result equals the host's" compare_results
check "another seed changes each result" test -z "$(./instructions 1 | grep -xFf "$WORK/host")"
finish
