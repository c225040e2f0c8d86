#include "io/numbers.h"

#include "runtime/parallel.h"

enum { MAX_JOBS = 64, EXACT_POWERS = 22, MAX_DIGITS = 19, NUMBERS_TOGETHER = 64 };

static const double POWERS[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const uint32_t WHOLE_POWERS[10] = {1,      10,      100,      1000,      10000,
                                          100000, 1000000, 10000000, 100000000, 1000000000};
static const uint64_t ASCII_ZEROS = 0x3030303030303030u;

/* value * 10^exponent. A double's 29 spare bits absorb the rounding of the extra steps. */
GV_INLINE double scale(double value, int64_t exponent) {
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS) value *= POWERS[EXACT_POWERS];
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS) value /= POWERS[EXACT_POWERS];
    return exponent < 0 ? value / POWERS[-exponent] : value * POWERS[exponent];
}

GV_INLINE int is_digit(uint8_t byte) { return (uint8_t)(byte - '0') < 10; }
GV_INLINE int is_blank(uint8_t byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

/* The value of eight digits held one to a byte, the first in the lowest. */
GV_INLINE uint64_t join_digits(uint64_t digits) {
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFu;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFu;
    return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFu;
}

/* The reverse of join_digits. */
GV_INLINE uint64_t spread_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007F0000007Fu, twos = high | (fours - 100 * high) << 16;
    high = (twos * 103 >> 10) & 0x000F000F000F000Fu;
    return high | (twos - 10 * high) << 8;
}

/* Appends the digits at the start of eight bytes to `mantissa`, and returns how many they are. */
GV_INLINE int take_digits(const uint8_t *text, uint64_t *mantissa) {
    uint64_t digits = gv_load64(text) ^ ASCII_ZEROS;
    uint64_t others = (digits | (digits + 0x7676767676767676u)) & 0x8080808080808080u;
    int count = others ? gv_lowest_bit(others) / 8 : 8, half_shift = 4 * (8 - count);
    *mantissa = *mantissa * WHOLE_POWERS[count] + join_digits(digits << half_shift << half_shift);
    return count;
}

/* Digits with an optional point and exponent. Returns where they end, or NULL. */
static const uint8_t *parse_any_magnitude(const uint8_t *text, const uint8_t *end, double *value) {
    uint64_t mantissa = 0;
    int64_t exponent = 0, written = 0;
    int significant = 0, after_point = 0, any = 0;
    for (; text < end && (is_digit(*text) || (*text == '.' && !after_point)); text++) {
        if (*text == '.') {
            after_point = 1;
            continue;
        }
        any = 1;
        if (significant < MAX_DIGITS) {
            mantissa = mantissa * 10 + (uint64_t)(*text - '0');
            significant += mantissa != 0;
        } else {
            exponent++;
        }
        exponent -= after_point;
    }
    if (any && text < end && (*text | 0x20) == 'e') {
        int negative = ++text < end && *text == '-';
        text += text < end && (*text == '-' || *text == '+');
        for (any = 0; text < end && is_digit(*text); text++, any = 1)
            written = GV_MIN(written * 10 + (*text - '0'), INT32_MAX);
        exponent += negative ? -written : written;
    }
    *value = scale((double)mantissa, GV_MAX(GV_MIN(exponent, 100), -100));
    return any ? text : NULL;
}

GV_INLINE const uint8_t *parse_magnitude(const uint8_t *text, const uint8_t *end, double *value) {
    /* Nearly every number is one digit, a point, and fewer than 16 more digits. */
    if (end - text > 18 && is_digit(text[0]) && text[1] == '.') {
        uint64_t mantissa = (uint64_t)(text[0] - '0');
        int decimals = take_digits(text + 2, &mantissa);
        if (decimals == 8) decimals += take_digits(text + 10, &mantissa);
        *value = (double)(int64_t)mantissa / POWERS[decimals];
        if (is_blank(text[2 + decimals])) return text + 2 + decimals;
    }
    return parse_any_magnitude(text, end, value);
}

