# A workflow is a graph of tasks. Each task runs on its own branch, and your checkout is left alone.
#
#   cdg dag validate untitled_dag    check this file
#   cdg run untitled_dag             run it
#   cdg dag merge untitled_dag       take the result into your branch

# maxConcurrency: 4          # tasks at once; 0 is no limit
# taskAutoAccepted: none     # wait for your verdict on each task
# baseRef: main              # start here, not at HEAD
# checks:                    # must pass on every result
#   - id: test
#     run: make test

tasks:
  - id: 1
    title: Describe the project
    prompt: |
      Read this repository and write OVERVIEW.md: what it does,
      and where its main parts are. Keep it to one page.
    # agent: claude          # or codex; unset, the default agent
    # timeout: 30m

  - id: 2
    title: Explain how to run the tests
    dependencies: [1] # starts with the work of task 1 merged in
    prompt: Add a section to OVERVIEW.md on how to build and test the project.

  - id: 3
    title: Check that the overview exists
    dependencies: [2]
    run: test -s OVERVIEW.md # a shell command in place of an agent
