tasks:
  - id: 1
    title: One side
    prompt: $ echo a >a.txt; echo one >shared.txt
  - id: 2
    title: The other side, which the agent commits
    prompt: $ echo b >b.txt; echo two >shared.txt; git add -A; git commit -qm "Its own"
  - id: 3
    title: Fan in, and fail a check at first
    dependencies: [1, 2]
    prompt: $ cat a.txt b.txt shared.txt >c.txt; case $prompt in *"checks failed"*) rm -f broken ;; *) echo >broken ;; esac
  - id: 4
    title: Reworked
    autoAccepted: none
    prompt: $ case $prompt in *"Once more"*) echo d >d.txt ;; *) echo draft >draft.txt ;; esac
  - id: 5
    title: Cancelled
    autoAccepted: none
    prompt: $ echo e >e.txt
