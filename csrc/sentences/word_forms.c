#include "sentences/word_forms.h"

#include <stdlib.h>

enum {
    MAX_WORDS = 6,  /* in one form, as "u.s.s.r." has four */
    MAX_AFFIX = 3,  /* characters of punctuation on either side of a form */
    MAX_EMOJI = 10, /* characters in one, as in a kiss with two skin tones */
    FIRST_EMOJI = 0x2190,
    SLACK = 8 /* lets the table load a short word in one piece */
};

enum { AS_WRITTEN = 1, TIDY = 2, LOWER = 4, OWN_CASE = AS_WRITTEN | TIDY, ANY_CASE = OWN_CASE | LOWER };

typedef struct {
    const uint8_t *start, *end;
} stretch;

/* Text that is being searched, with the spellings in which it may differ. */
typedef struct {
    gv_reader *reader;
    stretch text;
    int spellings, has_symbols;
} search;

GV_INLINE gv_span span_of(stretch text) { return (gv_span){text.start, text.end - text.start}; }

static gv_status reserve(gv_reader *reader, int64_t length) {
    if (GV_LOWER_BYTES(length) + SLACK <= reader->room) return GV_OK;
    free(reader->scratch);
    reader->room = 2 * GV_LOWER_BYTES(length) + SLACK;
    reader->scratch = calloc((size_t)reader->room, 1);
    return reader->scratch ? GV_OK : GV_NO_MEMORY;
}

GV_INLINE void add_word(gv_reader *reader, int32_t id, gv_span word) {
    if (id >= 0) {
        *reader->next_id++ = id;
    } else if (word.length) {
        reader->unknown++;
        if (!reader->next_unknown) return;
        *reader->next_id++ = GV_UNKNOWN;
        memcpy(reader->next_unknown, word.text, (size_t)word.length);
        reader->next_unknown += word.length;
        *reader->next_unknown++ = GV_TOKEN_END;
    }
}

GV_INLINE uint32_t flags_of(const gv_letters *letters, stretch text) {
    uint32_t flags = 0;
    while (text.start < text.end) flags |= gv_read_entry(letters, &text.start, text.end);
    return flags;
}

/* The first run of letters, digits and marks; at the end of the text, an empty one. */
GV_INLINE stretch next_word(const gv_letters *letters, const uint8_t *next, const uint8_t *end) {
    stretch word = {next, next};
    while (next < end && (gv_read_entry(letters, &next, end) & (GV_IN_WORD | GV_MARK)) != GV_IN_WORD)
        word.start = next;
    for (word.end = next; next < end;) {
        uint32_t entry = gv_read_entry(letters, &next, end);
        if (entry & GV_IN_WORD) word.end = next;
        else if (!(entry & GV_INVISIBLE)) break;
    }
    return word;
}

GV_INLINE const uint8_t *step_back(const uint8_t *place, const uint8_t *limit) {
    do place--;
    while (place > limit && (*place & 0xC0) == 0x80);
    return place;
}

GV_INLINE const uint8_t *step_on(const uint8_t *place, const uint8_t *limit) {
    gv_read_character(&place, limit);
    return place;
}

GV_INLINE int32_t find_as(const gv_reader *reader, stretch form, int spelling) {
    gv_span word = span_of(form);
    const uint8_t *end = reader->end;
    int32_t id;
    if (spelling != AS_WRITTEN) {
        const gv_style style = spelling == TIDY ? GV_KEEP_CASE : GV_LOWER_CASE;
        word.length = gv_normalize(reader->letters, word.text, word.length, style, reader->scratch);
        word.text = reader->scratch;
        end = word.text + reader->room;
    }
    gv_table_find(reader->table, &word, 1, end, &id);
    return id;
}

/* Tries those of the `spellings` that may find something new. */
static int32_t find(const search *job, stretch form, int spellings) {
    int32_t id = GV_UNKNOWN;
    spellings &= job->spellings;
    if (form.start == job->text.start && form.end == job->text.end) spellings &= ~AS_WRITTEN;
    if (spellings & AS_WRITTEN) id = find_as(job->reader, form, AS_WRITTEN);
    if (id < 0 && spellings & TIDY) id = find_as(job->reader, form, TIDY);
    if (id < 0 && spellings & LOWER) id = find_as(job->reader, form, LOWER);
    return id;
}

