known = set(open("words.txt").read().split())
unknown = [word for word in input().split() if word.lower() not in known]
with open("unknown.txt", "w") as out:
    out.writelines(word + "\n" for word in unknown)
print(len(unknown), "unknown")
