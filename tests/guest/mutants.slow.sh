#!/bin/bash
# Break the driver in one way at a time, and see a test of "make test" fail.
# $MUTANTS, a regular expression, picks some by name.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Some of the selftests spin for a length of time.
export MHZ=$SLOW_MHZ

objects=$BUILD/obj/mutant
pebs=arch/x86/events/intel/arch_pebs
ds=arch/x86/events/intel/ds.c

# Kbuild prefers a source file in the output folder to the one in the tree.
build() {
	sed -E "$2" "$TREE/$1" >"$objects/$1"
	! cmp -s "$TREE/$1" "$objects/$1" || { echo "the edit changes nothing"; return 1; }
	kbuild "$TREE" "$objects" bzImage
}

# finds_fault IMAGE COMMANDS. A hang, a warning or a stray write end the guest with 125.
finds_fault() {
	KERNEL=$1 APPEND=init_on_free=1 guest "$PRELUDE$2" >"$WORK/log" 2>&1
	[ $? != 125 ] || { tail -n 1 "$WORK/log"; return; }
	grep -m 1 '^not ok' "$WORK/log"
}

caught() {
	local status=0

	! finds_fault ours "$3" || { echo "the test fails on the unbroken driver too"; return 1; }
	build "$1" "$2" >"$WORK/log" 2>&1 || status=$?
	rm "$objects/$1"
	[ "$status" = 0 ] && finds_fault "$objects/arch/x86/boot/bzImage" "$3" ||
		{ cat "$WORK/log"; return 1; }
}

# mutant NAME FILE SED-SCRIPT COMMANDS
mutant() {
	[[ $1 =~ ${MUTANTS:-} ]] || return 0
	check "caught: $1" caught "${@:2}" && comment "$(cat "$WORK/.output")"
}

rsync -a --delete "$BUILD/obj/default/" "$objects"

mutant "a record may run past the write offset" ${pebs}_record.c \
	's/ \|\| next > end \|\|/ ||/' 'run damage -t size_past_the_offset'
mutant "a record may be smaller than its groups" ${pebs}_record.c \
	's/unlikely\(at > next\)/0/' 'run damage -t size_too_small_for_the_registers'
mutant "the write offset is trusted" $ds \
	's/unlikely\(size > ARCH_PEBS_BUFFER_SIZE\)/0/' 'run damage -t offset_beyond_the_buffer'
mutant "an unwritten vector component is read" ${pebs}_record.c \
	's/xer->xstate_bv & components\[i\].xstate \? at : NULL/at/' \
	'run simd -t tasks_take_turns -t initial_upper_parts -v ymm_batched -v xmm_batched'
mutant "a fragment ends its record" ${pebs}_record.c \
	's/if \(!\(format & ARCH_PEBS_HDR_CONTINUED\)\)/if (1)/' 'pmuctl set fragments=varied; run regs'
mutant "a record may name an idle counter" ${pebs}_sample.c \
	's/rec->basic->counters & active; mask/rec->basic->counters; mask/' 'run damage -t record_for_everybody'

mutant "a full buffer is no loss" $ds \
	's/\*lost = index & PEBS_INDEX_FULL/*lost = false/' 'run interrupt -t full_buffer'
mutant "counters are not rewritten after a loss" ${pebs}_event.c \
	's/unlikely\(lost \|\| slot->excess\)/unlikely(slot->excess)/' 'run interrupt -t full_buffer'
mutant "the threshold is at the end of the buffer" ${pebs}_event.c \
	's/(threshold = ARCH_PEBS_BUFFER_SIZE) \/ 2/\1/; s/ - SZ_4K//; /room -=/d' 'run batching -t largest_records'
mutant "an overdue counter is left alone" ${pebs}_event.c \
	's/events_left\(slot\) < -MAX_SKID/0/' 'run interrupt -t record_dropped_in_its_skid'
mutant "a run-up that never ends is no loss" ${pebs}_event.c \
	's/return slot->event->hw.pebs_delay - left/return slot ? -left : 0/' 'run interrupt -t every_record_stopped_in_its_skid'

mutant "read() does not drain" ${pebs}_event.c \
	'/^void intel_arch_pebs_read/,/^}/{/drain\(pebs\)/d}' 'run sampling -t read_delivers_waiting_records'
mutant "a batch counts one period too many" ${pebs}_sample.c \
	's/^\t\tslot->counted = 0;/\t\tslot->counted = -1;/' 'run sampling -t many_batches -t read_delivers_waiting_records'
mutant "a long period is cut to the reload field" ${pebs}_event.c \
	's/min\(slot->interval, ARCH_PEBS_MAX_RELOAD\)/slot->interval/' 'run period'
mutant "the first sample after a change has the new period" ${pebs}_sample.c \
	's/u64 period = hwc->last_period/u64 period = slot->interval/' 'run frequency -t periods_sum_to_the_count'
mutant "a shorter period makes the old one look overdue" ${pebs}_event.c \
	's/ && slot->event->attr.freq//' 'run sampling -t shorter_period_with_records_waiting'
mutant "a stopped event starts a whole period" ${pebs}_event.c \
	's/period_left, left\)/period_left, 0)/' 'run sampling -t stop_and_go'
mutant "a stopped sibling takes its counter's values" ${pebs}_event.c \
	'/pebs->counting &= ~BIT_ULL/d' 'run group -t sibling_is_replaced -t sibling_is_paused'
mutant "a counter's value may lower the count" ${pebs}_counters.c \
	's/if \(delta <= 0\)/if (!delta)/' 'run damage -t count_does_not_fall_after_a_record_for_nobody'

