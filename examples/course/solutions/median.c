#include "median.h"

int median(int a, int b, int c) {
    if ((a > b) != (a > c)) return a;
    return (b > a) != (b > c) ? b : c;
}
