#include "count.h"

#include "parallel.h"

enum { LOOKAHEAD = 12 };

typedef struct {
    gv_count_output *output;
    const gv_shard *shard;
    gv_run *runs;
    int per_block, real_sums;
} request;

/* The sums of one context, and the words whose sum is not 0. */
typedef struct {
    uint64_t *sums;
    uint32_t *touched;
    int64_t count;
} column;

GV_INLINE void add_side(column *target, const int32_t *centre, int direction, const uint64_t *weights,
                        int window, int track) {
    for (int64_t distance = 1; distance <= window; distance++) {
        int32_t word = centre[direction * distance];
        if (word < 0) break;
        uint64_t sum = target->sums[word];
        target->sums[word] = sum + weights[distance - 1];
        if (track) {
            target->touched[target->count] = (uint32_t)word;
            target->count += !sum;
        }
    }
}

GV_INLINE void prefetch_window(const gv_shard *shard, uint32_t position) {
    const intptr_t reach = GV_MIN(shard->window, 16) * (intptr_t)sizeof *shard->ids;
    for (int side = -1; side <= 1; side++)
        GV_PREFETCH((const void *)((intptr_t)(shard->ids + position) + side * reach));
}

/* Most contexts occur only a few times, so their first windows are fetched a context ahead. */
GV_INLINE void prefetch_context(const gv_shard *shard, int32_t context) {
    for (uint32_t i = 0; i < GV_MIN(shard->occurrences[context], LOOKAHEAD); i++)
        prefetch_window(shard, shard->positions[shard->starts[context] + i]);
}

GV_INLINE void add_windows(column *target, const gv_shard shard, int32_t context, int track) {
    const uint32_t *positions = shard.positions + shard.starts[context];
    const int64_t count = shard.occurrences[context];
    for (int64_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) prefetch_window(&shard, positions[i + LOOKAHEAD]);
        add_side(target, shard.ids + positions[i], -1, shard.weights, shard.window, track);
        if (shard.symmetric)
            add_side(target, shard.ids + positions[i], 1, shard.weights, shard.window, track);
    }
}

static int64_t sum_windows(column target, const gv_shard *shard, int32_t context, int32_t words) {
    /* For a frequent context, one look at every word costs less than noting each first touch. */
    if ((int64_t)shard->occurrences[context] * shard->window < words / 2) {
        add_windows(&target, *shard, context, 1);
        return target.count;
    }
    add_windows(&target, *shard, context, 0);
    for (int32_t word = 0; word < words; word++) {
        target.touched[target.count] = (uint32_t)word;
        target.count += target.sums[word] != 0;
    }
    return target.count;
}

/* Returns -1 for a damaged run. */
static int64_t sum_runs(column target, gv_run *runs, int count, int real_sums, int32_t words) {
    for (gv_run *run = runs; run < runs + count; run++) {
        const gv_entry *entry = run->next, *end = run->end;
        for (; entry < end && entry->word < (uint32_t)words && entry->sum; entry++) {
            uint64_t sum = target.sums[entry->word], total = sum + entry->sum;
            if (real_sums) {
                double real = gv_sum_as_real(sum) + gv_sum_as_real(entry->sum);
                total = gv_load64(&real);
            }
            if (total < entry->sum || total < sum) return -1;
            target.sums[entry->word] = total;
            target.touched[target.count] = entry->word;
            target.count += !sum;
        }
        if (entry == end || entry->word != GV_LAST_WORD) return -1;
        run->next = entry + 1;
    }
    return target.count;
}

static gv_status deliver(const request *job, int index, const gv_count_scratch *scratch, int64_t length) {
    gv_count_output *output = job->output;
    int64_t size = length - (output->bounds ? gv_block_rows(output->layout, output->first_block + index) : 0);
    int64_t start = gv_claim(&output->used, size);
    if (start + size > output->capacity) return GV_NO_ROOM;
    output->extents[2 * index] = start;
    output->extents[2 * index + 1] = start + size;
    if (output->bounds)
        return gv_run_to_strip(output->layout, scratch->run.data, length, job->real_sums,
                               scratch->touched.data, (gv_cell *)output->data + start,
                               output->bounds + (int64_t)index * (gv_blocks(output->layout) + 1));
    if (size) memcpy((gv_entry *)output->data + start, scratch->run.data, (size_t)size * sizeof(gv_entry));
    return GV_OK;
}

static gv_status sum_block(void *context, int index, int thread) {
    const request *job = context;
    const gv_layout layout = job->output->layout;
    const int64_t entry_bytes = sizeof(gv_entry);
    gv_count_scratch *scratch = job->output->scratch + thread;
    if (gv_buffer_reserve(&scratch->sums, 8 * (int64_t)layout.words, 0) ||
        gv_buffer_reserve(&scratch->touched, 4 * ((int64_t)layout.words + 1), 0))
        return GV_NO_MEMORY;
    const column empty = {scratch->sums.data, scratch->touched.data, 0};
    int64_t length = 0;
    for (int32_t id = job->output->first_block + index; id < layout.words; id += gv_blocks(layout)) {
        if (gv_buffer_reserve(&scratch->run, (length + layout.words + 1) * entry_bytes, length * entry_bytes))
            return GV_NO_MEMORY;
        if (job->shard && id + gv_blocks(layout) < layout.words)
            prefetch_context(job->shard, id + gv_blocks(layout));
        int64_t count = job->shard ? sum_windows(empty, job->shard, id, layout.words)
                                   : sum_runs(empty, job->runs + (int64_t)index * job->per_block,
                                              job->per_block, job->real_sums, layout.words);
        if (count < 0) {
            gv_buffer_free(&scratch->sums); /* no longer all zeros */
            return GV_BAD_DATA;
        }
        gv_entry *entries = (gv_entry *)scratch->run.data + length;
        for (int64_t i = 0; i < count; i++) {
            uint32_t word = empty.touched[i];
            entries[i] = (gv_entry){word, empty.sums[word]};
            empty.sums[word] = 0;
        }
        entries[count] = (gv_entry){GV_LAST_WORD, 0};
        length += count + 1;
    }
    return deliver(job, index, scratch, length);
}

gv_status gv_count(const gv_shard *shard, gv_count_output *output) {
    request job = {output, shard, NULL, 0, 0};
    return gv_parallel_for(sum_block, &job, output->block_count, output->threads);
}

gv_status gv_merge(gv_run *runs, int per_block, int real_sums, gv_count_output *output) {
    request job = {output, NULL, runs, per_block, real_sums};
    return gv_parallel_for(sum_block, &job, output->block_count, output->threads);
}

void gv_count_scratch_free(gv_count_scratch *scratch) {
    gv_buffer_free(&scratch->sums);
    gv_buffer_free(&scratch->touched);
    gv_buffer_free(&scratch->run);
}
