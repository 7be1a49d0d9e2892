#!/bin/bash
# perf record gets every batched sample however it stops, keeps its rounds valid, and
# explains the driver's losses. The stock perf shows that the scenarios need that.
# shellcheck source=tests/contract/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

# The third CPU is for a thread of perf, which must not preempt the workload.
export CPUS=3

# The workload's loop has 50,000 conditional branches, and so 100 samples.
RECORD='
	taskset -p 1 $$ >/dev/null
	mkfifo /tmp/control
	perf="perf record -B -N --no-bpf-event --synth=no -m 16"
	event="-e r7c4/period=500/uppp"
	record() {
		name=$1 scenario=$2
		shift 2
		$perf -o $name.data "$@" ./record_workload $scenario 2>$name.log
	}
	record sigint sigint $event
	record sigterm sigterm $event
	record exit exit $event
	record control control $event --control fifo:/tmp/control
	record max-size faults $event -e page-faults/period=1/u --max-size 16K
	record threads sigint $event --threads=0/0:1/2
	$perf -o - $event ./record_workload sigint >pipe.data 2>pipe.log
	record switch switch $event --switch-output --synth=all
	record rounds slow $event -e cpu-clock/call-graph=dwarf,freq=2000/u
'
STOP_CASES=(sigint sigterm exit control max-size threads pipe)

run_perf_script() {
	"$BUILD/perf" script -i "$WORK/share/$1" --symfs "$WORK" -G -F event,ip,sym
}

# count_samples FILE LOOP
count_samples() {
	run_perf_script "$1" 2>/dev/null | grep -c "r7c4.* record_loop_$2\$"
}

# The samples of loops 1 and 2 in each file of --switch-output
count_switched_samples() {
	local file

	for file in "$WORK"/share/switch.data.*; do
		echo "$(count_samples "${file##*/}" 1) $(count_samples "${file##*/}" 2)"
	done | xargs
}

count_order_warnings() {
	run_perf_script rounds.data 2>&1 | grep -c 'out of order'
}

count_lost_samples() {
	"$BUILD/perf" report -i "$WORK/share/$1.data" --stdio 2>/dev/null | sed -n 's/^# Total Lost Samples: //p'
}

# expect_between MIN VALUE MAX
expect_between() {
	echo "$2, expected $1 to $3"
	[[ $2 =~ ^[0-9]+$ ]] && (($1 <= $2 && $2 <= $3))
}

boot_guest "our perf" "$RECORD"'
	record overwrite sigint $event --overwrite
	record level-3 migrate $event --per-thread
	record level-2 migrate -e r7c4/period=500/upp --per-thread
	record overflow overflow $event -m 1
	true'

for name in "${STOP_CASES[@]}" overwrite; do
	check_eq "$name: every sample is in the recording" 100 "$(count_samples "$name.data" 1)"
done
check_eq "--switch-output: each sample is in the file of its time" "100 0 0 100" "$(count_switched_samples)"
check_eq "no event is out of order" 0 "$(count_order_warnings)"
check "the rounds still end" expect_between 2 "$("$BUILD/perf" report -i "$WORK/share/rounds.data" --stats |
	awk '/FINISHED_ROUND/ { print $3 }')" 4

# The migrations add fewer than 15 branches to each 50 of the loop, and the start-up 25,000 at most.
lost_count=$(sed -n 's/.*: the PMU lost \([0-9]*\) samples.*/\1/p' "$WORK/share/level-3.log")
check ":ppp on a task that migrates often: perf gives the loss" expect_between 90 "$lost_count" 130
check "and the remedy" grep -F 'Use :pp for such an event' "$WORK/share/level-3.log"
check_eq "perf report counts that loss once" "$lost_count" "$(count_lost_samples level-3)"
check ":pp samples that task" expect_between 80 "$(count_samples level-2.data 1)" 120
check "a full ring is a loss" expect_between 250 "$(count_lost_samples overflow)" 400
check_eq "neither gets the advice" 0 "$(cat "$WORK"/share/{level-2,overflow}.log | grep -c 'PMU lost')"

# The driver's timer can come just in time, so not every scenario has to fail.
PERF=stock boot_guest "stock perf" "$RECORD true"
incomplete_count=0
for name in "${STOP_CASES[@]}"; do
	sample_count=$(count_samples "$name.data" 1)
	comment "stock perf, $name: $sample_count samples"
	((sample_count == 100)) || incomplete_count=$((incomplete_count + 1))
done
comment "stock perf, --switch-output: $(count_switched_samples)"
check "stock perf misses samples" expect_between 4 "$incomplete_count" ${#STOP_CASES[@]}
check_eq "stock perf has events out of order" 1 "$(count_order_warnings)"
finish
