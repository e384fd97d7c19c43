/* Prints the sum of two numbers, or with -DERROR=1 a wrong one. */
#include <stdio.h>

#ifndef ERROR
#define ERROR 0
#endif

int main(void) {
    long a, b;
    return scanf("%ld %ld", &a, &b) != 2 || printf("%ld\n", a + b + ERROR) < 0;
}
