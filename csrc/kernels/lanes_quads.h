/* The operations of lanes.h for registers of four floats: `wide` is one, and `lanes` are two.

   The file that includes it defines `wide`, the wide_ functions of lanes.h except wide_totals, and
   these, which act as their namesakes on lanes do:
       wide_subtract, wide_divide, wide_root, wide_minimum, wide_maximum, wide_whole_part,
       wide_bits_as_number, wide_number_as_bits, wide_keep_bits, wide_set_bits
   and these:
       wide_evens(a, b)        a0 a2 b0 b2
       wide_odds(a, b)         a1 a3 b1 b3
       wide_less(a, b)         an unsigned whose bit i is set where a < b */

enum { QUAD = 4 };

#define ON_BOTH(operation, a) ((lanes){wide_##operation(a.low), wide_##operation(a.high)})
#define ON_PAIRS(operation, a, b) ((lanes){wide_##operation(a.low, b.low), wide_##operation(a.high, b.high)})

GV_INLINE lanes splat(float value) { return (lanes){wide_splat(value), wide_splat(value)}; }
GV_INLINE lanes load(const float *source) {
    return (lanes){wide_load(source, QUAD), wide_load(source + QUAD, QUAD)};
}
GV_INLINE lanes add(lanes a, lanes b) { return ON_PAIRS(add, a, b); }
GV_INLINE lanes subtract(lanes a, lanes b) { return ON_PAIRS(subtract, a, b); }
GV_INLINE lanes multiply(lanes a, lanes b) { return ON_PAIRS(multiply, a, b); }
GV_INLINE lanes divide(lanes a, lanes b) { return ON_PAIRS(divide, a, b); }
GV_INLINE lanes minimum(lanes a, lanes b) { return ON_PAIRS(minimum, a, b); }
GV_INLINE lanes maximum(lanes a, lanes b) { return ON_PAIRS(maximum, a, b); }
GV_INLINE lanes root(lanes a) { return ON_BOTH(root, a); }
GV_INLINE lanes whole_part(lanes a) { return ON_BOTH(whole_part, a); }
GV_INLINE lanes bits_as_number(lanes a) { return ON_BOTH(bits_as_number, a); }
GV_INLINE lanes number_as_bits(lanes a) { return ON_BOTH(number_as_bits, a); }

GV_INLINE void store(float *target, lanes a) {
    wide_store(target, QUAD, a.low);
    wide_store(target + QUAD, QUAD, a.high);
}

GV_INLINE lanes multiply_add(lanes a, lanes b, lanes c) {
    return (lanes){wide_multiply_add(a.low, b.low, c.low), wide_multiply_add(a.high, b.high, c.high)};
}

GV_INLINE lanes keep_bits(lanes a, uint32_t mask) {
    return (lanes){wide_keep_bits(a.low, mask), wide_keep_bits(a.high, mask)};
}
GV_INLINE lanes set_bits(lanes a, uint32_t mask) {
    return (lanes){wide_set_bits(a.low, mask), wide_set_bits(a.high, mask)};
}

GV_INLINE float total(lanes a) {
    float sums[QUAD];
    wide_store(sums, QUAD, wide_add(a.low, a.high));
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

GV_INLINE wide add_pairs(wide a, wide b) { return wide_add(wide_evens(a, b), wide_odds(a, b)); }

GV_INLINE lanes wide_totals(const wide *each) {
    return (lanes){add_pairs(add_pairs(each[0], each[1]), add_pairs(each[2], each[3])),
                   add_pairs(add_pairs(each[4], each[5]), add_pairs(each[6], each[7]))};
}

GV_INLINE lanes totals(const lanes *each) {
    wide halved[GV_BATCH];
    for (int i = 0; i < GV_BATCH; i++) halved[i] = wide_add(each[i].low, each[i].high);
    return wide_totals(halved);
}

GV_INLINE lanes load_values(const gv_cell *cells) {
    const lanes first = load((const float *)cells), second = load((const float *)(cells + QUAD));
    return (lanes){wide_odds(first.low, first.high), wide_odds(second.low, second.high)};
}

GV_INLINE unsigned less(lanes a, lanes b) {
    return wide_less(a.low, b.low) | wide_less(a.high, b.high) << QUAD;
}

/* In a shape that compilers turn into comparisons of eight 16-bit numbers at once. */
GV_INLINE lanes most_repeats(const gv_cell *cells) {
    uint16_t words[GV_BATCH], contexts[GV_BATCH], same_word[GV_BATCH] = {0}, same_context[GV_BATCH] = {0};
    float most[GV_BATCH];
    for (int i = 0; i < GV_BATCH; i++) words[i] = cells[i].word, contexts[i] = cells[i].context;
    for (int other = 0; other < GV_BATCH; other++) {
        GV_KEEP_LOOP
        for (int i = 0; i < GV_BATCH; i++) {
            same_word[i] += words[i] == cells[other].word;
            same_context[i] += contexts[i] == cells[other].context;
        }
    }
    GV_KEEP_LOOP
    for (int i = 0; i < GV_BATCH; i++) most[i] = GV_MAX(same_word[i], same_context[i]);
    return load(most);
}

GV_INLINE void transpose(wide a, wide b, wide c, wide d, wide *out) {
    wide ab_even = wide_evens(a, b), ab_odd = wide_odds(a, b), cd_even = wide_evens(c, d),
         cd_odd = wide_odds(c, d);
    out[0] = wide_evens(ab_even, cd_even);
    out[1] = wide_evens(ab_odd, cd_odd);
    out[2] = wide_odds(ab_even, cd_even);
    out[3] = wide_odds(ab_odd, cd_odd);
}

GV_INLINE void load_extras(float *const *rows, int offset, lanes *extras) {
    wide by_row[GV_BATCH], low[QUAD], high[QUAD];
    for (int i = 0; i < GV_BATCH; i++) by_row[i] = wide_load(rows[i] + offset, QUAD);
    transpose(by_row[0], by_row[1], by_row[2], by_row[3], low);
    transpose(by_row[4], by_row[5], by_row[6], by_row[7], high);
    for (int k = 0; k < GV_UNUSED; k++) extras[k] = (lanes){low[k], high[k]};
}

GV_INLINE void add_to_extras(float *const *rows, int offset, const lanes *changes) {
    wide by_row[GV_BATCH];
    transpose(changes[0].low, changes[1].low, changes[2].low, wide_splat(0), by_row);
    transpose(changes[0].high, changes[1].high, changes[2].high, wide_splat(0), by_row + QUAD);
    for (int i = 0; i < GV_BATCH; i++)
        wide_store(rows[i] + offset, QUAD, wide_add(wide_load(rows[i] + offset, QUAD), by_row[i]));
}
