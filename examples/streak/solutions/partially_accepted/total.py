# Right only if no value is negative.
input()
print(sum(map(int, input().split())))
