/* The operations of lanes.h on `lanes`, in AVX2 and FMA. */

GV_INLINE lanes splat(float value) { return _mm256_set1_ps(value); }
GV_INLINE lanes load(const float *source) { return _mm256_loadu_ps(source); }
GV_INLINE void store(float *target, lanes a) { _mm256_storeu_ps(target, a); }
GV_INLINE lanes add(lanes a, lanes b) { return _mm256_add_ps(a, b); }
GV_INLINE lanes subtract(lanes a, lanes b) { return _mm256_sub_ps(a, b); }
GV_INLINE lanes multiply(lanes a, lanes b) { return _mm256_mul_ps(a, b); }
GV_INLINE lanes divide(lanes a, lanes b) { return _mm256_div_ps(a, b); }
GV_INLINE lanes multiply_add(lanes a, lanes b, lanes c) { return _mm256_fmadd_ps(a, b, c); }
GV_INLINE lanes minimum(lanes a, lanes b) { return _mm256_min_ps(a, b); }
GV_INLINE lanes maximum(lanes a, lanes b) { return _mm256_max_ps(a, b); }
GV_INLINE lanes root(lanes a) { return _mm256_sqrt_ps(a); }
GV_INLINE lanes whole_part(lanes a) { return _mm256_round_ps(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
GV_INLINE lanes bits_as_number(lanes a) { return _mm256_cvtepi32_ps(_mm256_castps_si256(a)); }
GV_INLINE lanes number_as_bits(lanes a) { return _mm256_castsi256_ps(_mm256_cvttps_epi32(a)); }
GV_INLINE lanes splat_bits(uint32_t bits) { return _mm256_castsi256_ps(_mm256_set1_epi32((int)bits)); }
GV_INLINE lanes keep_bits(lanes a, uint32_t mask) { return _mm256_and_ps(a, splat_bits(mask)); }
GV_INLINE lanes set_bits(lanes a, uint32_t mask) { return _mm256_or_ps(a, splat_bits(mask)); }

GV_INLINE lanes load_halves(const void *low, const void *high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(low)), _mm_loadu_ps(high), 1);
}

GV_INLINE lanes load_values(const gv_cell *cells) {
    return _mm256_shuffle_ps(load_halves(cells, cells + 4), load_halves(cells + 2, cells + 6), 0xDD);
}

GV_INLINE float total(lanes a) {
    __m128 sum = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}

GV_INLINE lanes add_pairs(lanes a, lanes b) {
    return add(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xDD));
}

GV_INLINE lanes totals(const lanes *each) {
    lanes low = add_pairs(add_pairs(each[0], each[1]), add_pairs(each[2], each[3]));
    lanes high = add_pairs(add_pairs(each[4], each[5]), add_pairs(each[6], each[7]));
    return add(_mm256_blend_ps(low, high, 0xF0), _mm256_permute2f128_ps(low, high, 0x21));
}

/* Transposes the 4 x 4 matrix in each half. */
GV_INLINE void transpose(lanes a, lanes b, lanes c, lanes d, lanes *out) {
    lanes ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    lanes cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    out[0] = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
    out[1] = _mm256_shuffle_ps(ab_low, cd_low, 0xEE);
    out[2] = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
    out[3] = _mm256_shuffle_ps(ab_high, cd_high, 0xEE);
}

GV_INLINE void load_extras(float *const *rows, int offset, lanes *extras) {
    transpose(load_halves(rows[0] + offset, rows[4] + offset),
              load_halves(rows[1] + offset, rows[5] + offset),
              load_halves(rows[2] + offset, rows[6] + offset),
              load_halves(rows[3] + offset, rows[7] + offset), extras);
}

GV_INLINE void add_to_extras(float *const *rows, int offset, const lanes *changes) {
    lanes by_row[4];
    transpose(changes[0], changes[1], changes[2], splat(0), by_row);
    for (int i = 0; i < 4; i++) {
        float *low = rows[i] + offset, *high = rows[i + 4] + offset;
        _mm_storeu_ps(low, _mm_add_ps(_mm_loadu_ps(low), _mm256_castps256_ps128(by_row[i])));
        _mm_storeu_ps(high, _mm_add_ps(_mm_loadu_ps(high), _mm256_extractf128_ps(by_row[i], 1)));
    }
}

GV_INLINE unsigned less(lanes a, lanes b) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

GV_INLINE lanes most_repeats(const gv_cell *cells) {
    const __m256i rows = _mm256_castps_si256(
        _mm256_shuffle_ps(load_halves(cells, cells + 4), load_halves(cells + 2, cells + 6), 0x88));
    __m256i repeats = _mm256_setzero_si256(); /* of the context and of the word, in 16 bits each */
    for (int i = 0; i < GV_BATCH; i++)
        repeats =
            _mm256_sub_epi16(repeats, _mm256_cmpeq_epi16(rows, _mm256_set1_epi32((int)gv_load64(cells + i))));
    repeats = _mm256_max_epi16(repeats, _mm256_slli_epi32(repeats, 16));
    return _mm256_cvtepi32_ps(_mm256_srli_epi32(repeats, 16));
}
