#include "io/ascii.h"

enum { STRETCH = 64 };

/* Whether all of a stretch's bytes are above LF and below 128. */
GV_INLINE int is_plain(const uint8_t *text) {
    const uint64_t ones = 0x0101010101010101u;
    uint64_t signs = 0;
    for (int i = 0; i < STRETCH; i += 8) {
        const uint64_t bytes = gv_load64(text + i);
        signs |= bytes | (bytes - ('\n' + 1) * ones);
    }
    return !(signs & 0x80 * ones);
}

int64_t gv_thin_ascii(const uint8_t *text, int64_t length, uint8_t *out) {
    int64_t written = 0, done = 0;
    while (length - done >= STRETCH) {
        if (is_plain(text + done)) {
            out[written++] = ' ';
            do done += STRETCH;
            while (length - done >= STRETCH && is_plain(text + done));
        } else {
            memcpy(out + written, text + done, STRETCH);
            written += STRETCH;
            done += STRETCH;
        }
    }
    if (done < length) memcpy(out + written, text + done, (size_t)(length - done));
    return written + length - done;
}
