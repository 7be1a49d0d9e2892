#!/bin/bash
# Samples never show the vector registers of the kernel, a guest or another task.
# shellcheck source=tests/cpus/lib.sh
. "$(dirname "$0")/lib.sh"

compile vector_nmi_test -I "$TOP/tests/guest"
compile vector_refusal_test
export KERNEL=${KERNEL:-full} CPU=dmr APPEND=nmi_watchdog=0 TIMEOUT=1800

# With precise distribution on counter 7 alone, a :pp event can skid. The tests choose
# the instruction of each interrupt and record themselves.
MODEL='timing=exact cpuid.0x23.5=-,0x80,-,-' guest '
	./vector_nmi_test -v xmm_batched -v ymm_batched -v zmm_batched
	./vector_nmi_test -r simd.zmm_single.the_record_skids_into_the_kernel' | relay dmr
APPEND=noxsaves guest ./vector_refusal_test | relay noxsaves
finish
