from game import play

size = int(input())
apples = {tuple(map(int, input().split())) for _ in range(int(input()))}
turns = [input().split() for _ in range(int(input()))]
print(play(size, apples, {int(second): side for second, side in turns}))