static int64_t parse_row(const uint8_t *line, const uint8_t *end, int64_t dim, float *row) {
    const double rounds_to_infinity = 0x1.ffffffp127;
    const uint8_t *text = line;
    while (text < end && *text != ' ' && *text != '\t') text++;
    const int64_t label_length = text - line;
    for (int64_t k = 0; k < dim; k++) {
        if (text == end || (*text != ' ' && *text != '\t')) return -1;
        do text++;
        while (text < end && (*text == ' ' || *text == '\t'));
        if (text == end) return -1;
        uint32_t negative = *text == '-';
        double value;
        text = parse_magnitude(text + (negative | (*text == '+')), end, &value);
        if (!text || value >= rounds_to_infinity) return -1;
        row[k] = gv_bits_float(gv_float_bits((float)value) | negative << 31);
    }
    while (text < end && is_blank(*text)) text++;
    return text == end && label_length ? label_length : -1;
}

typedef struct {
    const uint8_t *text;
    const int64_t *bounds;
    int64_t count, dim;
    int jobs;
    float *rows;
    int64_t *label_lengths;
} parse_request;

static gv_status parse_share(void *context, int index, int thread) {
    const parse_request job = *(parse_request *)context;
    (void)thread;
    for (int64_t i = job.count * index / job.jobs; i < job.count * (index + 1) / job.jobs; i++)
        job.label_lengths[i] = parse_row(job.text + job.bounds[i], job.text + job.bounds[i + 1], job.dim,
                                         job.rows + i * job.dim);
    return GV_OK;
}

static int jobs_for(int64_t numbers) { return (int)GV_MIN(numbers / 4096 + 1, MAX_JOBS); }

gv_status gv_parse_rows(const uint8_t *text, const int64_t *bounds, int64_t lines, int64_t dim, int threads,
                        float *rows, int64_t *label_lengths) {
    parse_request job = {text, bounds, lines, dim, jobs_for(lines * dim), rows, label_lengths};
    return gv_parallel_for(parse_share, &job, job.jobs, threads);
}

/* A positive float as nine digits, the first worth 10^exponent. */
typedef struct {
    uint32_t digits;
    int exponent;
} decimal;

