#include "read/lookalikes.h"

#include <iconv.h>

#include "base/memory.h"

enum { LONGEST_SPELLING = 8 }; /* of one character, in ASCII */

/* Latin letters and accents, spaces and punctuation, and full-width forms. Other scripts would lose
 * real differences in ASCII. */
static bool has_plain_form(uint32_t character)
{
    return (character >= 0x80 && character < 0x370) ||
           (character >= 0x1E00 && character < 0x1F00) ||
           (character >= 0x2000 && character < 0x2070) || character == 0x3000 ||
           (character >= 0xFEFF && character < 0xFF5F);
}

/* The caller frees it. */
static span skeleton_of(span label, iconv_t to_ascii)
{
    char *skeleton = allocate((int64_t)span_length(label), LONGEST_SPELLING), *end = skeleton;
    while (label.begin < label.end) {
        char *in = (char *)label.begin, ascii[LONGEST_SPELLING], *out = ascii;
        uint32_t character = take_character(&label);
        span form = {in, label.begin};
        size_t left = span_length(form), room = sizeof ascii;
        if (has_plain_form(character) && (intptr_t)to_ascii != -1 &&
            iconv(to_ascii, &in, &left, &out, &room) != (size_t)-1 &&
            (out == ascii || *ascii != '?'))
            form = (span){ascii, out};
        for (; form.begin < form.end; form.begin++)
            if ((unsigned char)*form.begin > ' ')
                *end++ = *form.begin;
    }
    return (span){skeleton, end - (end > skeleton && end[-1] == '.')};
}

bool find_lookalikes(const coded_labels *labels, int64_t pair[2])
{
    iconv_t to_ascii = iconv_open("ASCII//TRANSLIT", "UTF-8");
    span *skeletons = allocate(labels->count, sizeof *skeletons);
    text_index seen = {0};
    bool found = false;
    for (int64_t code = 0; code < labels->count && !found; code++) {
        skeletons[code] = skeleton_of(labels->names[code], to_ascii);
        pair[0] = text_index_add(&seen, skeletons[code], code)->value;
        pair[1] = code;
        found = pair[0] != code;
    }
    text_index_destroy(&seen);
    for (int64_t code = 0; code < labels->count; code++)
        free((void *)skeletons[code].begin);
    free(skeletons);
    if ((intptr_t)to_ascii != -1)
        iconv_close(to_ascii);
    return found;
}
