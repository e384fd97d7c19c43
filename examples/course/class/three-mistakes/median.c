#include "median.h"

int median(int a, int b, int c) {
    if (a < b < c) return b;
    return c;
}
