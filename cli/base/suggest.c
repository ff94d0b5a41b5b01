#include "base/suggest.h"

#include <ctype.h>

/* Nobody types a longer word, and the limit bounds the time for each candidate. */
enum { LONGEST_WORD = 64, MOST_EDITS = 3 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Names differ in these more by habit than by meaning. */
static int folded(char c)
{
    return c == '_' || c == '.' || c == ' ' ? '-' : tolower((unsigned char)c);
}

/* The fewest insertions, deletions, replacements and swaps of neighbours, counted in bytes. */
static int edit_distance(const char *a, int m, const char *b, int n)
{
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (int i = 0; i <= m; i++) {
        for (int j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int x = folded(a[i - 1]), y = folded(b[j - 1]);
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (x != y));
            if (i > 1 && j > 1 && x == folded(b[j - 2]) && y == folded(a[i - 2]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[m][n];
}

void suggestion_offer(suggestion *best, span candidate)
{
    if (span_length(best->typed) > LONGEST_WORD || span_length(candidate) > LONGEST_WORD)
        return;
    int m = (int)span_length(best->typed), n = (int)span_length(candidate);
    int allowed = least((m + 1) / 3, MOST_EDITS);
    if (m == 0 || n < m - allowed)
        return;
    int distance = n - m <= allowed ? edit_distance(best->typed.begin, m, candidate.begin, n) : n;
    if (distance > allowed) {
        /* The start of a word is a weaker hint than a slip in it. */
        if (m < 3 || n < m || edit_distance(best->typed.begin, m, candidate.begin, m) > 0)
            return;
        distance = MOST_EDITS + n - m;
    }
    if (!best->nearest.begin || distance < best->distance) {
        best->nearest = candidate;
        best->distance = distance;
    }
}

suggestion_words suggestion_phrase(const suggestion *best)
{
    suggestion_words words = {""};
    if (best->nearest.begin)
        snprintf(words.text, sizeof words.text, "; did you mean %s?",
                 text_excerpt(best->nearest).text);
    return words;
}
