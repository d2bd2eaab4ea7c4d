expect -2 negate 2
