/* SPDX-License-Identifier: GPL-2.0 */
/* The loops of known_values.c. Each instruction under test is a symbol of its own. */

/* Name the next instruction. */
.macro symbol name
	.type \name, @function
	.size \name, 1
\name:
.endm

/* Likewise. register_keys.sh reads the expected values of the two sort keys here. */
.macro probe name, fp_class, simd
	symbol \name
.endm

.macro set_mask value
	mov $\value, %rax
	kmovq %rax, %k1
.endm

	.section .rodata
	.balign 64
ones:		.fill 16, 4, 0x3f800000
halves:		.fill 16, 4, 0x3f000000
smallest:	.fill 16, 4, 0x00800000
/* As floats, every other lane of these is zero. */
double_ones:	.rept 8; .double 1; .endr
last_denormal:	.fill 15, 4, 0x3f800000; .long 1
specials:	.long 0x7fc00000, 0x7f800000, 0x80000000, 0x3f800000
lane_1_nan:	.long 0x3f800000, 0x7fc00000, 0x3f800000, 0x3f800000
double_denormal: .quad 1, 1
	.balign 32
tail_of_3:	.long -1, -1, -1, 0, 0, 0, 0, 0
all_lanes:	.fill 8, 4, -1
printed:	.float 1.5, -2, 0, 0.25

	.text
/* void run_sse_probes(long iteration_count) */
	.globl run_sse_probes
run_sse_probes:
	movaps smallest(%rip), %xmm0
	movaps halves(%rip), %xmm9
	probe sse_underflow, denormal, -; mulps %xmm9, %xmm0
	movaps ones(%rip), %xmm1
	probe sse_other_register_denormal, normal, -; addps %xmm9, %xmm1
	probe sse_move, unknown, -; movaps %xmm0, %xmm10
	probe sse_denormal_source, denormal, -; addps %xmm10, %xmm1
	movaps double_ones(%rip), %xmm2
	probe sse_double, normal, -; mulpd %xmm2, %xmm2
	movaps double_denormal(%rip), %xmm3
	probe sse_double_denormal, denormal, -; ucomisd %xmm2, %xmm3
	movaps lane_1_nan(%rip), %xmm4
	probe sse_scalar, normal, -; addss %xmm4, %xmm4
	probe sse_packed, nan, -; addps %xmm4, %xmm4
	movaps specials(%rip), %xmm5
	probe sse_specials, nan+inf+zero, -; mulps ones(%rip), %xmm5
	probe sse_compare_result, normal, -; cmpneqps %xmm9, %xmm1
	movaps ones(%rip), %xmm6
	probe sse_convert_in_place, normal, -; cvtps2pd %xmm6, %xmm6
	probe sse_integer, unknown, -; paddd %xmm0, %xmm10
	dec %rdi
	probe sse_branch, unknown, -; jnz run_sse_probes
	ret

/* void run_avx_probes(long iteration_count) */
	.globl run_avx_probes
run_avx_probes:
	vmovups last_denormal + 32(%rip), %ymm12
	vmovaps ones(%rip), %ymm1
	probe avx_upper_lane, denormal, -; vaddps %ymm1, %ymm12, %ymm2
	probe avx_lower_half, normal, -; vaddps %xmm1, %xmm12, %xmm2
	vmovaps ones(%rip), %ymm2
	probe avx_fma, denormal, -; vfmadd231ps %ymm12, %ymm1, %ymm2
	vmovaps tail_of_3(%rip), %ymm3
	probe avx_tail, unknown, p; vmaskmovps ones(%rip), %ymm3, %ymm4
	probe avx_mask_overwritten, unknown, unknown; vmaskmovps ones(%rip), %ymm3, %ymm3
	vmovaps all_lanes(%rip), %ymm3
	probe avx_full, unknown, f; vpmaskmovq %ymm3, %ymm3, -32(%rsp)
	vpxor %ymm3, %ymm3, %ymm3
	probe avx_empty, unknown, e; vmaskmovpd ones(%rip), %ymm3, %ymm4
	dec %rdi
	jnz run_avx_probes
	vzeroupper
	ret

/* void run_avx512_probes(long iteration_count) */
	.globl run_avx512_probes
run_avx512_probes:
	vmovaps last_denormal(%rip), %zmm29
	vmovaps ones(%rip), %zmm17
	probe avx512_unmasked, denormal, .; vaddps %zmm29, %zmm17, %zmm2
	probe avx512_rounding, denormal, .; vaddps {rn-sae}, %zmm17, %zmm29, %zmm2
	set_mask 0x7
	probe avx512_tail, normal, p; vaddps %zmm29, %zmm17, %zmm2{%k1}{z}
	set_mask 0xff
	probe avx512_8_of_16, normal, p; vaddps %zmm17, %zmm17, %zmm2{%k1}
	probe avx512_8_doubles, normal, f; vaddpd %zmm17, %zmm17, %zmm2{%k1}
	probe avx512_8_floats, normal, f; vaddps %ymm17, %ymm17, %ymm2{%k1}
	probe avx512_8_of_64, unknown, p; vmovdqu8 ones(%rip), %zmm2{%k1}
	set_mask 0xff0000
	probe avx512_bits_beyond_lanes, masked, e; vaddps %zmm29, %zmm17, %zmm2{%k1}
	set_mask -1
	probe avx512_64_bytes, unknown, f; vpcmpeqb %zmm17, %zmm29, %k2{%k1}
	probe avx512_mask_overwritten, unknown, unknown; vcmpeqps %zmm17, %zmm29, %k1{%k1}
	vpxor %xmm3, %xmm3, %xmm3
	probe avx512_gather, unknown, unknown; vgatherdps (%rsp,%zmm3), %zmm2{%k1}
	dec %rdi
	jnz run_avx512_probes
	vzeroupper
	ret

/* void add_masked(long iteration_count): 35 floats, as two full vectors and a tail of 3. */
	.globl add_masked
add_masked:
	mov $35, %ecx
1:	mov $-1, %eax
	bzhi %ecx, %eax, %eax
	kmovw %eax, %k1
	symbol masked_add; vaddps ones(%rip), %zmm0, %zmm1{%k1}
	sub $16, %ecx
	jg 1b
	dec %rdi
	jnz add_masked
	ret

/* void spin_with_argument(long argument, long iteration_count), with one vector in XMM1 */
	.globl spin_with_argument
spin_with_argument:
	.irp reg, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	pxor %xmm\reg, %xmm\reg
	.endr
	movaps printed(%rip), %xmm1
1:	dec %rsi
	symbol argument_loop; jnz 1b
	ret

/* void recurse(long depth, long max_depth). RDI is the depth, but the callee's at the call. */
	.globl recurse
recurse:
	endbr64
	symbol in_body; cmp %rsi, %rdi
	je 1f
	inc %rdi
	symbol at_call; call recurse
	dec %rdi
1:	symbol at_return; ret

/* void fill_pipeline(long iteration_count). metrics.sh has the slots of two iterations. */
	.globl fill_pipeline
fill_pipeline:
	mov %rdi, %rsi
1:	lea -8(%rsp), %rdi
	mov $4, %ecx
	rep stosb
	test $1, %sil
	jz 2f
	nop
2:	dec %rsi
	jnz 1b
	ret

	.section .note.GNU-stack, "", @progbits
