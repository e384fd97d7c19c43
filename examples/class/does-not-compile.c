#include <stdio.h>

int main(void) {
    printf("%d\n", seconds);
    return 0;
}
