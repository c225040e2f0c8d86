/* The contract of the operations on which loops.h is written.

   A kernel's file defines two types, includes this header, and defines each function in it:
   - `lanes` has a float for each of the GV_BATCH cells of a batch;
   - `wide` has GV_WIDE floats, as many as a register holds, and runs along a row.

   Pointers need no alignment. An operation must give the same bits on every CPU that can run its
   kernel, so none may use an approximate root or reciprocal. Two kernels may differ from each other
   only where a comment here says so. */

GV_INLINE lanes splat(float value);
GV_INLINE lanes load(const float *source);
GV_INLINE void store(float *target, lanes a);

/* Lane by lane, rounded as IEEE 754 says. */
GV_INLINE lanes add(lanes a, lanes b);
GV_INLINE lanes subtract(lanes a, lanes b);
GV_INLINE lanes multiply(lanes a, lanes b);
GV_INLINE lanes divide(lanes a, lanes b);
GV_INLINE lanes root(lanes a);

/* a * b + c. Kernels differ in whether they round once or twice. */
GV_INLINE lanes multiply_add(lanes a, lanes b, lanes c);

/* Where a is NaN and b is not, these give b. */
GV_INLINE lanes minimum(lanes a, lanes b);
GV_INLINE lanes maximum(lanes a, lanes b);

/* Rounds towards 0. The numbers must fit in int32. */
GV_INLINE lanes whole_part(lanes a);

/* A float's bits, read as an int32 and rounded to a float; and the way back, for numbers that fit. */
GV_INLINE lanes bits_as_number(lanes a);
GV_INLINE lanes number_as_bits(lanes a);

/* The bits of each float, and `mask`; or `mask`. */
GV_INLINE lanes keep_bits(lanes a, uint32_t mask);
GV_INLINE lanes set_bits(lanes a, uint32_t mask);

/* The sum of the lanes; and in lane i, the sum of each[i]. Kernels differ in the order of adding. */
GV_INLINE float total(lanes a);
GV_INLINE lanes totals(const lanes *each);

/* In lane i, the value of cells[i]. */
GV_INLINE lanes load_values(const gv_cell *cells);

/* In lane i, how many of the cells have the word of cells[i], or its context, whichever is more. */
GV_INLINE lanes most_repeats(const gv_cell *cells);

/* Bit i is set where a < b in lane i. */
GV_INLINE unsigned less(lanes a, lanes b);

/* Sets lane i of extras[k] to rows[i][offset + k], for each k below GV_UNUSED. */
GV_INLINE void load_extras(float *const *rows, int offset, lanes *extras);

/* Adds lane i of changes[k] to rows[i][offset + k], for each k below GV_UNUSED. A row that is given
   several times gets each of its changes. */
GV_INLINE void add_to_extras(float *const *rows, int offset, const lanes *changes);

/* These move `count` floats, and the rest of a loaded one are 0. That is GV_WIDE; or, for the end of
   a row where GV_WIDE is the greater, GV_ROW_MULTIPLE. */
GV_INLINE wide wide_load(const float *source, int count);
GV_INLINE void wide_store(float *target, int count, wide a);

/* As their namesakes above. */
GV_INLINE wide wide_splat(float value);
GV_INLINE wide wide_add(wide a, wide b);
GV_INLINE wide wide_multiply(wide a, wide b);
GV_INLINE wide wide_multiply_add(wide a, wide b, wide c);
GV_INLINE lanes wide_totals(const wide *each);

enum { FLOATS_IN_LINE = 16 }; /* of the cache */

/* Runs the statements for each stretch of a row, with `k` at its start and `n` its length. It goes a
   line at a time, so that a compiler knows which stretches begin one. */
#define GV_ALONG_ROW(width, ...)                                                                             \
    do {                                                                                                     \
        int64_t line = 0;                                                                                    \
        for (; line + FLOATS_IN_LINE <= (width); line += FLOATS_IN_LINE)                                     \
            GV_ALONG_PART(FLOATS_IN_LINE, __VA_ARGS__)                                                       \
        if (line < (width)) GV_ALONG_PART(GV_ROW_MULTIPLE, __VA_ARGS__)                                      \
    } while (0)

#define GV_ALONG_PART(length, ...)                                                                           \
    for (int64_t part = 0; part < (length); part += GV_WIDE) {                                               \
        const int64_t k = line + part;                                                                       \
        const int n = GV_MIN(GV_WIDE, (length));                                                             \
        __VA_ARGS__                                                                                          \
    }
