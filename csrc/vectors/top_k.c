#include "vectors/top_k.h"

enum { BLOCK = 32 };

GV_INLINE int is_worse(gv_scored a, gv_scored b) {
    return (a.score < b.score) | ((a.score == b.score) & (a.row > b.row));
}

/* Puts `entry` at `place` or below it, in a heap with the worst on top. */
static void sift_down(gv_scored *heap, int64_t size, int64_t place, gv_scored entry) {
    for (int64_t child; (child = 2 * place + 1) < size; place = child) {
        child += child + 1 < size && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], entry)) break;
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

GV_INLINE int any_above(const float *scores, float least) {
    int found = 0;
    GV_KEEP_LOOP
    for (int i = 0; i < BLOCK; i++) found |= scores[i] > least;
    return found;
}

void gv_top_k(const float *scores, int64_t count, int64_t first_row, int64_t k, gv_scored *best) {
    int64_t i = 0;
    for (; i < count && first_row + i < k; i++) best[first_row + i] = (gv_scored){scores[i], first_row + i};
    if (i && first_row + i == k)
        for (int64_t place = k / 2 - 1; place >= 0; place--) sift_down(best, k, place, best[place]);
    for (; k && i < count; i += BLOCK) {
        if (i + BLOCK <= count && !any_above(scores + i, best->score)) continue;
        for (int64_t j = i; j < GV_MIN(i + BLOCK, count); j++)
            if (scores[j] > best->score) sift_down(best, k, 0, (gv_scored){scores[j], first_row + j});
    }
}
