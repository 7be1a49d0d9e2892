#!/bin/bash
# perf stat on the new parts: top-down shares, residency counters and named events.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

build_known_values

# Two iterations of fill_pipeline() are 15 instructions, 8 string iterations, 2 predicted taken
# branches and a mispredicted one. By emulator/pmu/pipeline.c, that is 208 slots:
LEVEL_1='retiring=68 bad_speculation=8 frontend_bound=31 backend_bound=101'
LEVEL_2='heavy_operations=8 light_operations=60 branch_mispredicts=8 machine_clears=0
	fetch_latency=16 fetch_bandwidth=15 memory_bound=62 core_bound=39'

# The TSC divisors of emulator/pmu/residency.c
STATES=(cstate_core/c1=4 cstate_core/c6=5 cstate_pkg/c2=20 cstate_pkg/c6=25)
SERVER_STATES=("${STATES[@]}" cstate_module/c6=10)
CLIENT_STATES=("${STATES[@]}" cstate_core/c7=8 cstate_pkg/c10=50)

# assert_shares CASE SLOTS...: within two steps of the hardware's resolution of 1/255.
assert_shares() {
	succeeded "$1" && gawk -v expected="${*:2}" '
		# --topdown prints a line of names and a line of values.
		/^ *% +tma_/ { gsub(/%/, ""); split($0, names); getline; for (i in names) shares[names[i]] = $i }
		match($0, /([0-9.]+) % +(tma_[a-z_]+)/, part) { shares[part[2]] = part[1] }
		END {
			for (i = split(expected, pairs); i; i--) {
				split(pairs[i], pair, "=")
				share = shares["tma_" pair[1]]
				if (share == "" || (share - pair[2] / 2.08) ^ 2 > 0.8 ^ 2)
					failed = report_mismatch(pair[1], share, pair[2] / 2.08)
			}
			exit failed
		}
		function report_mismatch(name, share, expected_share) {
			print name " is " share ", expected " expected_share
			return 1
		}' "$1.out"
}

