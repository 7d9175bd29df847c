/* Eisner's algorithm as a target:  cc -O2 -o best_tree best_tree.c
                                    refparse audit best-tree --program ./best_tree --multi-root */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX = 1001 };
static double score[MAX][MAX], span[MAX][MAX], arc[MAX][MAX]; /* each [head][other end] */
static int span_split[MAX][MAX], arc_split[MAX][MAX], heads[MAX];

static void fill_arc(int h, int d) {
    int lo = h < d ? h : d, hi = h < d ? d : h;
    for (int r = lo; r < hi; r++) {
        double total = span[lo][r] + span[hi][r + 1] + score[h][d];
        if (r == lo || total > arc[h][d]) arc[h][d] = total, arc_split[h][d] = r;
    }
}

static void fill_span(int h, int end) {
    for (int d = end; d != h; d += h < end ? -1 : 1) {
        double total = arc[h][d] + span[d][end];
        if (d == end || total > span[h][end]) span[h][end] = total, span_split[h][end] = d;
    }
}

static void backtrack(int h, int end) {
    if (h == end) return;
    int d = span_split[h][end], r = arc_split[h][d];
    heads[d] = h;
    backtrack(d, end), backtrack(h < d ? h : d, r), backtrack(h < d ? d : h, r + 1);
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        long id = atol(strstr(line, "\"id\":") + 5);
        int n = atoi(strstr(line, "\"words\":") + 8);
        char *next = strstr(line, "\"scores\":") + 9;
        for (int h = 0; h <= n; h++)
            for (int d = 0; d <= n; d++) /* strtod reads -inf too */
                score[h][d] = strtod(next + strspn(next, "[],\""), &next);
        for (int width = 1; width <= n; width++)
            for (int i = 0, j = width; j <= n; i++, j++)
                fill_arc(i, j), fill_arc(j, i), fill_span(i, j), fill_span(j, i);
        if (span[0][n] == -INFINITY) {
            printf("{\"id\":%ld,\"error\":\"no tree\"}\n", id);
        } else {
            backtrack(0, n);
            printf("{\"id\":%ld,\"answer\":[", id);
            for (int d = 1; d <= n; d++) printf("%d%s", heads[d], d < n ? "," : "]}\n");
        }
        fflush(stdout);
    }
}
