/* Reads a style and a count, and prints that many numbers about as fast as a pipe takes them:
 * a block of lines, over and over. Styles: i integers, w the same with a blank after each,
 * f decimals to six places, g the same to nine. */
#include <stdio.h>
#include <unistd.h>

enum { LINES = 10000 };
static char block[LINES * 24];

int main(void) {
    char style;
    long count, size = 0;
    unsigned long state = 1;
    if (scanf(" %c %ld", &style, &count) != 2) return 1;
    for (int line = 0; line < LINES; line++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        if (style == 'i' || style == 'w')
            size += sprintf(block + size, "%lu%s\n", 100000000 + (state >> 35), style == 'w' ? " " : "");
        else
            size += sprintf(block + size, "%.*f\n", style == 'f' ? 6 : 9, (state >> 20) / 1e10);
    }
    for (; count > 0; count -= LINES)
        if (write(1, block, size) != size) return 1;
    return 0;
}
