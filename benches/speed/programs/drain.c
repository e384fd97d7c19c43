/* Prints the sum of the numbers that it reads, or with -DECHO all that it reads. It is quick at
 * either, so that the cost of feeding it shows. */
#include <stdio.h>
#include <unistd.h>

int main(void) {
    static char block[1 << 16];
    unsigned long sum = 0, number = 0;
    for (ssize_t count; (count = read(0, block, sizeof block)) > 0;) {
#ifdef ECHO
        if (write(1, block, count) != count) return 1;
#else
        for (ssize_t at = 0; at < count; at++) {
            if (block[at] >= '0') number = number * 10 + block[at] - '0';
            else sum += number, number = 0;
        }
#endif
    }
    return sum > 0 && printf("%lu\n", sum) < 0;
}
