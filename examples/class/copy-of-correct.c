#include <stdio.h>

static char apple[102][102], body[102][102], turn_at[10001];
static int rows[10300], columns[10300];

int main(void) {
    int size, count, row, column, second;
    char side;
    if (scanf("%d %d", &size, &count) != 2) return 1;
    while (count-- && scanf("%d %d", &row, &column) == 2) apple[row][column] = 1;
    if (scanf("%d", &count) != 1) return 1;
    while (count-- && scanf("%d %c", &second, &side) == 2) turn_at[second] = side;

    int down = 0, right = 1, tail = 0;
    row = column = rows[0] = columns[0] = body[1][1] = 1;
    for (second = 1;; second++) {
        row += down;
        column += right;
        if (row < 1 || row > size || column < 1 || column > size || body[row][column]) break;
        body[row][column] = 1;
        rows[second] = row;
        columns[second] = column;
        if (apple[row][column]) {
            apple[row][column] = 0;
        } else {
            body[rows[tail]][columns[tail]] = 0;
            tail++;
        }
        if (second <= 10000 && turn_at[second]) {
            int sign = turn_at[second] == 'D' ? 1 : -1, was_down = down;
            down = sign * right;
            right = -sign * was_down;
        }
    }
    printf("%d\n", second);
    return 0;
}