static int has_symbol_around(const gv_letters *letters, stretch core, stretch form) {
    const stretch before = {form.start, core.start}, after = {core.end, form.end};
    return ((flags_of(letters, before) | flags_of(letters, after)) & GV_SYMBOL) != 0;
}

/* Adds the longest known form that holds `core` and lies in `around`. Returns its end, or NULL. */
static const uint8_t *add_spelt(const search *job, stretch core, stretch around, int spellings,
                                int needs_symbol) {
    if (!(spellings & job->spellings)) return NULL;
    for (stretch form = around;; form = (stretch){step_on(form.start, core.start), around.end}) {
        for (;; form.end = step_back(form.end, core.end)) {
            int is_tried = !needs_symbol || has_symbol_around(job->reader->letters, core, form);
            int32_t id = is_tried ? find(job, form, spellings) : GV_UNKNOWN;
            if (id >= 0) {
                *job->reader->next_id++ = id;
                return form.end;
            }
            if (form.end == core.end) break;
        }
        if (form.start == core.start) return NULL;
    }
}

/* As add_spelt, trying the spellings and the punctuation around `core` in order of preference. */
static const uint8_t *add_form(const search *job, stretch core, stretch limits) {
    stretch around = core;
    for (int i = 0; i < MAX_AFFIX; i++) {
        if (around.start > limits.start) around.start = step_back(around.start, limits.start);
        if (around.end < limits.end) around.end = step_on(around.end, limits.end);
    }
    const uint8_t *end = NULL;
    for (int needs_symbol = job->has_symbols; needs_symbol >= 0 && !end; needs_symbol--) {
        end = add_spelt(job, core, around, OWN_CASE, needs_symbol);
        if (!end) end = add_spelt(job, core, around, LOWER, needs_symbol);
    }
    return end;
}

/* Vectors whose tokenizer cut words at invisible characters know only the pieces. */
static void add_pieces(const search *job, stretch word) {
    for (stretch piece = {word.start, word.start}; piece.end < word.end;) {
        const uint8_t *next = piece.end;
        int is_cut = gv_read_entry(job->reader->letters, &next, word.end) & GV_INVISIBLE;
        if (!is_cut) piece.end = next;
        if (!is_cut && next < word.end) continue;
        int is_whole = piece.start == word.start && piece.end == word.end;
        add_word(job->reader, is_whole ? GV_UNKNOWN : find(job, piece, ANY_CASE), span_of(piece));
        piece = (stretch){next, next};
    }
}

/* Where the apostrophe that ends `gap` starts, or else the end of the gap. */
static const uint8_t *apostrophe_in(const gv_letters *letters, stretch gap) {
    if (gap.start == gap.end) return gap.end;
    const uint8_t *last = step_back(gap.end, gap.start), *next = last;
    return (gv_read_entry(letters, &next, gap.end) & GV_CODE_POINT) == '\'' ? last : gap.end;
}

/* Adds a form that holds `stem`, and then the word that runs from there to `end`, if both are known. */
static int add_with_ending(const search *job, const uint8_t *from, stretch stem, const uint8_t *end) {
    int32_t ending = find(job, (stretch){stem.end, end}, ANY_CASE);
    if (ending < 0 || !add_form(job, stem, (stretch){from, stem.end})) return 0;
    *job->reader->next_id++ = ending;
    return 1;
}

/* Adds a form that holds the words in `core`, which `next` follows. Returns its end, or NULL.
   Vectors cut in the manner of the Penn Treebank have "won't" as "wo n't", and "it's" as "it 's". */
static const uint8_t *add_words(const search *job, const uint8_t *from, stretch core, stretch next) {
    const stretch gap = {core.end, next.start};
    if (next.start < next.end && apostrophe_in(job->reader->letters, gap) == core.end) {
        const stretch stem = {core.start, core.end - 1};
        int is_negation = stem.start < stem.end && (*stem.end | ' ') == 'n' && (*next.start | ' ') == 't';
        if (is_negation && add_with_ending(job, from, stem, next.end)) return next.end;
        if (add_with_ending(job, from, core, next.end)) return next.end;
    }
    return add_form(job, core, (stretch){from, next.start});
}

