#!/bin/bash
# Call graphs of programs without frame pointers, as perf records and shows them.
# shellcheck source=tests/callchain/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/callchain.sh
. "$TOP/scripts/callchain.sh"

build_recursive "$SHARE"

# true_chains NAME [SPINS]: how many of the chains that start in leaf() are the one that DI
# spells out. With SPINS, of the samples with that many left in SI: a precise sample has the
# registers of its record, and its interrupt must be in the same call. Prints "PERCENT SAMPLES".
true_chains() {
	samples "$1" ip,sym,uregs | SPINS=${2:-0} perl -ne '
		my $chain = join " ", /[0-9a-f]+ ([^ |]+)/g;
		next unless $chain =~ /^leaf\b/ && hex((/\bSI:(\w+)/)[0]) >= $ENV{SPINS};
		my ($path, $truth) = (hex((/\bDI:(\w+)/)[0]), "leaf");
		$truth .= $path & 1 ? " right" : " left", $path >>= 1 while $path > 1;
		$all++;
		$right++ if $chain =~ /^$truth main /;
		END { printf "%d %d\n", 100 * $right / ($all || 1), $all }'
}

# possible_chains NAME DEPTH: how many of the workload's chains are a path in its tree, in
# which left() descends one level, right() two, and only levels 0 and 1 call leaf().
possible_chains() {
	samples "$1" ip,sym | DEPTH=$2 perl -ne '
		my $chain = join " ", reverse /[0-9a-f]+ ([^ |\n]+)/g;
		next unless $chain =~ /\b(leaf|left|right)$/;
		my ($level, $valid) = ($ENV{DEPTH}, $chain =~ s/^.*\bmain //);
		for (split " ", $chain) {
			$valid &&= $_ eq "leaf" ? $level == 0 || $level == 1 : $level >= 2;
			$level -= $_ eq "left" ? 1 : 2;
		}
		$all++;
		$right++ if $valid;
		END { printf "%d %d\n", 100 * $right / ($all || 1), $all }'
}

# shellcheck disable=SC2016
check "perf records" guest '
	set -e
	record() {
		name=$1 event=$2
		shift 2
		perf record -q -B -N --no-bpf-event -o $name.data -e $event -c 20011 "$@"
	}
	chains() {
		record $1 $2 -g --user-regs=di,si env LD_PRELOAD=./shstk.so ./recursive ${3:-11 30000}
	}
	mawk() {
		record $1 instructions:u -g debian/ld-linux-x86-64.so.2 --library-path debian \
			--preload ./shstk.so debian/mawk -f nested.awk
	}
	chains precise instructions:upp
	chains short instructions:upp "24 40"
	chains plain instructions:u
	mawk mawk
	record dwarf-precise instructions:upp --call-graph dwarf,2048 ./recursive 24 40
	record dwarf-plain instructions:u --call-graph dwarf,2048 ./recursive 24 40
	echo 0 >/proc/sys/kernel/perf_event_shadow_stack
	chains off instructions:upp
	mawk mawk-off'

expect "precise chains are true" 100 100 "$(true_chains precise 1000)"
expect "those of functions that end before the interrupt are possible" 100 100 "$(possible_chains short 24)"
expect "other chains are true" 100 100 "$(true_chains plain)"
expect "frame pointers fail" 0 1 "$(true_chains off)"
expect "Debian 13's mawk has whole chains" 95 100 "$(deep_chains mawk)"
expect "frame pointers fail on mawk" 0 1 "$(deep_chains mawk-off)"
expect "DWARF unwinds a plain event" 100 100 "$(true_chains dwarf-plain)"
expect "DWARF unwinds a precise event as well" 100 100 "$(true_chains dwarf-precise)"

# The record has no SS, so that is the interrupt's unless the driver takes care.
# shellcheck disable=SC2016
CPU=ds check "perf records with the older PEBS" guest '
	set -e
	record="perf record -q -B -N --no-bpf-event -e instructions:upp"
	$record -o dwarf-ds.data -c 20011 --call-graph dwarf,2048 ./recursive 24 40
	pmuctl set pmi_delay=0 pmi_kernel_delay=100
	$record -o skid.data -c 5003 -Iss dd if=/dev/zero of=/dev/null bs=1 count=20000'

expect "DWARF unwinds it too" 100 100 "$(true_chains dwarf-ds)"
expect "an interrupt in the kernel lends it no register" 100 100 "$(
	"$BUILD/perf" script -i "$SHARE/skid.data" -F iregs |
		awk '/SS:/ { all++ } /SS:0x2b/ { user++ } END { print int(100 * user / all), all }')"
finish
