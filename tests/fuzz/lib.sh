# shellcheck shell=bash
# Build the fuzzers from the series' own sources and run them.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

compile() {
	clang-22 -std=gnu23 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -I"$TREE/tools/include" -I"$TREE/tools/include/uapi" \
		-I"$TREE/tools/arch/x86/include" -I"$TREE/tools/arch/x86/include/uapi" \
		"$TREE/tools/lib/hweight.c" -o "$WORK/$1" "$TOP/tests/fuzz/$1.c" "${@:2}"
}

compile_record() {
	local driver=$TREE/arch/x86/events/intel

	compile record -I"$driver" "$driver/arch_pebs_record.c"
}

# Of evsel.c only the sample parser runs, so what the rest calls is left unresolved.
compile_regs() {
	local perf=$TREE/tools/perf

	compile regs -I"$perf" -I"$perf/util" -I"$perf/util/include" -I"$TREE/tools/lib" \
		-I"$TREE/tools/lib/perf/include" -no-pie -Wl,--unresolved-symbols=ignore-all \
		-DHAVE_GET_CURRENT_DIR_NAME -DHAVE_GETTID -DHAVE_SCHED_GETCPU_SUPPORT \
		-DHAVE_SETNS_SUPPORT -DHAVE_SCANDIRAT_SUPPORT \
		"$perf"/util/{evsel,memswap,perf_regs,regs-dump,sample}.c "$perf"/util/perf-regs-arch/*.c \
		"$TREE"/tools/lib/{vsprintf,zalloc}.c
}

# A record with every group, in one fragment.
seed_record() {
	perl -e 'print pack "Q< x2792", 0xe0ee011840000af0'
}

# PERF_SAMPLE_REGS_INTR with AX, SSP, XMM and OPMASK, and such a sample.
seed_regs() {
	perl -e 'print pack "Q<3 S<4 L<2 Q<2 Q<7 x320", 1 << 18, 0, 1 << 40 | 1,
		1, 1, 2, 0, 0xff, 0, 0xffff, 0, 6, 0, 0, 16, 2, 8, 1'
}

# A fuzzer that never gets a complete input accepted, or none refused, shows nothing.
run_fuzzer() {
	mkdir -p "$BUILD/log" "$WORK/$1.corpus"
	"seed_$1" >"$WORK/$1.corpus/seed"
	ASAN_OPTIONS=quarantine_size_mb=1:malloc_context_size=0 \
		"$WORK/$1" -seed=1 -runs="$2" -max_len=4096 -use_value_profile="$3" -timeout=60 \
		-artifact_prefix="$BUILD/log/fuzz-$1-" "$WORK/$1.corpus" >"$WORK/$1.out" &&
		grep -Ex 'complete [1-9][0-9]* refused [1-9][0-9]*' "$WORK/$1.out"
}

# fuzz record|regs INPUTS [MORE]: INPUTS are guided by the values that the code compares
# too. MORE go on from their corpus with coverage alone, which is four times as fast.
fuzz() {
	check "$1: builds with ASan and UBSan" "compile_$1" &&
		check "$1: survives $2 inputs" run_fuzzer "$1" "$2" 1 &&
		{ [ $# = 2 ] || check "$1: and $3 more" run_fuzzer "$1" "$3" 0; } &&
		comment "$(cat "$WORK/$1.out")"
}
