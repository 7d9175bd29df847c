/* Tests the decoder of best_tree.c on exported cases. Once they are exported, this needs no Python.

       refparse audit best-tree --multi-root --export cases.jsonl
       cc -O2 -o replay_cases replay_cases.c
       ./replay_cases < cases.jsonl
*/
#define WITHOUT_MAIN
#include "best_tree.c"

static int is_below(int word, int ancestor, int n) {
    for (int steps = 0; steps < n && word != ancestor && word != 0; steps++) word = heads[word];
    return word == ancestor;
}

/* Whether every word leads up to ROOT, and every word that an arc passes over is below that arc's head. */
static int is_projective_tree(int n) {
    for (int word = 1; word <= n; word++)
        if (heads[word] < 0 || heads[word] > n) return 0;
    for (int word = 1; word <= n; word++) {
        if (!is_below(word, 0, n)) return 0;
        int towards_head = heads[word] < word ? -1 : 1;
        for (int between = word; between != heads[word]; between += towards_head)
            if (!is_below(between, heads[word], n)) return 0;
    }
    return 1;
}

/* The score of the decoder's tree: -inf if it finds none, and NaN if its answer is no projective tree. */
static double decoded_score(int n) {
    if (!decode(n)) return -INFINITY;
    if (!is_projective_tree(n)) return NAN;
    double total = 0;
    for (int word = 1; word <= n; word++) total += score[heads[word]][word];
    return total;
}

static double number_of(char *line, const char *key) {
    char *text = value_of(line, key);
    return next_number(&text);
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    int cases = 0;
    int failed = 0;
    while (getline(&line, &size, stdin) > 0) {
        double found = decoded_score(read_scores(line));
        double expected = number_of(line, "expected");
        int is_right = found == expected || fabs(found - expected) <= number_of(line, "tolerance");
        cases++;
        if (!is_right) {
            failed++;
            printf("case %.0f: the tree scores %.17g, not %.17g\n", number_of(line, "id"), found, expected);
        }
    }
    printf("%d cases, %d failed\n", cases, failed);
    return failed > 0 || cases == 0;
}
