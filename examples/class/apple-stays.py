size = int(input())
apples = {tuple(map(int, input().split())) for _ in range(int(input()))}
turns = dict(input().split() for _ in range(int(input())))

snake, down, right, second = [(1, 1)], 0, 1, 0
while True:
    second += 1
    head = (snake[-1][0] + down, snake[-1][1] + right)
    if min(head) < 1 or max(head) > size or head in snake:
        break
    snake.append(head)
    if head not in apples:
        snake.pop(0)
    turn = turns.get(str(second))
    if turn:
        down, right = (right, -down) if turn == "D" else (-right, down)
print(second)
