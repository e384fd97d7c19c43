n = int(input())
board = [[0] * (n + 1) for _ in range(n + 1)]
for _ in range(int(input())):
    a, b = map(int, input().split())
    board[a][b] = 1
turns = []
for _ in range(int(input())):
    t, c = input().split()
    turns.append((int(t), c))

dx, dy = [0, 1, 0, -1], [1, 0, -1, 0]
x, y, d, time = 1, 1, 0, 0
snake = [(1, 1)]
while True:
    time += 1
    x, y = x + dx[d], y + dy[d]
    if x < 1 or y < 1 or x > n or y > n or (x, y) in snake:
        print(time)
        exit()
    snake.append((x, y))
    if board[x][y]:
        board[x][y] = 0
    else:
        snake.pop(0)
    if turns and turns[0][0] == time:
        d = (d + (1 if turns.pop(0)[1] == "D" else -1)) % 4
