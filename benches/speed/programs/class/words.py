"""A typical student's solution."""
import sys
from collections import deque


def main() -> None:
    words = iter(sys.stdin.read().split())
    side = int(next(words))
    apples = {(int(next(words)), int(next(words))) for _ in range(int(next(words)))}
    turns = {int(next(words)): next(words) for _ in range(int(next(words)))}
    body, covered = deque([(1, 1)]), {(1, 1)}
    second, down, right = 0, 0, 1
    while True:
        second += 1
        head = (body[-1][0] + down, body[-1][1] + right)
        if not (1 <= head[0] <= side and 1 <= head[1] <= side) or head in covered:
            print(second)
            return
        if head in apples:
            apples.remove(head)
        else:
            covered.remove(body.popleft())
        body.append(head)
        covered.add(head)
        if second in turns:
            down, right = (right, -down) if turns[second] == "D" else (-right, down)


main()
