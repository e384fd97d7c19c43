#include <queue>
#include <iostream>
using namespace std;

int board[102][102], turns[10001];
const int dy[] = {0, 1, 0, -1}, dx[] = {1, 0, -1, 0};

int main() {
    ios::sync_with_stdio(false);
    int n, count, y, x;
    for (cin >> n >> count; count--; board[y][x] = 1) cin >> y >> x;
    char side;
    for (cin >> count; count--; turns[x] = side == 'D' ? 1 : 3) cin >> x >> side;
    queue<pair<int, int>> body;
    int time = 0, heading = 0;
    for (y = x = 1; y >= 1 && x >= 1 && y <= n && x <= n && board[y][x] != 2; time++) {
        if (time > 0 && board[y][x] == 0) {
            board[body.front().first][body.front().second] = 0;
            body.pop();
        }
        board[y][x] = 2;
        body.push({y, x});
        if (time <= 10000) heading = (heading + turns[time]) % 4;
        y += dy[heading];
        x += dx[heading];
    }
    cout << time << '\n';
}
