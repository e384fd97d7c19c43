price = int(input("Price: "))
while (paid := int(input("Paid: "))) < price:
    print("Not enough")
print("Change:", paid - price)
