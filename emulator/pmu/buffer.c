// SPDX-License-Identifier: GPL-2.0
/* The architectural PEBS buffer: IA32_PEBS_BASE, IA32_PEBS_INDEX and the writes. */
#include "record.h"

static uint64_t bytes_of(uint64_t base)
{
	return (uint64_t)PAGE_BYTES << (base & BASE_SIZE);
}

uint64_t buffer_bytes(const struct pmu *pmu)
{
	return bytes_of(pmu->state.pebs_base);
}

bool buffer_write_base(struct pmu *pmu, uint64_t value)
{
	if ((value & BASE_SIZE) > switches.base_max_size ||
	    (switches.base_aligned && (value & BASE_ADDRESS) % bytes_of(value)))
		return false;
	pmu->state.pebs_base = value;
	if (switches.base_resets_index)
		pmu->state.pebs_index = 0;
	monitor_new_buffer(pmu);
	return true;
}

static bool beyond_threshold(uint64_t index)
{
	uint64_t offset = FIELD(index, INDEX_OFFSET), threshold = FIELD(index, INDEX_THRESHOLD);

	return switches.threshold_test ? offset > threshold : offset >= threshold;
}

static void signal_threshold(struct pmu *pmu)
{
	if (!(pmu->state.pebs_index & INDEX_ENABLE) || pmu->state.status & STATUS_THRESHOLD)
		return;
	pmu->state.status |= STATUS_THRESHOLD;
	pmi_raise(pmu, STATUS_THRESHOLD);
}

void buffer_write_index(struct pmu *pmu, uint64_t value)
{
	pmu->state.pebs_index = value;
	if (switches.threshold_on_write && beyond_threshold(value))
		signal_threshold(pmu);
}

uint64_t buffer_read_index(const struct pmu *pmu)
{
	uint64_t index = pmu->state.pebs_index;

	if (switches.index_offset && index & INDEX_OFFSET) {
		index = (index & ~INDEX_OFFSET) | (switches.index_offset & INDEX_OFFSET);
		switches.index_offset = 0;
	}
	return index;
}

static bool write_in_page(const struct pmu *pmu, uint64_t address, const uint64_t *data,
			  unsigned int words)
{
	if (host_in_vmx_guest(pmu->cpu) && !switches.guest_buffer &&
	    !host_translate_guest_physical(pmu->cpu, &address))
		return false;
	return host_write_memory(address, data, 8 * words);
}

/* Write the first @words of @record at the write offset, and advance it. */
static void append(struct pmu *pmu, const struct record *record, unsigned int words)
{
	struct pmu_state *state = &pmu->state;
	uint64_t start = (state->pebs_base & BASE_ADDRESS) + (state->pebs_index & INDEX_OFFSET);
	bool allowed = words && monitor_allows_record(pmu);

	for (unsigned int i = 0, end; allowed && i < words; i = end) {
		end = i + 1;
		if (!record->written[i])
			continue;
		while (end < words && record->written[end] && (start + 8ULL * end) % PAGE_BYTES)
			end++;
		allowed = write_in_page(pmu, start + 8ULL * i, &record->word[i], end - i);
		if (!allowed)
			monitor_stray_write(pmu, start, "there is no memory there");
	}
	state->pebs_index = (state->pebs_index & ~INDEX_OFFSET) |
			    ((state->pebs_index + 8ULL * words) & INDEX_OFFSET);
}

static bool recording_is_off(const struct pmu_state *state)
{
	return (switches.index_enable && !(state->pebs_index & INDEX_ENABLE)) ||
	       (switches.base_zero && !state->pebs_base);
}

static unsigned int room_in_words(const struct pmu *pmu)
{
	uint64_t index = pmu->state.pebs_index, offset = index & INDEX_OFFSET;

	if (offset >= buffer_bytes(pmu) || (index & INDEX_FULL && switches.full_blocks))
		return 0;
	return (buffer_bytes(pmu) - offset) / 8;
}

/* Returns whether the whole record went in. */
static bool store_record(struct pmu *pmu, uint64_t counters)
{
	bool was_beyond = beyond_threshold(pmu->state.pebs_index);
	unsigned int room = room_in_words(pmu);
	struct record record;

	record_build(&record, pmu, counters);
	if (record.words > room) {
		append(pmu, &record, switches.full_record ? room : 0);
		pmu->state.pebs_index |= INDEX_FULL;
		if (switches.full_pmi)
			signal_threshold(pmu);
		return false;
	}

	append(pmu, &record, record.words);
	if (record.has_metrics)
		clear_recorded_metrics(pmu);
	if (beyond_threshold(pmu->state.pebs_index) && !(was_beyond && switches.threshold_fires))
		signal_threshold(pmu);
	pmi_note_record(pmu, counters);
	return true;
}

void buffer_record(struct pmu *pmu, uint64_t counters)
{
	bool written = !recording_is_off(&pmu->state) && store_record(pmu, counters);

	tally_record(pmu, counters, written);
	if (!written && !switches.full_reload)
		return;

	for_each_bit(i, counters) {
		struct counter *counter = &pmu->state.counters[i];
		/* Automatic reload may have restarted it during the skid. */
		bool keeps = switches.skid_events && !counter->causes;

		counter_reload(counter, keeps ? counter->value : 0);
	}
}
