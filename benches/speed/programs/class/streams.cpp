#include <iostream>
#include <vector>
#include <deque>
#include <algorithm>
using namespace std;

int main() {
    int side, count;
    cin >> side >> count;
    vector<vector<char>> board(side + 2, vector<char>(side + 2));
    for (int row, column; count-- && cin >> row >> column;) board[row][column] = 'a';
    deque<pair<int, char>> turns;
    cin >> count;
    for (pair<int, char> turn; count-- && cin >> turn.first >> turn.second;) turns.push_back(turn);
    deque<pair<int, int>> body{{1, 1}};
    board[1][1] = 's';
    for (int second = 1, down = 0, right = 1;; second++) {
        int row = body.back().first + down, column = body.back().second + right;
        if (min(row, column) < 1 || max(row, column) > side || board[row][column] == 's') {
            cout << second << endl;
            return 0;
        }
        if (board[row][column] != 'a') {
            board[body.front().first][body.front().second] = 0;
            body.pop_front();
        }
        board[row][column] = 's';
        body.emplace_back(row, column);
        if (!turns.empty() && turns.front().first == second) {
            swap(down, right);
            (turns.front().second == 'D' ? right : down) *= -1;
            turns.pop_front();
        }
    }
}
