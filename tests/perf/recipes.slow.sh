#!/bin/bash
# The recipes of the user guide, as they are written there, and the time that the sort keys take.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

build_known_values
cp known_values app

# run_recipe CASE PATTERN MODE: a line for the guest, with the guide's command that has PATTERN.
run_recipe() {
	local command

	command=$(sed -n '/^Recipes$/,/^Batching$/s/^  //p' "$GUIDE" | grep -m 1 -e "$2")
	echo "run $1 $command $3; [ ! -e perf.data ] || mv perf.data $1.data"
}

# assert_recipe CASE "PERF-COMMAND" PATTERN
assert_recipe() {
	local words

	read -ra words <<<"$2"
	documented "perf $2" && succeeded "$1" && view "${words[0]}" "$1" "${words[@]:1}" | grep -E "$3"
}

# assert_function_slots CASE: fill_pipeline() has the shares that metrics.sh derives.
assert_function_slots() {
	assert_recipe "$1" 'report --group -F period,sym' ' fill_pipeline' | tail -n 1 | awk '{
		print
		split("68 8 31 101", expected)
		for (i = 1; i <= 4; i++) sum += $(i + 1)
		for (i = 1; i <= 4; i++) matches += sum && ($(i + 1) / sum - expected[i] / 208) ^ 2 < 0.01 ^ 2
	} END { exit matches != 4 }'
}

make_llvm_profile() {
	cp branches.data perf.data &&
		PATH=$BUILD:$PATH llvm-profgen-22 --binary=app --perfdata=perf.data --output=app.prof &&
		llvm-profdata-22 show --sample --all-functions app.prof | grep 'Function: sum_multiples_of_3: [1-9]'
}

CPU=dmr session dmr <<EOF
$(run_recipe arguments -Idi arguments)
$(run_recipe depth -Issp depth)
$(run_recipe lanes -Iymm 'lanes 20')
$(run_recipe tail -Iopmask tail)
$(run_recipe level-1 'topdown \./app' slots)
$(run_recipe level-2 td-level slots)
$(run_recipe core-slots '{slots' slots)
$(run_recipe branches near_taken branches)
perf record -o - -e instructions:upp -c 101 -Idi,ssp,xmm,opmask ./app lanes >lanes.pipe
perf record -o - -e instructions:upp -c 53 -Idi,ssp ./app depth >depth.pipe
EOF
CPU=cwf session cwf < <(run_recipe atom-slots '{cycles' slots)

check "argument values" assert_recipe arguments 'report -s sym,reg_di' '% .* 0x10\b'
check "call depth" assert_recipe depth 'report -s sym,call_depth' 'in_body +[0-9]+'
check "denormals" assert_recipe lanes 'report -s symoff,fp_class' '\+0x0 +denormal'
check "lanes" assert_recipe lanes 'script -F ip,sym,iregs --vector-format=f32' 'YMM9:\{0.5,0.5,0.5,0.5,'
check "masks" assert_recipe tail 'report -s symoff,simd' 'masked_add\+0x0 +\[p\] AVX'
check "top-down level 1" says level-1 tma_backend_bound
check "top-down level 2" says level-2 tma_memory_bound
check "top-down by function on a P-core" assert_function_slots core-slots
check "top-down by function on an E-core" assert_function_slots atom-slots
check "llvm-profgen" make_llvm_profile

# repeat_samples <PIPE-FILE: the same records, with each sample repeated to make a million.
repeat_samples() {
	perl -0777 -ne '
		print substr $_, 0, 16;
		for ($offset = 16; $offset < length; $offset += $size) {
			($type, $size) = unpack "L< x2 S<", substr $_, $offset, 8;
			push @records, [$type == 9, substr $_, $offset, $size];
			$sample_count += $type == 9;
		}
		print $_->[1] x ($_->[0] ? 1 + 1e6 / $sample_count : 1) for @records'
}

# measure_report CASE KEYS: the least CPU time of three runs, in milliseconds.
measure_report() {
	local TIMEFORMAT='%3U %3S'

	for _ in 1 2 3; do
		{ time view report "$1" --stdio -s "$2" >/dev/null 2>&1; } 2>&1
	done | awk '{ print int(1000 * ($1 + $2)) }' | sort -n | head -n 1
}

while read -r name keys; do
	repeat_samples <"$name.pipe" | "$BUILD/perf" inject -i - -o million.data
	check "$name: a million samples" between 1000000 "$(view report million --stdio -n -s comm | sum_samples)" 1020000
	baseline=$(measure_report million sym)
	for key in $keys; do
		elapsed=$(measure_report million "$key")
		check "-s $key takes $elapsed ms, at most twice the $baseline ms of -s sym" between 1 "$elapsed" $((2 * baseline))
	done
done <<'EOF'
lanes sym,reg_di symoff,fp_class symoff,simd
depth sym,reg_di sym,call_depth
EOF
finish