GV_INLINE uint32_t round_to(double value, int zeros) {
    static const double tenths[9] = {1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
    return (uint32_t)(int32_t)(value * tenths[zeros] + 0.5) * WHOLE_POWERS[zeros];
}

GV_INLINE decimal to_decimal(uint32_t bits, int most_digits) {
    const double value = gv_bits_float(bits);
    const int binary_exponent = (int)(gv_load64(&value) >> 52) - 1023;
    /* floor(binary_exponent * log10(2)), which is the decimal exponent or one less. */
    int exponent = ((binary_exponent + 4096) * 1233 >> 12) - 1233;
    exponent += scale(value, 8 - exponent) >= 1e9;
    const double factor = scale(1, 8 - exponent), scaled = value * factor;
    /* Anything closer than half the gap to the next float down reads back as this one. */
    const double slack = (value - gv_bits_float(bits - 1)) * factor * 0.49999;
    uint32_t digits = round_to(scaled, 9 - most_digits);
    for (int zeros = 10 - most_digits; zeros <= 3; zeros++) {
        uint32_t shorter = round_to(scaled, zeros);
        double miss = shorter - scaled;
        uint32_t close = 0u - (miss * miss < slack * slack);
        digits = (shorter & close) | (digits & ~close);
    }
    /* Rounding up must not leave the range of float32. */
    if (exponent == 38 && digits > 340282350) digits -= WHOLE_POWERS[9 - most_digits];
    return digits < WHOLE_POWERS[9] ? (decimal){digits, exponent} : (decimal){WHOLE_POWERS[8], exponent + 1};
}

/* May scribble on the 16 bytes from `out` on. */
GV_INLINE uint8_t *format_number(uint8_t *out, uint32_t is_negative, decimal number) {
    *out = '-';
    out += is_negative;
    const uint8_t first = (uint8_t)('0' + number.digits / WHOLE_POWERS[8]);
    const uint64_t rest = spread_digits(number.digits % WHOLE_POWERS[8]), rest_text = rest | ASCII_ZEROS;
    int rest_length = 0; /* without its last zeros */
    for (int i = 0; i < 8; i++) rest_length += rest >> 8 * i != 0;
    if (number.exponent < 0 && number.exponent >= -4) {
        memcpy(out, "0.000", 5);
        out += 1 - number.exponent;
        *out++ = first;
        memcpy(out, &rest_text, 8);
        return out + rest_length;
    }
    out[0] = first;
    out[1] = '.';
    memcpy(out + 2, &rest_text, 8);
    out += 2 + GV_MAX(rest_length, 1);
    if (!number.exponent) return out;
    const int size = number.exponent < 0 ? -number.exponent : number.exponent;
    *out++ = 'e';
    *out++ = number.exponent < 0 ? '-' : '+';
    *out++ = (uint8_t)('0' + size / 10);
    *out++ = (uint8_t)('0' + size % 10);
    return out;
}

/* Writes a space before each number, or returns NULL if one is not finite. All their digits come first, in a
   loop of its own, since that lets the CPU work on several at once. */
GV_INLINE uint8_t *format_numbers(uint8_t *out, const float *numbers, int count, int most_digits) {
    decimal decimals[NUMBERS_TOGETHER];
    for (int i = 0; i < count; i++) {
        const uint32_t bits = gv_float_bits(numbers[i]) & 0x7FFFFFFF;
        if (bits >= 0x7F800000) return NULL;
        decimals[i] = bits ? to_decimal(bits, most_digits) : (decimal){0, 0};
    }
    for (int i = 0; i < count; i++) {
        *out++ = ' ';
        out = format_number(out, gv_float_bits(numbers[i]) >> 31, decimals[i]);
    }
    return out;
}

typedef struct {
    const uint8_t *labels;
    const int64_t *bounds;
    const float *rows;
    int64_t count, dim;
    int digits, jobs;
    uint8_t *out, *starts[MAX_JOBS], *ends[MAX_JOBS];
} format_request;

static gv_status format_share(void *context, int index, int thread) {
    format_request *job = context;
    const int64_t first = job->count * index / job->jobs, stop = job->count * (index + 1) / job->jobs,
                  dim = job->dim;
    const int digits = job->digits;
    uint8_t *out = job->out + job->bounds[first] + first * (dim + 1) * GV_NUMBER_BYTES;
    (void)thread;
    job->starts[index] = out;
    for (int64_t i = first; i < stop; i++) {
        const float *row = job->rows + i * dim;
        const int64_t label_length = job->bounds[i + 1] - job->bounds[i] - 1;
        memcpy(out, job->labels + job->bounds[i], (size_t)label_length);
        out += label_length;
        for (int64_t k = 0; k < dim; k += NUMBERS_TOGETHER) {
            const int count = (int)GV_MIN(dim - k, NUMBERS_TOGETHER);
            out = digits == 9 ? format_numbers(out, row + k, count, 9)
                              : format_numbers(out, row + k, count, digits);
            if (!out) return GV_BAD_DATA;
        }
        *out++ = '\n';
    }
    job->ends[index] = out;
    return GV_OK;
}

gv_status gv_format_rows(const uint8_t *labels, const int64_t *bounds, const float *rows, int64_t count,
                         int64_t dim, int digits, int threads, uint8_t *out, int64_t *length) {
    format_request job = {labels, bounds, rows, count, dim, digits, jobs_for(count * dim), out, {0}, {0}};
    gv_status status = gv_parallel_for(format_share, &job, job.jobs, threads);
    *length = 0;
    for (int i = 0; i < job.jobs && !status; i++) {
        memmove(out + *length, job.starts[i], (size_t)(job.ends[i] - job.starts[i]));
        *length += job.ends[i] - job.starts[i];
    }
    return status;
}
