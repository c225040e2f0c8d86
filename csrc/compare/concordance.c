#include "compare/concordance.h"

#include "text/tokens.h"

static void write_line(gv_line *line, int32_t document, const int32_t *use) {
    int32_t before = 0, after = 0;
    line->document = document;
    for (int distance = 1; distance <= GV_SPAN; distance++) {
        line->neighbours[GV_SPAN - distance] = before = before < 0 ? GV_BREAK : use[-distance];
        line->neighbours[GV_SPAN + distance - 1] = after = after < 0 ? GV_BREAK : use[distance];
    }
}

gv_status gv_list_uses(gv_concordance *concordance, const int32_t *ids, int64_t count) {
    gv_concordance pass = *concordance;
    for (int64_t i = GV_SPAN; i < count - GV_SPAN; i++) {
        /* Empty documents get no number, since the stream may or may not keep them. */
        if (ids[i] < 0 && ids[i - 1] >= 0) pass.document = pass.document % INT32_MAX + 1;
        const uint32_t word = (uint32_t)ids[i] - (uint32_t)pass.first_word;
        if (word >= (uint32_t)pass.words) continue;
        gv_cursor *cursor = pass.cursors + word;
        if (cursor->document != pass.document) {
            const uint64_t draw = gv_mix(gv_mix((uint64_t)pass.document << 32 | (uint32_t)ids[i])) >> 32;
            cursor->document = pass.document;
            cursor->uses_left = (double)draw < cursor->share * 0x1p32 ? pass.most_uses : 0;
        }
        if (cursor->uses_left <= 0) continue;
        if (pass.lines) {
            if (cursor->next_line < 0 || cursor->next_line >= pass.line_count) return GV_NO_ROOM;
            write_line(pass.lines + cursor->next_line, pass.document, ids + i);
        }
        cursor->uses_left--;
        cursor->next_line++;
    }
    concordance->document = pass.document;
    return GV_OK;
}
