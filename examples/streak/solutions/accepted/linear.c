// The best streak that ends here either starts here, or extends the one that ended just before.
#include <stdio.h>

int main(void) {
    int n;
    long long best = -1000000000, ending = 0, value;
    scanf("%d", &n);
    while (n-- > 0 && scanf("%lld", &value) == 1) {
        ending = (ending > 0 ? ending : 0) + value;
        if (ending > best) best = ending;
    }
    printf("%lld\n", best);
}
