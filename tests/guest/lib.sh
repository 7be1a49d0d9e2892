# shellcheck shell=bash disable=SC2034
# Helpers for the scripts that run the selftests, and the programs here, in the guest.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export SHARE=$BUILD/guest-tests PERF=none
mkdir -p "$SHARE"
check "the guest programs build" flock "$SHARE" make -C "$TOP/tests/guest" || finish

# Arguments that leave out what a profile or kernel cannot run
NO_AVX512='-V zmm_batched -V zmm_single -V zmm_imprecise'
ONE_CPU='-T migration'
NO_BPF='-T bpf_program'
E_CORE='-T topdown'
# Without precise distribution, every counter takes the model's skid.
NO_PDIST='cpuid.0x23.5=-,0,-,0'

# The guest's side. "run NAME ARGUMENT..." runs NAME_test, as a section of the
# output; $label, if set, goes in front of its name. The tolerances are the model's defaults.
# shellcheck disable=SC2016
PRELUDE='
exec 2>&1
export PATH=$PATH:/selftests:/share ARCH_PEBS_SKID=3 ARCH_PEBS_OVERCOUNT=0
run() { name=$1; shift; echo "@@ ${label:+$label: }$name"; "${name}_test" "$@"; }
'

# value_tests [GROUP_ARGUMENTS]: guest commands for every selftest that one CPU can run.
value_tests() {
	echo "for name in sampling regs memory branch simd_abi batching output time frequency \
		schedule privacy; do run \$name; done
	run group $1; run handler $NO_BPF; run task $ONE_CPU; run simd $NO_AVX512"
}

# The scripts ask only for what the machine has, so a skip means that something is broken.
strict_tap() {
	sed -E '/^(TAP version|# +(RUN|OK|FAIL|SKIP) |# (Starting|Totals|PASSED))/d
		s/^ok (.*) # SKIP/not ok \1: skipped:/' "$1"
}

all_passed() {
	strict_tap "$1" | awk '/^1\.\./ { plan = substr($0, 4) } /^ok / { passed++; next } { print }
		END { exit !(plan > 0 && passed == plan) }'
}

# suite TITLE COMMANDS: boot once, and report each test that COMMANDS run. With
# BRIEF set, each section is one result.
suite() {
	local section name

	rm -f "$WORK"/section.*
	guest "$PRELUDE$2
		true" >"$WORK/out" 2>"$WORK/err"
	check_eq "$1: the guest ends clean" 0 $? || comment "$(cat "$WORK/err")"
	csplit -szf "$WORK/section." -n 4 "$WORK/out" '/^@@ /' '{*}'

	for section in "$WORK"/section.*; do
		name=$1:$(sed -n '1s/^@@//p' "$section")
		sed -i '1{/^@@/d}' "$section"
		if [ -n "${BRIEF:-}" ]; then
			check "$name" all_passed "$section"
		else
			strict_tap "$section" | relay "$name"
		fi
	done
}

# dump NAME [COMMANDS]: the output of dump.c, or of COMMANDS, in $WORK/NAME. Dumps are
# compared sample by sample, which needs exact timing and every load.
dump() {
	MODEL="timing=exact load_sampling=1 ${MODEL:-}" guest "$PRELUDE${2:-dump}" >"$WORK/$1" 2>"$WORK/err"
	check_eq "$1: the guest ends clean" 0 $? || comment "$(cat "$WORK/err" "$WORK/$1")"
}

# verdict NAME SCENARIO: what dump NAME says of the batched SCENARIO as a whole.
verdict() {
	sed -n "s/^$2\.batched: //p" "$WORK/$1" | head -n 1
}

# What dump.c prints for a scenario that works
SIX_SAMPLES='6 samples, count 1256'
