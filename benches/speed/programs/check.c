/* Accepts an output that equals the answer. Built with -DTESTLIB or -DKATTIS. */
#include <stdio.h>
#include <string.h>

static int same(FILE *output, FILE *answer) {
    static char got[1 << 16], expected[sizeof got];
    size_t count;
    do {
        count = fread(got, 1, sizeof got, output);
        if (fread(expected, 1, sizeof got, answer) != count || memcmp(got, expected, count)) return 0;
    } while (count);
    return 1;
}

int main(int count, char **arguments) {
    if (count < 4) return 3;
#ifdef KATTIS
    return same(stdin, fopen(arguments[2], "r")) ? 42 : 43;
#else
    return !same(fopen(arguments[2], "r"), fopen(arguments[3], "r"));
#endif
}
