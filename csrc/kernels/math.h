/* Logarithms and powers on lanes. The C library's are slower, and differ between systems. */

#define FLOAT_ONE_BITS 0x3F800000
#define BITS_PER_OCTAVE 8388608.0f

/* The natural logarithm of positive numbers, to about 2e-7. */
GV_INLINE lanes logarithm(lanes x) {
    lanes octaves =
        multiply_add(bits_as_number(keep_bits(x, 0x7F800000)), splat(1 / BITS_PER_OCTAVE), splat(-126.5f));
    lanes mantissa = set_bits(keep_bits(x, 0x007FFFFF), FLOAT_ONE_BITS);
    /* ln(m / sqrt 2) = 2 atanh(z) */
    lanes z = divide(subtract(mantissa, splat(1.41421356f)), add(mantissa, splat(1.41421356f)));
    lanes square = multiply(z, z), series = splat(2.0f / 7);
    for (int power = 5; power > 0; power -= 2)
        series = multiply_add(series, square, splat(2.0f / (float)power));
    return multiply_add(octaves, splat(0.69314718f), multiply(z, series));
}

/* e^x for x <= 0; never less than 1e-35. */
GV_INLINE lanes exponential(lanes x) {
    static const float inverse_factorials[] = {1, 1, 1.0f / 2, 1.0f / 6, 1.0f / 24, 1.0f / 120};
    x = maximum(x, splat(-80));
    lanes octaves = whole_part(multiply_add(x, splat(1.44269504f), splat(-0.5f)));
    lanes rest = multiply_add(octaves, splat(-0.69314718f), x), series = splat(1.0f / 720);
    for (int power = 5; power >= 0; power--)
        series = multiply_add(series, rest, splat(inverse_factorials[power]));
    return multiply(series,
                    number_as_bits(multiply_add(octaves, splat(BITS_PER_OCTAVE), splat(FLOAT_ONE_BITS))));
}

/* min(1, x / full)^alpha to within about a tenth, and at least 2^-16: a float's bits, read as an
   integer, are nearly its logarithm. */
GV_INLINE lanes rough_share(lanes x, lanes full_bits, lanes alpha) {
    lanes bits = multiply_add(subtract(bits_as_number(x), full_bits), alpha, splat(FLOAT_ONE_BITS));
    bits = maximum(bits, splat(FLOAT_ONE_BITS - 16 * BITS_PER_OCTAVE));
    return number_as_bits(minimum(bits, splat(FLOAT_ONE_BITS)));
}

GV_INLINE lanes fraction(lanes x) { return subtract(x, whole_part(x)); }

GV_INLINE lanes clamp(lanes x, float limit) { return minimum(maximum(x, splat(-limit)), splat(limit)); }

/* 1 / (1 + e^-x) and ln(1 + e^x), each to about 2e-4. */
GV_INLINE lanes logistic(lanes x, lanes *softplus) {
    /* The integer part of the exponent goes into a float's bits, and a cubic mends the rest. */
    lanes octaves = multiply_add(clamp(x, 20), splat(1.44269504f), splat(127));
    lanes whole = whole_part(octaves), rest = subtract(octaves, whole);
    lanes power =
        multiply_add(multiply_add(rest, splat(0.07802452f), splat(0.22606716f)), rest, splat(0.69583356f));
    power = multiply(multiply_add(power, rest, splat(0.99992522f)),
                     number_as_bits(multiply(whole, splat(BITS_PER_OCTAVE))));
    lanes sum = add(power, splat(1));
    rest = subtract(set_bits(keep_bits(sum, 0x007FFFFF), FLOAT_ONE_BITS), splat(1));
    lanes bend =
        multiply_add(multiply_add(rest, splat(0.0556648f), splat(-0.1640634f)), rest, splat(0.3036492f));
    bend = multiply(bend, multiply_add(rest, subtract(splat(0), rest), rest));
    *softplus = multiply_add(bits_as_number(sum), splat(0.69314718f / BITS_PER_OCTAVE),
                             subtract(bend, splat(127 * 0.69314718f)));
    return divide(power, sum);
}
