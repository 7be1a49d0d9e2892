// SPDX-License-Identifier: GPL-2.0
/*
 * instructions SEED: run instructions on seeded random operands, and print "NAME HASH" for each.
 *
 * The output is the same on every correct CPU. An instruction that the CPU lacks is left out,
 * and so are flags that the architecture leaves undefined.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int ROUND_COUNT = 400;

enum { CF = 0x1, PF = 0x4, AF = 0x10, ZF = 0x40, SF = 0x80, OF = 0x800 };
enum { RESULT_FLAGS = PF | ZF | SF, LOGIC_FLAGS = RESULT_FLAGS | CF | OF };
enum { ALL_FLAGS = LOGIC_FLAGS | AF };

#define VECTOR(type, size) type __attribute__((vector_size(size)))

static uint64_t seed, random_state, hash;

static uint64_t mix_bits(uint64_t value)
{
	value = (value ^ value >> 32) * 0x9e3779b97f4a7c15;
	value = (value ^ value >> 29) * 0xd6e8feb86659fd93;
	return value ^ value >> 32;
}

/* Magnitudes of every width and both signs, so that 0, -1 and the limits occur. */
static uint64_t get_operand(void)
{
	uint64_t shape = mix_bits(++random_state);
	uint64_t value = (shape & 0x700 ? mix_bits(++random_state) : UINT64_MAX) >> shape % 64;

	return shape & 0x80 ? ~value : value;
}

static void fill_integers(void *buffer, size_t size)
{
	for (size_t offset = 0; offset < size; offset += sizeof(uint64_t))
		memcpy((char *)buffer + offset, &(uint64_t){ get_operand() }, sizeof(uint64_t));
}

static void add_to_hash(const void *buffer, size_t size)
{
	for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)buffer + offset,
		       size - offset < sizeof(word) ? size - offset : sizeof(word));
		hash = mix_bits(hash + word + 1);
	}
}

/* The operands of a case do not depend on which other cases run. */
#define RUN_CASE(name, ...) do {					\
	random_state = mix_bits(seed);					\
	hash = 0;							\
	for (int round = 0; round < ROUND_COUNT; round++) {		\
		__VA_ARGS__;						\
	}								\
	printf("%s %016" PRIx64 "\n", name, hash);			\
} while (0)

/* @code works on RAX, RBX, RCX and RDX. The low bit of RSI is the incoming carry. */
#define RUN_SCALAR(name, code, flag_mask, prepare) RUN_CASE(name,			\
	uint64_t a = get_operand(), b = get_operand(), c = get_operand();		\
	uint64_t d = get_operand(), flags = get_operand();				\
											\
	prepare;									\
	asm("shr $1, %%rsi; " code "; pushf; pop %%rsi"					\
	    : "+a"(a), "+b"(b), "+c"(c), "+d"(d), "+S"(flags) : : "cc");		\
	add_to_hash((uint64_t[]){ a, b, c, d, flags & (flag_mask) }, 5 * sizeof(a)))

#define SCALAR(code, flag_mask) RUN_SCALAR(code, code, flag_mask, )

#define BINARY(mnemonic, flag_mask) do {			\
	SCALAR(mnemonic " %%bl, %%al", flag_mask);		\
	SCALAR(mnemonic " %%bx, %%ax", flag_mask);		\
	SCALAR(mnemonic " %%ebx, %%eax", flag_mask);		\
	SCALAR(mnemonic " %%rbx, %%rax", flag_mask);		\
} while (0)

/* A count of 0 would keep undefined flags of the instruction before. */
#define SHIFT(mnemonic, operand32, operand64, flag_mask) do {					\
	RUN_SCALAR(mnemonic "32", mnemonic " %%cl, " operand32, flag_mask, c = c % 31 + 1);	\
	RUN_SCALAR(mnemonic "64", mnemonic " %%cl, " operand64, flag_mask, c = c % 63 + 1);	\
} while (0)

