package e2e

import (
	"os/exec"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

// The project and its workspaces are on a small disk of their own, which fills while an agent works.
func TestRecoveryFromAFullDisk(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "none", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("this system lets no user mount a tmpfs: %v %s", err, out)
	}
	p := cdgtest.New(t)
	p.Workflow("work", `tasks:
  - {id: 1, title: Before, prompt: "$ echo a > a.txt"}
  - {id: 2, title: Meanwhile, dependencies: [1], prompt: "$ echo $CDG_ATTEMPT >> b.txt; block work"}
`)
	t.Log(p.Exits(0, "unshare", "-Urm", "sh", "-exc", fullDisk).Stdout)
}

const fullDisk = `
mkdir $WORK/disk
mount -t tmpfs -o size=8m none $WORK/disk
cp -a $WORK/repo $WORK/disk/repo
cd $WORK/disk/repo
export CODEDAG_GLOBAL_HOME=$WORK/disk/home
fill() { cat /dev/zero >> $WORK/disk/filler || true; }

cdg dag submit work
until [ -e $WORK/agent/blocked-work ]; do sleep 0.05; done
fill
touch $WORK/agent/released-work
if cdg dag wait work > $WORK/said 2>&1; then exit 1; fi
cat $WORK/said
grep -qi 'disk is full\|no space left' $WORK/said

# With no engine and no room, reading works or says why not, and a command that changes something does too.
while cdg status --json | grep -q enginePid; do sleep 0.05; done
fill
cdg status > $WORK/said 2>&1 || grep 'disk is full' $WORK/said
cat $WORK/said
if cdg dag recover work > $WORK/said 2>&1; then exit 1; fi
grep -i 'disk is full\|no space left' $WORK/said
test "$(git show cdg/work/t1-before:a.txt)" = a

rm $WORK/disk/filler
cdg dag recover work
cdg dag wait work
test "$(git show cdg/work/integration:b.txt | head -1)" = 1
git fsck
`
