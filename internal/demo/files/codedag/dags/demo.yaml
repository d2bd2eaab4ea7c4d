# Tasks 2 and 3 run side by side. Task 4 starts with the code of both.
tasks:
  - id: 1
    title: Add the fold helper
    prompt: Add fold to lib/, with tests. It joins a list of numbers with an operator.

  - id: 2
    title: Add sum
    dependencies: [1]
    prompt: Add sum to lib/, on fold, with tests.

  - id: 3
    title: Add product
    dependencies: [1]
    prompt: Add product to lib/, on fold, with tests.

  - id: 4
    title: Add the command
    dependencies: [2, 3]
    prompt: Add tally.sh, which prints the sum and the product of its arguments. Test it.
