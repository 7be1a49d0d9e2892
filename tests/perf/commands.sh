#!/bin/bash
# The commands that users run, on each core type: as typed, with "sleep 1", and on
# a workload whose counts and registers are known.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

# perf top and the default frequency need a length of time.
export MHZ=$SLOW_MHZ

# The loop has a million branches and four instructions for each. Starting the
# program takes less than a period of them.
SCRIPT='
echo 0 >/proc/sys/kernel/nmi_watchdog
G={branches,branches,branches,branches,branches,branches,branches,branches,cycles,instructions,ref-cycles}
loop="./workload regs 1000000"

on_cpu() {
	c=$1 pmu=$3
	taskset -pc $2 $$
	run $c-typed1 perf stat -x, -e "$G" sleep 1
	record $c-typed2 -e "$G" sleep 1
	record $c-typed3 -e "$G:p" sleep 1
	record $c-typed4 -e branches:p -Iax,bx,ip,ssp,xmm0 -b -c 10000 sleep 1
	record $c-typed5 -e branches:p --user-regs=ax,bx,ip -b -c 10000 sleep 1
	run $c-typed6 perf mem record -o $c-typed6.data sleep 1
	record $c-typed7 -e "{branches:p,branches,cycles}:S" -c 10000 sleep 1

	run $c-stat perf stat -x, -e "$G:u" $loop
	record $c-group -e "$G:u" -c 20000 $loop
	record $c-precise -e "$G:up" -c 20000 $loop
	record $c-intr -e branches:p -Iax,bx,ip,ssp,xmm0 -b -c 10000 $loop
	record $c-user -e branches:p --user-regs=ax,bx,ip -b -c 10000 $loop
	run $c-mem perf mem record -o $c-mem.data ./workload memory 1000000
	record $c-read -e "{branches:p,branches,cycles}:S" -c 10000 $loop
	record $c-plain $loop
	run $c-named perf stat -x, -e $pmu/br_inst_retired.all_branches/u $loop
	[ $pmu = cpu_core ] && slots=$pmu/slots/u, || slots=
	run $c-topdown perf stat -x, -e "{$slots$pmu/topdown-retiring/u,$pmu/topdown-be-bound/u}" $loop
	if [ $pmu = cpu_core ]; then
		record $c-metrics -e "{$pmu/slots/u,$pmu/branches/upp,$pmu/topdown-retiring/u}:S" -c 10000 $loop
	else
		record $c-reload -e "{$pmu/branches,period=10000,acr_mask=2/u,$pmu/instructions,period=20000/u}" $loop
	fi
}

on_all_cpus() {
	taskset -pc 0,1 $$
	run $1-c2c perf c2c record -o $1-c2c.data ./workload sharing 1000000
	for cpu in $2; do
		taskset -c $cpu ./workload regs 1000000000 &
		(sleep 2; echo q) | run $1-$cpu-top perf top --stdio -d 1 -K -p $!
		kill $!
	done
}
'

BRANCH=$(objdump -d workload --disassemble=regloop_run | awk '$0 ~ /\tjne / { print substr($1, 1, length($1) - 1) }')

# counts CASE PATTERN: the values that perf stat printed for those events.
counts() {
	awk -F, -v event="$2" '$3 ~ event && $1 ~ /^[0-9]+$/ { print $1 }' "$1.out"
}

# samples CASE PATTERN: how many samples those events have.
samples() {
	view script "$1" -F event | grep -c -- "$2"
}

has_samples() {
	succeeded "$1" && between 1 "$(samples "$1" .)" 1000000
}

eight_equal_counts() {
	succeeded "$1" && [ "$(counts "$1" branches | wc -l)" = 8 ] &&
		between "$2" "$(counts "$1" branches | sort -u)" "$3"
}

