// Tries every streak, which is too slow for a long input.
#include <stdio.h>

long long a[200000];

int main(void) {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%lld", &a[i]);
    long long best = a[0];
    for (int start = 0; start < n; start++) {
        long long sum = 0;
        for (int end = start; end < n; end++) {
            sum += a[end];
            if (sum > best) best = sum;
        }
    }
    printf("%lld\n", best);
}
