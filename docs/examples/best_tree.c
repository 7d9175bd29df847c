/* Eisner's algorithm, as a program that `refparse audit` can ask. ROOT may have several children.

       cc -O2 -o best_tree best_tree.c
       refparse audit best-tree --program ./best_tree --multi-root
*/
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NODES = 1001 };
static double score[MAX_NODES][MAX_NODES]; /* [head][dependent] */
static int heads[MAX_NODES];               /* [dependent] */

/* The best complete spans and the best spans under one arc, each [head][other end], and where each splits. */
static double span[MAX_NODES][MAX_NODES], arc[MAX_NODES][MAX_NODES];
static int span_split[MAX_NODES][MAX_NODES], arc_split[MAX_NODES][MAX_NODES];

static void fill_arc(int head, int dependent) {
    int left = head < dependent ? head : dependent;
    int right = head < dependent ? dependent : head;
    for (int r = left; r < right; r++) {
        double total = span[left][r] + span[right][r + 1] + score[head][dependent];
        if (r == left || total > arc[head][dependent]) {
            arc[head][dependent] = total;
            arc_split[head][dependent] = r;
        }
    }
}

static void fill_span(int head, int end) {
    int towards_head = head < end ? -1 : 1;
    for (int dependent = end; dependent != head; dependent += towards_head) {
        double total = arc[head][dependent] + span[dependent][end];
        if (dependent == end || total > span[head][end]) {
            span[head][end] = total;
            span_split[head][end] = dependent;
        }
    }
}

static void backtrack(int head, int end) {
    if (head == end) return;
    int dependent = span_split[head][end];
    int r = arc_split[head][dependent];
    heads[dependent] = head;
    backtrack(dependent, end);
    backtrack(head < dependent ? head : dependent, r);
    backtrack(head < dependent ? dependent : head, r + 1);
}

/* Fills heads[1..n] from `score`. Returns 0 if there is no tree. */
static int decode(int n) {
    for (int width = 1; width <= n; width++) {
        for (int i = 0; i + width <= n; i++) {
            int j = i + width;
            fill_arc(i, j);
            fill_arc(j, i);
            fill_span(i, j);
            fill_span(j, i);
        }
    }
    if (span[0][n] == -INFINITY) return 0;
    backtrack(0, n);
    return 1;
}

/* A request has no spaces and no nested objects, so a search for the key finds its value. */
static char *value_of(char *line, const char *key) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    char *found = strstr(line, quoted);
    if (!found) {
        fprintf(stderr, "a line has no \"%s\"\n", key);
        exit(2);
    }
    return found + strlen(quoted);
}

/* Reads the next number, past any brackets, commas and quotes. strtod reads -inf too. */
static double next_number(char **text) { return strtod(*text + strspn(*text, "[],\""), text); }

/* Fills `score` from a request, and returns its number of words. */
static int read_scores(char *line) {
    int n = atoi(value_of(line, "words"));
    char *text = value_of(line, "scores");
    for (int head = 0; head <= n; head++)
        for (int dependent = 0; dependent <= n; dependent++) score[head][dependent] = next_number(&text);
    return n;
}

#ifndef WITHOUT_MAIN /* replay_cases.c includes this file, and has its own */
int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        long id = atol(value_of(line, "id"));
        int n = read_scores(line);
        if (decode(n)) {
            printf("{\"id\":%ld,\"answer\":[", id);
            for (int word = 1; word <= n; word++) printf("%d%s", heads[word], word < n ? "," : "]}\n");
        } else {
            printf("{\"id\":%ld,\"error\":\"no tree\"}\n", id);
        }
        fflush(stdout);
    }
}
#endif
