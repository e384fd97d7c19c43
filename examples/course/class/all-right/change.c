#include <stdio.h>

int main(void) {
    int price, paid;
    printf("What does it cost? ");
    scanf("%d", &price);
    for (;;) {
        printf("Please pay %d: ", price);
        scanf("%d", &paid);
        if (paid >= price) break;
        puts("Not enough");
    }
    printf("Change: %d\n", paid - price);
}
