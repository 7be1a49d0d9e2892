#!/bin/bash
# The sort keys and formats that interpret sampled registers, on known_values.c.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

build_known_values

# report_keys CASE KEYS ARGUMENT...: one line "SAMPLES KEY..." for each entry.
report_keys() {
	view report "$1" --stdio -q -F "sample,$2" -s "$2" "${@:3}" | sed 's/\[\.\] AVX/./; s/\[\([efp]\)\] AVX/\1/; s/\[\.\] //' |
		awk 'NF { $1 = $1; print }'
}

# list_expected_probes PATTERN: "NAME FP_CLASS SIMD", from the source of the workload.
list_expected_probes() {
	sed -n 's/^\tprobe \([^;]*\);.*/\1/p' "$TOP/tests/perf/known_values.S" | tr -d , | grep -E "^($1)_" | sort
}

# assert_probes CASE PATTERN
assert_probes() {
	diff <(list_expected_probes "$2") <(report_keys "$1" sym,fp_class,simd |
		awk '{ print $2, $3, $4 ? $4 : "-" }' | grep -E "^($2)_" | sort -u)
}

# assert_depths CASE: the workload keeps the depth in DI, which a call has already advanced.
assert_depths() {
	report_keys "$1" pid,sym,reg_di,call_depth | gawk '
		$3 !~ /^(in_body|at_call|at_return)$/ { next }
		$5 != strtonum($4) - ($3 == "at_call") { print "wrong depth:", $0; failed = 1 }
		$5 > 512 { deep[$2, $3] }
		END { print length(deep), "of 6 instructions and threads seen beyond the first page"
		      exit failed || length(deep) != 6 }'
}

# assert_samples CASE KEYS ENTRY LOW HIGH
assert_samples() {
	between "$4" "$(report_keys "$1" "$2" | sed -n "s/^\([0-9]*\) $3\$/\1/p")" "$5"
}

# assert_report_error CASE KEYS MESSAGE
assert_report_error() {
	! view report "$1" --stdio -s "$2" >error.out 2>&1 && says error "$3" && documented "${3%%.*}"
}

# check_core_type NAME VECTOR-REGISTERS PROBE-PATTERN <SCRIPT
check_core_type() {
	session "$1" <<-EOF
		record $1-lanes -e instructions:upp -c 101 -I$2 ./known_values lanes
		record $1-depth -v -e instructions:upp -c 53 -Idi,ssp ./known_values depth
		record $1-arguments -e branches:upp -c 10000 -Idi,xmm ./known_values arguments
		$(cat)
	EOF
	check "$1: fp_class and simd of each instruction" assert_probes "$1-lanes" "$3"
	check "$1: call_depth equals the depth of the recursion" assert_depths "$1-depth"
	check "$1: the event stays batched" says "$1-depth" ': batched'
	check "$1: reg_di has the first argument" assert_samples "$1-arguments" sym,reg_di 'argument_loop 0x10' 29 31
	check "$1: reg_di has the second argument" assert_samples "$1-arguments" sym,reg_di 'argument_loop 0x20' 9 11
}

# register_keys.slow.sh names the other profiles without AVX-512.
for profile in ${AVX2_PROFILES:-cwf}; do
	CPU=$profile check_core_type "$profile" ymm 'sse|avx' </dev/null
done
CPU=dmr MHZ=$SLOW_MHZ check_core_type dmr zmm1,k1 'sse|avx|avx512' <<'EOF'
record narrow -e instructions:upp -c 211 -Ixmm ./known_values lanes
record single -e instructions:upp -c 211 -Ixmm0,xmm1,xmm9 ./known_values lanes
record tail -e instructions:upp -c 211 -Iopmask ./known_values tail
record callers -g -e instructions:up -c 1009 --user-regs=di,ssp ./known_values depth
for i in $(seq 20); do
	sleep 1
	./known_values arguments
	if grep -q 0x10 top.out || [ $i = 20 ]; then echo q; break; fi
done | run top perf top --stdio -d 1 -e branches:upp -c 10007 -Idi -s reg_di
EOF

check "-Izmm1,k1 selects both classes" has_attribute dmr-lanes 'sample_simd_vec_reg_qwords: 8' \
	'sample_simd_vec_reg_intr: 0xffffffff' 'sample_simd_pred_reg_intr: 0xff'
check "perf top sorts by a register" grep -E '% +0x10\b' top.out

report_keys tail sym,simd >tail.keys
check "a third of a loop's masks are its tail" between 30 \
	"$(awk '$2 == "masked_add" { count[$3] = $1 } END { print int(100 * count["p"] / (count["p"] + count["f"])) }' tail.keys)" 37
