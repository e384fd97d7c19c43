#include <stdio.h>

#include "median.h"

int main(void) {
    int a, b, c;
    while (scanf("%d %d %d", &a, &b, &c) == 3)
        printf("%d\n", median(a, b, c));
}