mutant "an interrupt drains in the middle of a drain" ${pebs}_event.c \
	's/unlikely\(pebs->busy\)/0/' 'run interrupt -f pebs'
mutant "a precise event is never throttled" ${pebs}_event.c \
	's/perf_event_throttle_interrupt\(event, duration\)/(0 * duration)/' 'run schedule -t throttled_group'
mutant "a counter keeps its PEBS settings" ${pebs}_event.c \
	'/intel_pmu_update_cfg_c\(idx, ~0ULL, capture_bits/d' 'run schedule -t counting_inherits_a_precise_counter'
mutant "a refresh limit does not end a batch" ${pebs}_sample.c \
	's/!period \|\| READ_ONCE\(event->pending_disable\)/!period/' 'run interrupt -t overflow_limit_with_a_late_interrupt'

mutant "a task switch does not drain" $ds \
	's/intel_arch_pebs_flush\(false\);/{}/' 'run task -t cpu_wide'
MODEL=$NO_PDIST mutant "a kernel address reaches a user-only event" ${pebs}_sample.c \
	's/hidden \? 0 : ip/ip/' \
	'pmuctl set skid=40 skid_unit=instructions; run privacy'
mutant "a batch has the registers of its first record" ${pebs}_sample.c \
	'/^\tset_regs\(buf, slot->groups\);/d' 'run regs -t interrupt_regs'
mutant "a batch has the time of its first record" ${pebs}_sample.c \
	'/slot->data.time = scale_tsc/d' 'run time'
mutant "a slewed clock keeps its old rate" ${pebs}_clock.c \
	's/nr_lines && line_continues\(old, &now\)/nr_lines \&\& (line_continues(old, \&now) || 1)/' 'run time -t slewed'
mutant "unwritten memory fields show older records" ${pebs}_event.c \
	's/slot->groups & ARCH_PEBS_AUX/0/' 'pmuctl set aux_unused=unwritten; run memory -t nothing_is_left_of_older_records'
mutant "a stale SSP is reported" ${pebs}_sample.c \
	's/rec->gpr->ssp & buf->ssp_mask/rec->gpr->ssp/' \
	'pmuctl set stale_ssp=on; run regs -t ssp_is_zero_without_a_shadow_stack'

mutant "the buffer is freed under the hardware" $ds \
	's/return per_cpu\(arch_pebs_cpu.index, cpu\)/return false/' 'run buffer -t held_only_while_in_use'
MODEL=leftovers=running mutant "another kernel's settings are kept" ${pebs}_cpu.c \
	'/^\treset_registers\(this_cpu_ptr/d' 'run sampling -t basic_fields -t many_batches'
CPU=ptl CPUS=2 MODEL=init_resets=on mutant "the buffer's address is taken to survive INIT" ${pebs}_cpu.c \
	'/pebs->index = 0;/d; /^void intel_arch_pebs_cpu_dying/,/^}/{/arch_pebs_detach/d}' 'run hotplug -t task_event_survives'
mutant "a batch ignores the room in the ring" kernel/events/batch.c \
	's/return min_t\(unsigned long, rb->watermark, CIRC_SPACE.*/return rb->watermark + 0 * tail;/' 'run output'

# The rules of batching
mutant "contract: records wait 25 ms" ${pebs}_event.c \
	's/(PERF_BATCH_MAX_WAIT_NS) - NSEC_PER_MSEC/\1 + 5 * NSEC_PER_MSEC/' 'run batching -t records_wait_at_most_20_ms'
mutant "contract: the times are those of the drain" ${pebs}_event.c \
	's/extras \|= ARCH_PEBS_READ_TIMES/extras |= 0/' 'run batching -t read_times_are_those_of_the_record'
mutant "contract: a drain is not throttled by its duration" ${pebs}_event.c \
	's/\(event, duration\)/(event, 0 * duration)/' 'run cost -t drains_are_throttled_at_their_share_of_the_cpu'
mutant "contract: a drain is charged as one sample" ${pebs}_event.c \
	'/cpuc->pmi_samples \+=/d' 'run cost -t long_drains_keep_the_sample_rate'
mutant "contract: a full buffer counts as one loss" ${pebs}_loss.c \
	's/lost = (extrapolate_records)/lost = 0 * \1/' 'run loss'
mutant "contract: lost records are not counted" ${pebs}_loss.c \
	'/arch_pebs_count_periods/d' 'run loss'
mutant "contract: the sysctl is ignored" ${pebs}_config.c \
	's/!READ_ONCE\(sysctl_perf_event_batching\)/0/' 'run batching -t sysctl_turns_batching_off'
mutant "contract: a batch ignores the space above the watermark" kernel/events/batch.c \
	's/size - rb->watermark/size/' 'run batching -t batch_fits_above_the_watermark'
mutant "contract: RDPMC is offered for a precise counter" arch/x86/events/core.c \
	's/ \| PERF_X86_EVENT_ARCH_PEBS\)\)\)/)))/' 'run batching -t no_rdpmc_of_a_precise_counter'
mutant "contract: a side-band record overtakes local samples" kernel/events/core.c \
	'/^perf_iterate_sb\(/,/^}/{/perf_event_flush_samples/d}' 'run sideband -t task_switch -t new_task'
CPUS=2 mutant "contract: a side-band record overtakes remote samples" kernel/events/core.c \
	'/perf_event_flush_cpus\(mm_cpumask/d' 'run sideband -t remote_code_mapping'
finish