# The model's cycles are instructions plus taken branches.
stat_right() {
	eight_equal_counts "$1" 1000000 1010000 &&
		between 4000000 "$(counts "$1" instructions)" 4040000 &&
		between 5000000 "$(counts "$1" '(^|/)cycles')" 5050000 &&
		between 4000000 "$(counts "$1" ref-cycles)" 5050000
}

group_right() {
	succeeded "$1" && between 400 "$(samples "$1" branches)" 400 &&
		between 200 "$(samples "$1" instructions)" 202 &&
		between 250 "$(samples "$1" '[ /]cycles\|^cycles')" 253 &&
		between 200 "$(samples "$1" ref-cycles)" 253
}

precise_group_right() {
	group_right "$1" &&
		between 400 "$(view script "$1" -F event,ip | grep -c "branches.* $BRANCH\$")" 400
}

# loop_samples CASE FIELD: the samples in the loop. There must be about a hundred,
# each at the branch, with a trail of 32 taken branches that are all the same one.
loop_samples() {
	view script "$1" -F "ip,sym,brstack,$2" | grep regloop_run >"$1.loop"
	between 94 "$(wc -l <"$1.loop")" 103 &&
		! grep -v "^ *$BRANCH .* IP:0x$BRANCH " "$1.loop" &&
		between 85 "$(grep -cE "( +0x$BRANCH/[^ ]*){32}" "$1.loop")" 103
}

interrupt_registers_right() {
	loop_samples "$1" iregs &&
		! grep -vE 'AX:(0x[0-9a-f]+) +BX:(0x7[0-9a-f]{11}) .* SSP:\2 {3}XMM\[0\]\[0\]:\1 {3}XMM\[0\]\[1\]:0xa50001 ' "$1.loop"
}