# assert_residency CASE EVENT=TSC-DIVISOR...: the part has these counters and no other.
assert_residency() {
	succeeded "$1" && diff <(printf '%s\n' "${@:2}" msr/pperf=2 msr/smi=100000 | sort) <(awk -F, '
		$3 == "msr/tsc/" { tsc = $1; next }
		{ sub(/(-residency)?\/$/, "", $3); counts[$3] = $1 }
		END { for (name in counts) printf "%s=%.0f\n", name, round_divisor(tsc / counts[name]) }
		function round_divisor(value) { return value > 1000 ? 100000 * int(value / 100000 + 0.5) : value }' "$1.out" | sort)
}

BEFORE='
count() { name=$1 cpu=$2; shift 2; run $name taskset -c $cpu perf stat --all-user "$@" ./known_values slots; }
count_residency() {
	events=$(cd /sys/bus/event_source/devices; ls cstate_*/events/* | sed "s,/events,,; s,\$,/,")
	run $1 perf stat -x, -C 0 -e "$(echo $events msr/pperf/ msr/smi/ msr/tsc/ | tr " " ,)" sleep 1
}'

CPU=dmr session dmr <<'EOF'
count dmr-default 0
count dmr-topdown 0 --topdown
count dmr-group 0 -M TopdownL1,TopdownL2
count_residency dmr-residency
count named 0 -x, -e inst_retired.any,br_inst_retired.near_taken,br_inst_retired.cond_ntaken,br_misp_retired.all_branches
count alone 0 -e topdown-retiring
count leaderless 0 -e '{topdown-retiring,topdown-bad-spec}'
pair() { record $1 -e "{cpu/branch-misses/upp,cpu/branches,period=10000,ratio-to-prev=$2/u}" ./known_values slots; }
pair exceeded 2.5
pair not-exceeded 1
pair zero 0
record first -e cpu/branches,period=10000,ratio-to-prev=2/ true
record no-period -e '{cpu/branch-misses/,cpu/branches,ratio-to-prev=2/}' true
record with-stack -v -g -e instructions:u ./known_values depth
record without-stack -v -g -e instructions:u ./known_values tail
EOF

check "dmr: perf stat shows both levels" assert_shares dmr-default "$LEVEL_1" "$LEVEL_2"
check "dmr: --topdown shows level 1" assert_shares dmr-topdown "$LEVEL_1"
check "dmr: -M shows both levels" assert_shares dmr-group "$LEVEL_1" "$LEVEL_2"
check "a top-down event alone asks for slots" says alone "A topdown event needs a group that 'slots' leads"
check "so does a group without slots" refusal leaderless "A topdown event needs a group that 'slots' leads"

check "dmr: the cstate and msr PMUs" assert_residency dmr-residency "${SERVER_STATES[@]}"

# The C library's start-up code adds less than 2 % of the loop's instructions.
while read -r event expected; do
	check "dmr: $event" between "$expected" "$(grep -F ",$event" named.out | cut -d, -f1)" $((expected + 30000))
done <<'EOF'
inst_retired.any 1500000
br_inst_retired.near_taken 300000
br_inst_retired.cond_ntaken 100000
br_misp_retired.all_branches 200000
EOF

# Every second of the 400,000 branches is mispredicted.
check "ratio-to-prev sets the previous member" has_attribute exceeded '{ sample_period, sample_freq }: 4000' \
	'{ bp_len, config2 }: 0x2'
check "and its own mask" grep -F 'config2 }: 0x3' <("$BUILD/perf" evlist -v -i exceeded.data | sed -n 2p)
check "it samples where the ratio is exceeded" between 48 "$(view script exceeded -F event | grep -c branch-misses)" 52
check_eq "and nowhere else" "0 0" "$(<not-exceeded.status) $(view script not-exceeded -F event | grep -c branch-misses)"
check "the ratio must be positive" says zero 'expected a positive number'
check "the term needs a previous member" refusal first 'ratio-to-prev needs a previous event in its group'
check "and a period" refusal no-period 'ratio-to-prev needs a period'

check "record -g -v reports a shadow stack" says with-stack 'has a shadow stack: its call chains come from there'
check "and its absence" says without-stack 'has no shadow stack: its call chains follow frame pointers'

# check_hybrid PROFILE STATE...
check_hybrid() {
	CPU=$1 CPUS=2 session "$1" <<-EOF
		count $1-core 0
		count $1-atom 1
		count $1-topdown 1 --topdown
		count_residency $1-residency
	EOF
	check "$1: perf stat shows both levels on a P-core" assert_shares "$1-core" "$LEVEL_1" "$LEVEL_2"
	check "$1: and level 1 on an E-core" assert_shares "$1-atom" "$LEVEL_1"
	check "$1: so does --topdown" grep -E '48\.[0-9] +3\.[0-9] +1[45]\.[0-9] +3[23]\.[0-9]' "$1-topdown.out"
	check "$1: the cstate and msr PMUs" assert_residency "$1-residency" "${@:2}"
}

check_cwf() {
	CPU=cwf session cwf <<-'EOF'
		count cwf-default 0
		count cwf-topdown 0 --topdown
		count cwf-group 0 -M TopdownL1
		count_residency cwf-residency
		run power perf stat -a -M Power,smi sleep 1
		run uncore perf stat -a -M memory_bandwidth_read true
	EOF
	for name in default topdown group; do
		check "cwf: level 1, $name" assert_shares cwf-$name "$LEVEL_1"
	done
	check "cwf: the cstate and msr PMUs" assert_residency cwf-residency "${SERVER_STATES[@]}"
	check "cwf: a residency metric" says power '25.0 %  C1_Core_Residency'
	check "cwf: a metric names its missing PMU" refusal uncore "this system has no 'uncore_imc' PMU"
}

check_hybrid ptl "${CLIENT_STATES[@]}"
# metrics.slow.sh sets this.
if [ -n "${ALL_PROFILES:-}" ]; then
	check_cwf
	check_hybrid wcl "${CLIENT_STATES[@]}"
	check_hybrid nvl "${CLIENT_STATES[@]}" cstate_module/c6=10
fi
finish
