def play(size, apples, turns):
    """The second in which the snake hits a wall or itself."""
    snake, down, right, second = [(1, 1)], 0, 1, 0
    while True:
        second += 1
        head = (snake[-1][0] + down, snake[-1][1] + right)
        if min(head) < 1 or max(head) > size or head in snake:
            return second
        snake.append(head)
        if head in apples:
            apples.remove(head)
        else:
            snake.pop(0)
        if second in turns:
            down, right = (right, -down) if turns[second] == "D" else (-right, down)
