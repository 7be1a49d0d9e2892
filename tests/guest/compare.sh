#!/bin/bash
# The same workloads on three kernels. The peer's driver was validated on silicon,
# so its right samples vouch for the model. The stock kernel is the measure for
# machines that the series must leave alone.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

export APPEND=norandmaps
WHOLE_AND_FRAGMENTED='dump >whole; pmuctl set fragments=varied; dump >varied
	pmuctl set fragments=nulls; dump >nulls; cat whole; diff whole varied && diff whole nulls'

KERNEL=peer dump peer "cd /tmp; dmesg | grep -q 'Architectural PEBS' && { $WHOLE_AND_FRAGMENTED; }"
dump ours "cd /tmp; dmesg | grep -q 'Architectural PEBS' && { $WHOLE_AND_FRAGMENTED; }"

# One test for each record group: basic, general registers, XMM, memory, branches, counters.
# The peer loses its place when it restarts a :ppp counter, which these short runs avoid.
# With an interrupt for each record, its periods also grow by the interrupt's delay.
peer_tests="run sampling -t basic_fields; run regs -r mode.batched.both_sides
	run memory -t load_addresses -t hot_and_cold_loads; run branch -t any_branch
	run group -t fixed_counter_sibling"
KERNEL=peer MODEL=pmi_delay=0 suite peer "label=whole; $peer_tests
	pmuctl set fragments=varied; label=fragmented; $peer_tests
	pmuctl set timing=realistic; label='late interrupts'
	run sampling -r mode.batched.basic_fields; run group -r mode.batched.fixed_counter_sibling"

# Its shares are right only if a record clears the metrics, hence the model's default.
CPU=ptl KERNEL=peer MODEL=pmi_delay=0 suite "peer on a P-core" \
	"run topdown -r topdown.cleared.shares_in_single_samples"

# The one difference: for :p the peer gives the next instruction, and ours the exact one.
for scenario in $(cut -d: -f1 "$WORK/ours" | uniq); do
	theirs=${scenario/level1/level2}
	check_eq "ours is as the peer: $scenario" \
		"$(sed -n "s/^$theirs: //p" "$WORK/peer")" "$(sed -n "s/^$scenario: //p" "$WORK/ours")"
done
for scenario in imprecise level1 level2 level3 intr user chain lbr xmm group; do
	check_eq "the peer samples: $scenario" "$SIX_SAMPLES" "$(verdict peer $scenario)"
done

# The numbers of the register ABI that the peer's header has must be ours too.
abi() {
	gcc -std=gnu23 -include "$1/include/uapi/linux/perf_event.h" -x c -o "$WORK/abi" - <<-'EOF' && "$WORK/abi"
		#include <stddef.h>
		#include <stdio.h>
		#define AT(name) offsetof(struct perf_event_attr, sample_simd_##name)
		int main(void) {
			printf("%zu %zu %zu %zu %zu %zu %zu %d %d", AT(regs_enabled), AT(pred_reg_qwords),
			       AT(vec_reg_qwords), AT(pred_reg_intr), AT(pred_reg_user), AT(vec_reg_intr),
			       AT(vec_reg_user), PERF_ATTR_SIZE_VER10, PERF_SAMPLE_REGS_ABI_SIMD);
		}
	EOF
}
check_eq "the peer's header has our attribute" "$(abi "$("$TOP/scripts/fetch.sh" peer)")" \
	"$(abi "$TREE" || echo failed)"

KERNEL=stock dump stock
check_eq "the stock kernel refuses :p" EOPNOTSUPP "$(verdict stock level1)"
check_eq "the stock kernel samples without :p" "$SIX_SAMPLES" "$(verdict stock imprecise)"

for cpu in ds nopebs; do
	CPU=$cpu KERNEL=stock dump stock-$cpu
	CPU=$cpu dump ours-$cpu
	check "$cpu: ours is as the stock kernel" diff "$WORK"/{stock,ours}-$cpu
done
check_eq "ds: precise events work" "$SIX_SAMPLES" "$(verdict ours-ds intr)"
check_eq "nopebs: precise events are refused" EOPNOTSUPP "$(verdict ours-nopebs level1)"
check_eq "nopebs: other events work" "$SIX_SAMPLES" "$(verdict ours-nopebs imprecise)"
finish
