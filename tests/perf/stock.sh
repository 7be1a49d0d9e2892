#!/bin/bash
# Unpatched perf and ours read each other's files and run on each other's kernels.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

# recordings PREFIX EVENT: the same recordings, whichever perf and kernel run them.
recordings() {
	cat <<-EOF
		args="-e $2 -c 10000 -Iax,bx,cx,dx,ip ./workload regs 200000"
		record $1-file \$args
		perf record -o - \$args >$1-pipe.data 2>$1-pipe.out
		echo \$? >$1-pipe.status
		record $1-plain ./workload regs 1000000
		run $1-stat perf stat record -o $1-stat.data -e branches:u ./workload regs 1000000
	EOF
}

session "our perf, our kernel" < <(recordings ours branches:upp; echo 'record ssp -Issp true')
PERF=stock session "stock perf, our kernel" < <(recordings stock branches:upp)
KERNEL=stock session "our perf, stock kernel" < <(recordings old branches:u)

same_in_both() {
	"$BUILD/perf-stock" script -i "$1.data" -F comm,event,period,ip,iregs >stock.txt &&
		view script "$1" -F comm,event,period,ip,iregs | cmp - stock.txt &&
		between 20 "$(wc -l <stock.txt)" 20
}

same_header() {
	"$BUILD/perf-stock" evlist -v -i "$1.data" | tee stock.txt | cmp - <("$BUILD/perf" evlist -v -i "$1.data") &&
		grep 'size: 136' stock.txt
}

survives_inject() {
	"$BUILD/perf" inject -b -i "$1.data" -o injected.data && same_in_both injected &&
		"$BUILD/perf" inject -b -i "$1.data" -o - | cat >injected.data && same_in_both injected
}

stat_readable() {
	between 1000000 "$("$BUILD/perf-stock" stat report -i "$1.data" 2>&1 |
		awk '$2 ~ /^branches/ { gsub(",", ""); print $1 }')" 1010000
}

for pair in ours:10000 stock:10000 old:; do
	name=${pair%:*}
	for kind in file pipe; do
		check "$name $kind: the samples are right" registers_right "$name-$kind" iregs -v period="${pair#*:}"
		check "$name $kind: both tools print the same" same_in_both "$name-$kind"
		check "$name $kind: and still do after our perf inject" survives_inject "$name-$kind"
	done
	check "$name: both tools see the same attribute" same_header "$name-file"
	check "$name: stock perf reads the perf stat file" stat_readable "$name-stat"
	check "$name: plain perf record finds the loop" grep -q regloop_run <(view script "$name-plain" -F ip,sym)
done
check "stock perf is precise unasked on our kernel" has_attribute stock-plain 'precise_ip: 3'
check_eq "our perf asks for what stock perf asks for" "$(attribute stock-file)" "$(attribute ours-file)"
check "stock perf refuses extended registers cleanly" \
	grep -q 'incompatible file format' <("$BUILD/perf-stock" script -i ssp.data 2>&1)
finish