/* The dividend in D:A has a quotient that fits @type, so that no division faults. */
#define DIVIDE(code, type, wide_type) RUN_SCALAR(code, code, 0,			\
	b = (type)b ? b : 7;							\
	wide_type dividend = (wide_type)(type)a * (type)b;			\
	wide_type remainder = dividend ? (wide_type)(type)d % (type)b : 0;	\
										\
	dividend += (dividend > 0) == (remainder > 0) ? remainder : -remainder;	\
	a = dividend;								\
	d = dividend >> 8 * sizeof(type))

static void run_arithmetic(void)
{
	BINARY("add", ALL_FLAGS);
	BINARY("adc", ALL_FLAGS);
	BINARY("sub", ALL_FLAGS);
	BINARY("sbb", ALL_FLAGS);
	BINARY("xadd", ALL_FLAGS);
	BINARY("and", LOGIC_FLAGS);
	BINARY("or", LOGIC_FLAGS);
	BINARY("xor", LOGIC_FLAGS);
	SCALAR("neg %%rax", ALL_FLAGS);
	SCALAR("cmpxchg %%rcx, %%rbx", ALL_FLAGS);
	SCALAR("cmp %%rax, %%rbx; cmovl %%rcx, %%rdx; seta %%al", ALL_FLAGS);
	SCALAR("mul %%ebx", CF | OF);
	SCALAR("mul %%rbx", CF | OF);
	SCALAR("imul %%ebx", CF | OF);
	SCALAR("imul %%rbx", CF | OF);
	SCALAR("imul %%rbx, %%rax", CF | OF);
	DIVIDE("div %%bx", uint16_t, uint32_t);
	DIVIDE("div %%ebx", uint32_t, uint64_t);
	DIVIDE("div %%rbx", uint64_t, unsigned __int128);
	DIVIDE("idiv %%bx", int16_t, int32_t);
	DIVIDE("idiv %%ebx", int32_t, int64_t);
	DIVIDE("idiv %%rbx", int64_t, __int128);
}

static void run_bit_operations(void)
{
	SHIFT("shl", "%%eax", "%%rax", RESULT_FLAGS | CF);
	SHIFT("shr", "%%eax", "%%rax", RESULT_FLAGS | CF);
	SHIFT("sar", "%%eax", "%%rax", RESULT_FLAGS | CF);
	SHIFT("rol", "%%eax", "%%rax", CF);
	SHIFT("rcr", "%%eax", "%%rax", CF);
	SHIFT("shld", "%%ebx, %%eax", "%%rbx, %%rax", RESULT_FLAGS | CF);
	SHIFT("shrd", "%%ebx, %%eax", "%%rbx, %%rax", RESULT_FLAGS | CF);
	SCALAR("btc %%rbx, %%rax", CF);
	SCALAR("bswap %%rax; movsbq %%bl, %%rcx; movslq %%ebx, %%rdx", 0);
	RUN_SCALAR("bsf", "bsf %%rbx, %%rax; bsr %%rbx, %%rcx", ZF, b += !b);
	if (!__builtin_cpu_supports("x86-64-v3"))
		return;

	SCALAR("popcnt %%rbx, %%rax", ALL_FLAGS);
	SCALAR("lzcnt %%rbx, %%rax", CF | ZF);
	SCALAR("tzcnt %%rbx, %%rax", CF | ZF);
	SCALAR("crc32 %%rbx, %%rax", 0);
	SCALAR("pdep %%rcx, %%rbx, %%rax", 0);
	SCALAR("pext %%rcx, %%rbx, %%rax", 0);
	SCALAR("bextr %%rcx, %%rbx, %%rax", CF | ZF | OF);
	SCALAR("mulx %%rbx, %%rcx, %%rax", 0);
}

/* Finite and not 0, so that no result is a NaN, whose payload depends on the operands' order. */
static double get_real(void)
{
	int64_t numerator = get_operand() | 1;

	return numerator / (double)(get_operand() | 1);
}

static void run_x87(void)
{
	RUN_CASE("x87",
		 long double left = get_real(), right = get_real();
		 long double result = left * right + left / right;

		 add_to_hash(&result, 10));
}