# AX counts the iterations down, and the kernel's branches shorten some periods.
# A sample of the kernel has the registers with which the loop was interrupted.
user_registers_right() {
	local ax ip last=1000000

	loop_samples "$1" uregs || return
	while read -r _ ax _ ip; do
		((${ip#IP:} > 0x$BRANCH - 16 && ${ip#IP:} <= 0x$BRANCH)) || continue
		between 0 $((last - ${ax#AX:})) 10000 || return
		last=${ax#AX:}
	done < <(view script "$1" -F uregs)
	((last <= 10000))
}

memory_right() {
	succeeded "$1" && "$BUILD/perf" mem report -i "$1.data" --symfs "$WORK" --stdio \
		-s mem,symbol_daddr,local_weight | tee "$1.report" &&
		grep -E 'RAM hit +\[\.\] cold\+0x0 +2[5-9][0-9] ' "$1.report" &&
		grep -E 'L1 hit +\[\.\] hot\+0x0 ' "$1.report" &&
		! grep -E 'L[123] hit +\[\.\] cold|RAM hit +\[\.\] hot' "$1.report"
}

# Both branch events have counted one period from each sample to the next.
group_read_right() {
	view script "$1" -F event,period >"$1.periods"
	between 200 "$(grep -c branches "$1.periods")" 400 &&
		! grep branches "$1.periods" | grep -v '^ *10000 ' &&
		between 70 "$(grep -cE '^ *50000 .*cycles' "$1.periods")" 100
}

plain_is_precise() {
	view report "$1" -D | grep PERF_RECORD_SAMPLE >"$1.samples"
	attribute "$1" | grep 'precise_ip: [23],' && between 50 "$(wc -l <"$1.samples")" 1000 &&
		! grep -v 'IP, 0x400[12])' "$1.samples"
}

# Precise samples of cycles lie on the four instructions of the loop, and nowhere else.
annotation_right() {
	view annotate "$1" --stdio -s regloop_run | tee "$1.annotated" |
		awk '$1 + 0 > 0 && $2 == ":" { if ($4 ~ /^(dec|pinsrq|test|jne)$/) sum += $1 }
			END { print sum; exit !(sum > 99) }'
}

# The model has eight slots a cycle, and 40% of them retire. A P-core gives shares of 255.
topdown_right() {
	succeeded "$1" && between 15800000 "$(counts "$1" retiring)" 16300000
}

# A period of the loop has 400000 slots. The share that retires is rounded each time.
metrics_right() {
	succeeded "$1" && view script "$1" -F event,period >"$1.periods" &&
		between 70 "$(grep -cE '^ *400000 .*slots' "$1.periods")" 100 &&
		between 15800000 "$(awk '/retiring/ { sum += $1 } END { print sum }' "$1.periods")" 16300000
}

# The instructions overflow every 5000 branches and start the branch counter afresh.
reload_right() {
	succeeded "$1" && between 200 "$(samples "$1" instructions)" 202 &&
		between 0 "$(samples "$1" branches)" 0
}

check_core() {
	local c=$1 n

	check "$c: perf stat of a full group, on sleep" eight_equal_counts "$c-typed1" 1000 1000000
	for n in 2 3 4 5 6 7; do
		check "$c: command $n, on sleep" has_samples "$c-typed$n"
	done
	check "$c: perf stat of a full group" stat_right "$c-stat"
	check "$c: perf record of a full group" group_right "$c-group"
	check "$c: perf record of a full precise group" precise_group_right "$c-precise"
	check "$c: -Iax,bx,ip,ssp,xmm0 -b" interrupt_registers_right "$c-intr"
	check "$c: --user-regs=ax,bx,ip -b" user_registers_right "$c-user"
	check "$c: perf mem tells the cold load from the hot store" memory_right "$c-mem"
	check "$c: a :S group reads exact counts" group_read_right "$c-read"
	check "$c: plain perf record is precise" plain_is_precise "$c-plain"
	check "$c: perf annotate" annotation_right "$c-plain"
	check "$c: an event from the list" between 1000000 "$(counts "$c-named" br_inst)" 1010000
	check "$c: topdown" topdown_right "$c-topdown"
	if [ "$c" = ptl-p ]; then
		check "$c: a :S group reads topdown metrics" metrics_right "$c-metrics"
	else
		check "$c: auto counter reload" reload_right "$c-reload"
	fi
}

false_sharing_found() {
	succeeded "$1" && "$BUILD/perf" c2c report -i "$1.data" --stdio >"$1.report" &&
		grep -E "^ +0 +0x$(nm workload | sed -n 's/^0*\(.*\) b shared_line$/\1/p') .* (9[0-9]|100)\.[0-9]+%" "$1.report"
}

# The samples of the kernel are hidden, and so do not count as exact.
top_is_precise() {
	says "$1" regloop_run && grep -E 'exact: +(9[5-9]|100)\.' "$1.out"
}

CPU=cwf CPUS=2 session cwf <<<"$SCRIPT on_cpu cwf 0 cpu; on_all_cpus cwf 0
	run metric perf stat -x, --all-user -M cpi \$loop"
check_core cwf
CPU=ptl CPUS=2 session ptl <<<"$SCRIPT on_cpu ptl-p 0 cpu_core; on_cpu ptl-e 1 cpu_atom; on_all_cpus ptl '0 1'
	echo 0 >/sys/devices/system/cpu/cpu1/online; run offline perf stat -x, --all-user \$loop"
check_core ptl-p
check_core ptl-e
for machine in cwf ptl; do
	check "$machine: perf c2c finds the falsely shared line" false_sharing_found "$machine-c2c"
done
for machine_cpu in cwf-0 ptl-0 ptl-1; do
	check "${machine_cpu/-/ CPU }: perf top is precise" top_is_precise "$machine_cpu-top"
done
# The loop takes five cycles for its four instructions.
check "cwf: perf stat -M works out a metric" grep -E ',1\.[23],per_instr +cpi' metric.out
check "ptl: plain perf stat counts with the E-cores offline" \
	between 1000000 "$(counts offline cpu_core/branches/)" 1010000
finish
