#!/bin/bash
# bpf_get_branch_snapshot() from a program loaded with libbpf, beside precise sampling.
# shellcheck source=tests/cpus/lib.sh
. "$(dirname "$0")/lib.sh"

build_bpf() {
	clang-22 -O2 -g -Wall -Werror -target bpf -I /usr/include/x86_64-linux-gnu \
		-c "$HERE/snapshot.bpf.c" -o "$WORK/snapshot.bpf.o" &&
		/usr/sbin/bpftool gen skeleton "$WORK/snapshot.bpf.o" >"$WORK/snapshot.skel.h"
}

check "the BPF program builds" build_bpf || finish
compile snapshot_test -I "$WORK" -lbpf
export KERNEL=full
# The LBRs are frozen while a PMI is late, and the tests expect a trail without a gap.
CPU=cwf MODEL=pmi_delay=0 guest ./snapshot_test | relay cwf
CPU=ptl CPUS=2 MODEL=pmi_delay=0 guest "$(on_each_core_type ./snapshot_test)" | relay ptl
CPU=ds MODEL='skid=0 pmi_delay=40' guest "./snapshot_test -t sample_keeps_its_own_branches" | relay ds
finish
