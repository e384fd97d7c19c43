/* Sums the numbers in one file into another, prints how many there are, and logs to stderr. */
#include <stdio.h>

int main(int argc, char **argv) {
    FILE *from, *to;
    long number, sum = 0, count = 0;
    if (argc != 3 || !(from = fopen(argv[1], "r")) || !(to = fopen(argv[2], "w"))) return 2;
    for (; fscanf(from, "%ld", &number) == 1; count++) sum += number;
    fprintf(to, "%ld\n", sum);
    fprintf(stderr, "the last was %ld\n", number);
    printf("%ld numbers\n", count);
    return fclose(to) != 0;
}
