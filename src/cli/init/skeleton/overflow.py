# Adds in 32 bits, so the cases must reject it.
input()
total = sum(map(int, input().split()))
print((total + 2**31) % 2**32 - 2**31)
