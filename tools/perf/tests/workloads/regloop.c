// SPDX-License-Identifier: GPL-2.0
/*
 * perf test -w regloop [iterations]
 *
 * A loop of four instructions and one branch, in which every register that the
 * tests sample says what it should be:
 *
 *   DX		REGLOOP_MARK, which tells these samples from others
 *   AX		the iterations that are left
 *   BX		the shadow stack pointer, or 0 if there is no shadow stack
 *   CX		the address of the branch
 *   vectors	0xa5RRQQ in qword QQ of register RR, but AX in qword 0 of XMM0
 *   masks	0xb0RR in register RR
 */
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/types.h>
#include "../tests.h"

#ifdef __x86_64__
#define REGLOOP_MARK		0x5eed5eed
#define NR_ARCH_PRCTL		158
#define NR_EXIT_GROUP		231
#define ARCH_SHSTK_ENABLE	0x5001
#define ARCH_SHSTK_SHSTK	1

#define EACH_OF_8	"0,1,2,3,4,5,6,7"
#define EACH_OF_16	EACH_OF_8 ",8,9,10,11,12,13,14,15"
#define EACH_OF_32	EACH_OF_16 ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

static u64 vectors[32][8];
static u64 masks[8];

/* It exits, since it cannot return once it has a new shadow stack. */
static noinline void regloop_run(u64 iterations, u64 avx, u64 avx512)
{
	register u64 r12 asm("r12") = iterations;
	register u64 r13 asm("r13") = avx;
	register u64 r14 asm("r14") = avx512;
	register const void *r8 asm("r8") = vectors;
	register const void *r9 asm("r9") = masks;

	asm volatile("syscall\n"
		     "xor %%ebx, %%ebx\n"
		     ".byte 0xf3, 0x48, 0x0f, 0x1e, 0xcb\n"	/* rdsspq %rbx */
		     ".irp r," EACH_OF_16 "; movdqu \\r*64(%%r8), %%xmm\\r; .endr\n"
		     "test %%r13, %%r13; jz 1f\n"
		     ".irp r," EACH_OF_16 "; vmovdqu \\r*64(%%r8), %%ymm\\r; .endr\n"
		     "test %%r14, %%r14; jz 1f\n"
		     ".irp r," EACH_OF_32 "; vmovdqu64 \\r*64(%%r8), %%zmm\\r; .endr\n"
		     ".irp r," EACH_OF_8 "; kmovw \\r*8(%%r9), %%k\\r; .endr\n"
		     "1: lea 3f(%%rip), %%rcx\n"
		     "mov %%r12, %%rax\n"
		     "pinsrq $0, %%rax, %%xmm0\n"
		     "mov %[mark], %%edx\n"
		     "2: dec %%rax\n"
		     "pinsrq $0, %%rax, %%xmm0\n"
		     "test %%rax, %%rax\n"
		     "3: jnz 2b\n"
		     "xor %%edx, %%edx\n"
		     "xor %%edi, %%edi\n"
		     "mov %[exit], %%eax\n"
		     "syscall\n"
		     : : "a" (NR_ARCH_PRCTL), "D" (ARCH_SHSTK_ENABLE), "S" (ARCH_SHSTK_SHSTK),
			 "r" (r8), "r" (r9), "r" (r12), "r" (r13), "r" (r14),
			 [mark] "i" (REGLOOP_MARK), [exit] "i" (NR_EXIT_GROUP)
		     : "memory");
}

static int regloop(int argc, const char **argv)
{
	long iterations = argc > 0 ? atol(argv[0]) : 1000000;

	if (iterations <= 0)
		return EXIT_FAILURE;

	for (int reg = 0; reg < 32; reg++) {
		for (int qword = 0; qword < 8; qword++)
			vectors[reg][qword] = 0xa50000 | reg << 8 | qword;
	}
	for (int reg = 0; reg < 8; reg++)
		masks[reg] = 0xb000 | reg;

	regloop_run(iterations, __builtin_cpu_supports("avx"), __builtin_cpu_supports("avx512f"));
	return EXIT_FAILURE;
}
#else
static int regloop(int argc __maybe_unused, const char **argv __maybe_unused)
{
	return EXIT_FAILURE;
}
#endif

DEFINE_WORKLOAD(regloop);
