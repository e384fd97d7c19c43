# A streak is the difference of two prefix sums.
input()
values = list(map(int, input().split()))
best, total, lowest = values[0], 0, 0
for value in values:
    total += value
    best = max(best, total - lowest)
    lowest = min(lowest, total)
print(best)
