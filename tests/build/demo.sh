#!/bin/bash
# "make demo" shows what its workload knows to be true.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

demo() {
	"$TOP/scripts/demo.sh" "$WORK" >"$WORK/shown"
}

# samples FIELD...: how many of the samples shown hold every field.
samples() {
	local lines field

	lines=$(grep ' spin ' "$WORK/shown" | sed 's/$/ /')
	for field; do
		lines=$(grep -F " $field " <<<"$lines")
	done
	awk '{ sum += $1 } END { print sum + 0 }' <<<"$lines"
}

check "the demo runs" demo
for depth in 1 2 3; do
	read -ra known < <(sed -n "s/^depth $depth: //p" "$WORK/shown")
	taken=$(samples "AX:0xa$depth")
	# The event counts in the kernel too, so each timer tick may move a sample in or out.
	check "200000 branches at depth $depth give 20 samples" test $((taken >= 18 && taken <= 22)) = 1
	check_eq "each has the workload's registers" "4 $taken" "${#known[@]} $(samples "${known[@]}")"
done
check "the hot array hits L1" grep -E 'L1.* hit .*read_hot' "$WORK/shown"
check "the cold array is read from RAM" grep -E 'RAM.* hit .*read_cold' "$WORK/shown"
check_eq "the denormal instruction is the workload's" \
	"$(grep -oP 'multiplication at \K\S+' "$WORK/shown")" "$(grep -oP '\S+(?= +denormal)' "$WORK/shown" | grep -F +)"
check_eq "the recording decodes on the host" 3 \
	"$("$BUILD/perf" script -i "$WORK/branches.data" -F iregs | grep 'AX:0xa[123] .*BX:0xb[123] ' |
		grep -o 'SSP:0x[0-9a-f]*' | sort -u | wc -l)"
check "the shadow stack's flame graph shows the callers" \
	grep -E '<title>main \([0-9]+ samples, 9[0-9]\.' "$WORK/shadow-stack.svg"
check_eq "that of frame pointers has the leaf and no main()" leaf \
	"$(grep -oP '<title>\K(main|leaf)\b' "$WORK/frame-pointers.svg" | sort -u)"
check "sqlite3 gives the number of squares modulo 1009" grep -x 505 "$WORK/shown"
check "its hottest function is annotated" grep -E '^\$ perf annotate .* -s sqlite3VdbeExec$' "$WORK/shown"
check "with samples on its instructions" \
	grep -E '^ +[1-9][0-9]*\.[0-9]+ +: +[0-9a-f]+: +[a-z]+' "$WORK/shown"
finish
