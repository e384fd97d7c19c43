#define _CRT_SECURE_NO_WARNINGS
#include <cstdio>
#include <list>
#include <map>
#include <set>
using namespace std;

int main() {
    int n, count;
    set<pair<int, int>> apples;
    map<int, char> turns;
    scanf("%d %d", &n, &count);
    for (int r, c; count-- && scanf("%d %d", &r, &c) == 2;) apples.emplace(r, c);
    scanf("%d", &count);
    for (int t; count-- && scanf("%d", &t) == 1;) scanf(" %c", &turns[t]);
    list<pair<int, int>> body{{1, 1}};
    for (int time = 1, dr = 0, dc = 1;; time++) {
        pair<int, int> head{body.back().first + dr, body.back().second + dc};
        bool dead = head.first < 1 || head.second < 1 || head.first > n || head.second > n;
        for (auto part : body) dead |= part == head;
        if (dead) return printf("%d\n", time) < 0;
        body.push_back(head);
        if (!apples.erase(head)) body.pop_front();
        if (turns.count(time)) {
            swap(dr, dc);
            (turns[time] == 'D' ? dc : dr) *= -1;
        }
    }
}
