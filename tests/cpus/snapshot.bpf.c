// SPDX-License-Identifier: GPL-2.0
/* Takes branch snapshots. libbpf offers global variables only on kernels with networking. */
#include <asm/unistd_64.h>
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "snapshot.h"

char LICENSE[] SEC("license") = "GPL";

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, struct snapshots);
} results SEC(".maps");

static __always_inline long take(struct snapshot *snapshot)
{
	snapshot->size = bpf_get_branch_snapshot(snapshot->entries, sizeof(snapshot->entries), 0);
	return snapshot->size;
}

SEC("raw_tp/sys_enter")
int at_getppid(struct bpf_raw_tracepoint_args *ctx)
{
	struct snapshots *s = bpf_map_lookup_elem(&results, &(int){ 0 });
	__u64 next;

	if (!s || ctx->args[1] != __NR_getppid)
		return 0;

	next = s->taken++;
	if (next < SNAPSHOTS)
		take(&s->at_getppid[next]);
	return 0;
}

SEC("raw_tp")
int at_tracepoint(void *ctx)
{
	struct snapshots *s = bpf_map_lookup_elem(&results, &(int){ 0 });

	if (s && take(&s->in_handler) > 0)
		s->taken++;
	return 0;
}

/* The driver calls this with the counters stopped, in the middle of a drain. */
SEC("perf_event")
int at_sample(void *ctx)
{
	struct snapshots *s = bpf_map_lookup_elem(&results, &(int){ 0 });

	if (s && take(&s->in_handler) > 0)
		s->taken_in_handler++;
	return 1;
}
