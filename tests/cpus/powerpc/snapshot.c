// SPDX-License-Identifier: GPL-2.0
/*
 * The init of a POWER10 guest. It takes a known trail of branches into a system
 * call, where a BPF program takes a branch snapshot, and prints TAP.
 */
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/bpf.h>
#include <linux/perf_event.h>

#include "filter.h"
#include "kselftest.h"

#define DEPTH		32
#define HOPS		12
#define PM_INST_CMPL	0x100fe
#define PERIOD		100000

struct snapshot {
	long size;	/* what the helper returned */
	struct perf_branch_entry entries[DEPTH];
};

static struct snapshot *snapshot;

/* Jumps over one instruction HOPS times, then through CTR, into getppid(). */
void trail(void);
void leaf(void);
extern char first_hop[], indirect[], landing[];

asm(".pushsection .text\n"
"trail:		mflr 5\n"
"		bl 1f\n"
"1:		mflr 4\n"
"		mtlr 5\n"
"		addi 4, 4, landing - 1b\n"
"		mtctr 4\n"
"first_hop:	.rept 12\n"
"		b .+8\n"
"		trap\n"
"		.endr\n"
"indirect:	bctr\n"
"		trap\n"
"landing:	li 0, 64\n"
"		sc\n"
"		blr\n"
"leaf:		blr\n"
"		.popsection");

static int bpf(enum bpf_cmd cmd, union bpf_attr *attr)
{
	int fd = syscall(SYS_bpf, cmd, attr, sizeof(*attr));

	if (fd < 0)
		ksft_exit_fail_perror("bpf");
	return fd;
}

/* At getppid(): snapshot->size = bpf_get_branch_snapshot(snapshot->entries, @size, 0) */
static int attach(int map, int size)
{
	struct bpf_insn program[] = {
		BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_1, 8),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_1, SYS_getppid, 8),
		BPF_LD_MAP_VALUE(BPF_REG_6, map, 0),
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_6),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, offsetof(struct snapshot, entries)),
		BPF_MOV64_IMM(BPF_REG_2, size),
		BPF_MOV64_IMM(BPF_REG_3, 0),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_branch_snapshot),
		BPF_STX_MEM(BPF_DW, BPF_REG_6, BPF_REG_0, 0),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	static union bpf_attr load, open;

	load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	load.insns = (unsigned long)program;
	load.insn_cnt = ARRAY_SIZE(program);
	load.license = (unsigned long)"GPL";
	open.raw_tracepoint.name = (unsigned long)"sys_enter";
	open.raw_tracepoint.prog_fd = bpf(BPF_PROG_LOAD, &load);
	return bpf(BPF_RAW_TRACEPOINT_OPEN, &open);
}

static int map_snapshot(void)
{
	static union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(int),
		.value_size = sizeof(*snapshot),
		.max_entries = 1,
		.map_flags = BPF_F_MMAPABLE,
	};
	int map = bpf(BPF_MAP_CREATE, &attr);

	snapshot = mmap(NULL, sizeof(*snapshot), PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	if (snapshot == MAP_FAILED)
		ksft_exit_fail_perror("mmap");
	return map;
}

static int open_branch_event(__u64 period)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = PM_INST_CMPL,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		ksft_exit_fail_perror("perf_event_open");
	return fd;
}

static void take_snapshot(void)
{
	memset(snapshot, 0xff, sizeof(*snapshot));
	trail();
}

static bool entry_is(int i, const char *from, const char *to)
{
	const struct perf_branch_entry *entry = &snapshot->entries[i];

	return entry->from == (unsigned long)from && entry->to == (unsigned long)to &&
	       !entry->cycles && !entry->type && !entry->priv && !entry->reserved;
}

/* Are the newest @count entries the end of the trail? */
static bool shows_trail(int count)
{
	bool ok = snapshot->size >= count * (long)sizeof(snapshot->entries[0]) &&
		  entry_is(0, indirect, landing);

	for (int i = 1; i < count; i++)
		ok &= entry_is(i, first_hop + 8 * (HOPS - i), first_hop + 8 * (HOPS - i + 1));
	return ok;
}

static bool leaf_returned(void)
{
	for (int i = HOPS; i < DEPTH; i++)
		if (snapshot->entries[i].from == (unsigned long)leaf)
			return true;
	return false;
}

static void report(bool ok, const char *name)
{
	ksft_test_result(ok, "%s\n", name);
	if (ok)
		return;
	ksft_print_msg("returned %ld; the trail ends %p -> %p\n", snapshot->size, indirect, landing);
	for (int i = 0; i <= HOPS; i++)
		ksft_print_msg("%llx -> %llx\n", snapshot->entries[i].from, snapshot->entries[i].to);
}

static unsigned long count_samples(struct perf_event_mmap_page *ring)
{
	unsigned long samples = 0;

	for (__u64 at = 0; at < ring->data_head;) {
		struct perf_event_header *header = (void *)((char *)ring + ring->data_offset + at);

		samples += header->type == PERF_RECORD_SAMPLE;
		at += header->size;
	}
	return samples;
}

/* Most of these instructions run in snapshots, so many overflows fall into one. */
static void sample_meanwhile(void)
{
	int fd = open_branch_event(PERIOD), whole = 0, rounds = 2000;
	void *ring = mmap(NULL, 257 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	unsigned long samples;
	__u64 count;

	if (ring == MAP_FAILED)
		ksft_exit_fail_perror("mmap");
	/* Count from where the samples have somewhere to go. */
	ioctl(fd, PERF_EVENT_IOC_RESET, 0);
	for (int i = 0; i < rounds; i++) {
		take_snapshot();
		whole += shows_trail(HOPS + 1);
	}
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		ksft_exit_fail_perror("read");
	samples = count_samples(ring);
	ksft_print_msg("%llu instructions, %lu samples, %d of %d trails whole\n",
		       count, samples, whole, rounds);

	ksft_test_result(samples > 20 && labs((long)(count / PERIOD - samples)) <= 1,
			 "sampling goes on, one sample a period\n");
	/* The hardware stops recording from an overflow until its interrupt. */
	ksft_test_result(whole >= rounds - (long)samples, "snapshots stay right beside sampling\n");
	munmap(ring, 257 * getpagesize());
	close(fd);
}

int main(void)
{
	int map = map_snapshot(), link, event;

	ksft_print_header();
	ksft_set_plan(7);

	link = attach(map, sizeof(snapshot->entries));
	take_snapshot();
	report(snapshot->size == -ENOENT, "ENOENT while no branch event is open");

	event = open_branch_event(1UL << 40);
	take_snapshot();
	report(shows_trail(HOPS + 1), "the snapshot is the trail");
	/* Frozen, the BHRB would still show the first trail, without these calls before it. */
	for (int i = 0; i < DEPTH; i++)
		leaf();
	trail();
	report(shows_trail(HOPS + 1) && leaf_returned(), "recording resumes after a snapshot");

	close(link);
	link = attach(map, 3 * sizeof(snapshot->entries[0]) + 1);
	take_snapshot();
	report(snapshot->size == 3 * sizeof(snapshot->entries[0]) && shows_trail(3) &&
	       snapshot->entries[3].from == ~0ULL, "a short buffer gets the newest entries only");

	close(event);
	take_snapshot();
	report(snapshot->size == -ENOENT, "ENOENT again once the event is closed");

	close(link);
	attach(map, sizeof(snapshot->entries));
	sample_meanwhile();

	fflush(stdout);
	return reboot(RB_POWER_OFF);
}
