/* With an input file, a testlib interactor that counts down from the number in it and expects each
 * number back. Without one, the program that answers. */
#include <stdio.h>

int main(int count, char **arguments) {
    int number, reply;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (count < 2) {
        while (scanf("%d", &number) == 1 && printf("%d\n", number) && number) {}
        return 0;
    }
    if (fscanf(fopen(arguments[1], "r"), "%d", &number) != 1) return 3;
    while (number--)
        if (printf("%d\n", number) < 0 || scanf("%d", &reply) != 1 || reply != number) return 1;
    return 0;
}
