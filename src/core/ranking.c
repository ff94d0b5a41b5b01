#include "core/ranking.h"

#include <stdbool.h>
#include <stdlib.h>

static bool before(pc_ranked a, pc_ranked b)
{
    return a.score > b.score || (a.score == b.score && a.index < b.index);
}

/* Hoare's selection. */
void pc_select_best(pc_ranked *items, int64_t count, int64_t wanted)
{
    int64_t low = 0;
    int64_t high = count - 1;
    int64_t last = wanted - 1;
    while (low < high && low <= last && last <= high) {
        pc_ranked pivot = items[low + (high - low) / 2];
        int64_t i = low;
        int64_t j = high;
        while (i <= j) {
            while (before(items[i], pivot))
                i++;
            while (before(pivot, items[j]))
                j--;
            if (i <= j) {
                pc_ranked swapped = items[i];
                items[i++] = items[j];
                items[j--] = swapped;
            }
        }
        if (last <= j)
            high = j;
        else
            low = i;
    }
}

static int compare(const void *a, const void *b)
{
    pc_ranked first = *(const pc_ranked *)a;
    pc_ranked second = *(const pc_ranked *)b;
    return (int)before(second, first) - (int)before(first, second);
}

void pc_sort_ranked(pc_ranked *items, int64_t count)
{
    if (count > 24) {
        qsort(items, (size_t)count, sizeof *items, compare);
        return;
    }
    /* Solvers sort a handful at every step, where qsort's overhead would show. */
    for (int64_t k = 1; k < count; k++) {
        pc_ranked item = items[k];
        int64_t place = k;
        for (; place > 0 && before(item, items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static int rising(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

void pc_sort_indices(int64_t *indices, int64_t count)
{
    qsort(indices, (size_t)count, sizeof *indices, rising);
}
