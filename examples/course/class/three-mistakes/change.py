price = int(input("price> "))
paid = int(input("paid> "))
while paid < price:
    print("Not enough")
    paid = int(input("paid> "))
print("Change:", price - paid)