/* Any bit pattern is an operand, so the floating-point instructions also get NaNs and denormals. */
#define RUN_VECTOR(name, code, size) RUN_CASE(name,			\
	VECTOR(uint64_t, size) operands[3];				\
									\
	fill_integers(operands, sizeof(operands));			\
	asm(code : "+x"(operands[0]) : "x"(operands[1]), "x"(operands[2]));	\
	add_to_hash(operands, size))

#define SSE(mnemonic) RUN_VECTOR(mnemonic, mnemonic " %1, %0", 16)
#define AVX(mnemonic) RUN_VECTOR(mnemonic, mnemonic " %2, %1, %0", 32)

static void run_sse2(void)
{
	SSE("paddsb"); SSE("psubusw"); SSE("pmullw"); SSE("pmulhw"); SSE("pmuludq");
	SSE("pmaddwd"); SSE("psadbw"); SSE("pavgb"); SSE("pminub"); SSE("pcmpgtd");
	SSE("packsswb"); SSE("punpckhbw"); SSE("pshufd $0x4b,");
	SSE("addps"); SSE("mulps"); SSE("divps"); SSE("sqrtps"); SSE("maxps");
	SSE("addpd"); SSE("mulpd"); SSE("divpd"); SSE("sqrtpd"); SSE("cmpltpd");
	SSE("cvtdq2ps"); SSE("cvttps2dq"); SSE("cvtpd2ps"); SSE("cvtps2pd");
}

__attribute__((target("avx2"))) static void run_avx2(void)
{
	AVX("vpaddq"); AVX("vpmulld"); AVX("vpmuldq"); AVX("vpmulhrsw"); AVX("vpmaddubsw");
	AVX("vphaddw"); AVX("vpcmpeqb"); AVX("vpcmpgtq"); AVX("vpackusdw"); AVX("vpshufb");
	AVX("vpermd"); AVX("vpsllvq"); AVX("vpsravd"); AVX("vpalignr $5,"); AVX("vmpsadbw $3,");
	AVX("vsubps"); AVX("vdivpd");
}

static void run_cryptography(void)
{
	if (__builtin_cpu_supports("aes")) {
		SSE("aesenc");
		SSE("aesdec");
	}
	if (__builtin_cpu_supports("pclmul"))
		SSE("pclmulqdq $0x10,");
}

#define WIDE(type, expression) RUN_CASE("512-bit " #type " " #expression,	\
	VECTOR(type, 64) a, b;							\
										\
	fill_integers(&a, sizeof(a));						\
	fill_integers(&b, sizeof(b));						\
	auto result = expression;						\
	add_to_hash(&result, sizeof(result)))

#define AS_REAL(vector, type) __builtin_convertvector((vector) | 1, VECTOR(type, 64))

/* The default clone computes the same values with SSE2, so the host needs no AVX-512. */
__attribute__((target_clones("arch=x86-64-v4", "default"))) static void run_avx512(void)
{
	WIDE(uint8_t, a + b);
	WIDE(int8_t, a > b);
	WIDE(uint16_t, a * b);
	WIDE(uint16_t, a >> (b & 15));
	WIDE(uint16_t, __builtin_shuffle(a, b));
	WIDE(uint32_t, a * b);
	WIDE(uint32_t, (a & b) ^ (a < b));
	WIDE(uint32_t, __builtin_shuffle(a, b, a ^ b));
	WIDE(uint64_t, a * b);
	WIDE(int64_t, a >> (b & 63));
	WIDE(int32_t, AS_REAL(a, float) * AS_REAL(b, float));
	WIDE(int64_t, AS_REAL(a, double) / AS_REAL(b, double));
	WIDE(uint64_t, AS_REAL(a, double) - AS_REAL(b, double));
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: instructions SEED");
	seed = strtoull(argv[1], nullptr, 0);

	run_arithmetic();
	run_bit_operations();
	run_x87();
	run_sse2();
	if (__builtin_cpu_supports("avx2"))
		run_avx2();
	run_cryptography();
	run_avx512();
	if (__builtin_cpu_supports("x86-64-v4"))
		fputs("AVX-512 was used\n", stderr);
	return 0;
}
