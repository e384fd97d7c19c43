with open("Words.txt") as words, open("unknown.txt", "w") as out:
    known, count = words.read().split(), 0
    for word in input().split():
        if word.lower() not in known:
            print(word, file=out)
            count += 1
print(count, "unknown")