check "symoff and fp_class find the instruction" grep -E '^[0-9]+ sse_underflow\+0x0 denormal$' \
	<(report_keys dmr-lanes symoff,fp_class)
check_eq "the column behind symoff is aligned" 1 "$(view report dmr-lanes --stdio -q -s symoff,fp_class |
	awk 'NF { print index($0, " " $NF) }' | sort -u | wc -l)"
check "--hierarchy takes the keys" grep -E '% +denormal' <(view report dmr-lanes --stdio --hierarchy -s sym,fp_class)
check "--children counts a recursive caller once" between 1 \
	"$(view report callers --stdio -q --children -g none -s comm,call_depth |
		awk 'NF { sum += $1 } END { printf "%.0f", sum }')" 110
check "user registers give the depth too" between 600 "$(report_keys callers call_depth --no-children -g none |
	awk '$2 + 0 > max { max = $2 } END { print max }')" 700

view report narrow --stdio -s sym,fp_class >narrow.out 2>&1
check "-Ixmm classifies SSE" assert_probes narrow sse
check "but not the lanes that it lacks" grep -E ' avx_upper_lane +unknown' narrow.out
for class in ymm zmm opmask; do
	check "and asks for -I$class" says narrow "Some instructions use registers that were not sampled. Add -I$class."
done
check "single XMM registers are classified" grep ' sse_underflow denormal$' <(report_keys single sym,fp_class)
check_eq "without the program's file, the class is unknown" unknown \
	"$("$BUILD/perf" report -i dmr-lanes.data --stdio -q -d known_values -F fp_class 2>/dev/null | xargs)"

check "reg_si asks for its register" assert_report_error dmr-depth reg_si 'needs a register that was not sampled. Add -Isi.'
check "so does call_depth" assert_report_error dmr-lanes call_depth 'needs a register that was not sampled. Add -Issp.'
check "so does fp_class" assert_report_error dmr-depth fp_class 'vector registers, which were not sampled'
check "a vector is no scalar key" assert_report_error single reg_xmm0 'names no scalar register'
check "simd only warns" grep -F 'Add -Iopmask' <(view report dmr-depth --stdio -s simd 2>&1)
check "a pipe is checked too" grep -F 'Add -Isi.' \
	<("$BUILD/perf" inject -i dmr-depth.data -o - | "$BUILD/perf" report -i - --stdio -s reg_si 2>&1)

# print_vectors CASE SYMBOL FORMAT
print_vectors() {
	view script "$1" -S "$2" -F iregs --vector-format="$3" | sed 's/ *ABI:. *//; s/DI:0x.0 //; s/ $//' | sort -u
}
while read -r format expected; do
	check_eq "--vector-format=$format" "XMM1:{$expected}" "$(print_vectors dmr-arguments argument_loop "$format")"
done <<'EOF'
f32 1.5,-2,0,0.25
f64 -2.0000004749745131,1.1920928955078125e-07
i8 0,0,-64,63,0,0,0,-64,0,0,0,0,0,0,-128,62
i16 0,16320,0,-16384,0,0,0,16000
i32 1069547520,-1073741824,0,1048576000
i64 -4611686017357840384,4503599627370496000
hex 0xc00000003fc00000,0x3e80000000000000
EOF
check "it prints ZMM and the masks that are set" grep -E 'ZMM29:\{(1,){15}1.40129846e-45\} .*OPMASK1:0x7( |$)' \
	<(print_vectors dmr-lanes avx512_tail f32)
check "and single XMM registers" grep -F 'XMM9:{0.5,0.5,0.5,0.5}' <(print_vectors single sse_underflow f32)
check "an unknown format is an error" grep -F "Unknown vector format 'f8'" <(view script single --vector-format=f8 2>&1)

cat >values.py <<'EOF'
def process_event(event):
    values = event["iregs_values"]
    if event.get("symbol") == "argument_loop":
        print(values["DI"], len(values), *map(hex, values["XMM1"]))
    if event.get("symbol") == "avx512_tail":
        print(values["OPMASK1"], hex(values["ZMM29"][7]))
EOF
check_eq "Python gets numbers and lists" "16 17 0xc00000003fc00000 0x3e80000000000000" \
	"$(view script dmr-arguments -s values.py | sed -n 1p)"
check_eq "also for ZMM and masks" "7 0x13f800000" "$(view script dmr-lanes -s values.py | sort -u)"
finish