static void read_words(const search *job, stretch token) {
    const gv_letters *letters = job->reader->letters;
    for (const uint8_t *from = token.start; from < token.end;) {
        stretch words[MAX_WORDS + 1] = {next_word(letters, from, token.end)};
        if (words[0].start == token.end) {
            if (from == job->text.start && token.end == job->text.end) add_form(job, token, token);
            return;
        }
        /* Punctuation between words belongs to the one before, but for an apostrophe. */
        if (from > token.start) from = apostrophe_in(letters, (stretch){from, words[0].start});
        int count = 0;
        for (; count < MAX_WORDS && words[count].start < token.end; count++)
            words[count + 1] = next_word(letters, words[count].end, token.end);
        const uint8_t *end = NULL;
        for (; count && !end; count--)
            end = add_words(job, from, (stretch){words[0].start, words[count - 1].end}, words[count]);
        if (!end) add_pieces(job, words[0]);
        from = end ? end : words[0].end;
    }
}

/* Where the first emoji starts, or else the end. Arrows and other pictures count as emoji. */
static const uint8_t *next_emoji(const gv_letters *letters, const uint8_t *next, const uint8_t *end) {
    for (const uint8_t *start = next; start < end; start = next) {
        const uint32_t entry = gv_read_entry(letters, &next, end);
        if (entry & GV_SYMBOL && (entry & GV_CODE_POINT) >= FIRST_EMOJI) return start;
    }
    return end;
}

static void read_unknown_token(gv_reader *reader, stretch token) {
    const uint32_t flags = flags_of(reader->letters, token);
    const int spellings = AS_WRITTEN | (flags & GV_UNTIDY ? TIDY : 0) | (flags & GV_CAPITAL ? LOWER : 0);
    const search job = {reader, token, spellings, (flags & GV_SYMBOL) != 0};
    for (const uint8_t *from = token.start; from < token.end;) {
        const uint8_t *emoji = job.has_symbols ? next_emoji(reader->letters, from, token.end) : token.end;
        if (emoji < token.end && from == token.start && add_spelt(&job, token, token, ANY_CASE, 0)) return;
        read_words(&job, (stretch){from, emoji});
        if (emoji == token.end) return;
        const stretch first = {emoji, step_on(emoji, token.end)};
        stretch longest = first;
        for (int i = 1; i < MAX_EMOJI && longest.end < token.end; i++)
            longest.end = step_on(longest.end, token.end);
        from = add_spelt(&job, first, longest, OWN_CASE, 0);
        if (!from) from = first.end;
    }
}

/* The slower way of GV_WORDS, which still sees where the invisible characters are. */
static void read_word_by_word(gv_reader *reader, stretch text) {
    const search job = {reader, text, LOWER, 0};
    for (stretch word = next_word(reader->letters, text.start, text.end); word.start < text.end;
         word = next_word(reader->letters, word.end, text.end))
        if (!add_form(&job, word, word)) add_pieces(&job, word);
}

gv_status gv_read_sentence(gv_reader *reader, gv_span sentence, gv_rule rule, int forgiving) {
    const uint8_t *end = reader->end;
    if (rule == GV_WORDS) {
        if (reserve(reader, sentence.length)) return GV_NO_MEMORY;
        if (gv_flags_beyond_ascii(reader->letters, sentence.text, sentence.length) & GV_INVISIBLE) {
            read_word_by_word(reader, (stretch){sentence.text, sentence.text + sentence.length});
            return GV_OK;
        }
        sentence.length =
            gv_normalize(reader->letters, sentence.text, sentence.length, GV_WORDS_ONLY, reader->scratch);
        sentence.text = reader->scratch;
        end = sentence.text + reader->room;
        forgiving = 0;
    }
    gv_span spans[GV_MAX_SPANS];
    int32_t ids[GV_MAX_SPANS];
    gv_splitter splitter = gv_split_start(sentence.text, sentence.length, rule);
    for (int count; (count = gv_split_next(&splitter, spans));) {
        gv_table_find(reader->table, spans, count, end, ids);
        for (int i = 0; i < count; i++) {
            int32_t *next = reader->next_id;
            while (i < count && ids[i] >= 0) *next++ = ids[i++];
            reader->next_id = next;
            if (i == count) break;
            if (!forgiving) add_word(reader, ids[i], spans[i]);
            else if (reserve(reader, spans[i].length)) return GV_NO_MEMORY;
            else read_unknown_token(reader, (stretch){spans[i].text, spans[i].text + spans[i].length});
        }
    }
    return GV_OK;
}
