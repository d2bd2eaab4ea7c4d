negate() { echo $((-$1)); }
