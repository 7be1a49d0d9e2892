#!/bin/bash
# Diamond Rapids, which has every class of vector register: whole and fragmented records.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

CPU=dmr suite dmr "run simd_abi; run simd -V xmm_imprecise -V ymm_imprecise; run memory; run group -t topdown
	label=fragmented; pmuctl set fragments=varied xer_split=on
	run simd -T user_regs_in_the_kernel -v xmm_batched -v ymm_single -v zmm_batched -v zmm_single"
finish
