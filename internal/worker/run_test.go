package worker_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

const diamond = `checks: [{id: whole, run: test -s base}]
tasks:
- {id: 1, title: Base, prompt: $ echo base >base; chmod +x base; rm README.md}
- {id: 2, title: Left, dependencies: [1], prompt: "$ cat base >left; git add left; git -c user.name=A -c user.email=a@example.com commit -qm Own; echo more >>left"}
- {id: 3, title: Right, dependencies: [1], run: "mkdir d; ln -s ../base d/right; echo ${WORKER:+remote} >>$WORK/where"}
- {id: 4, title: Here, dependencies: [1], runOn: local, prompt: $ echo "here$WORKER" >here}
- {id: 5, title: Join, dependencies: [2, 3, 4], prompt: $ cat left d/right here >joined}
`

func TestWorkersGiveTheTreeOfALocalRun(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.worker("b")
	m.Workflow("here", diamond)
	m.Cdg("run", "here")
	m.submit(diamond)
	m.Cdg("dag", "wait", "w")
	m.equal("the tree", m.Git("rev-parse", "cdg/w/integration^{tree}"), m.Git("rev-parse", "cdg/here/integration^{tree}"))
	m.equal("the joined file", m.result("joined"), "base\nmore\nbase\nhere")
	m.equal("where the command ran", m.read("where"), "\nremote\n")
	m.equal("the commits", m.Git("log", "-2", "--format=%an %s", m.task("2", "branch")), "Test Left\nA Own")
	m.equal("the check", m.task("5", "checks.0.passed"), "true")
	m.cleaned()
}

func TestLogsComeBackWholeAndSecretsStayHere(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.Setenv("API_KEY=secret-of-the-environment")
	m.Write(".env", "secret-of-a-file\n")
	m.Write(".git/info/exclude", "/.codedag/\n.env\n")
	m.Settings(`{"workspace": {"copy": [".env"], "setup": "echo $WORKER >$WORK/set-up"}, "reporter": {"agent": "scripted"}}`)
	m.Write("../reporter.sh", "echo reported on $WORKER\n")
	const lines = 60_000
	// The prompt and the log are each more than Temporal takes in one payload.
	m.submit(fmt.Sprintf("tasks:\n- id: 1\n  title: One\n  prompt: |\n    $ echo \"[$API_KEY]\" $(ls .env) >seen; seq -f 'chatter-%%040g' %d; block said\n%s",
		lines, strings.Repeat("    "+strings.Repeat("wordy-prompt ", 100)+"\n", 1700)))
	logged := func() string { return m.read("repo/.codedag/local/logs/w.log") }
	m.Await("the log of the working agent", func() bool { return strings.Contains(logged(), fmt.Sprintf("chatter-%040d", lines)) })
	m.contains("the status", m.Cdg("dag", "status", "w"), "executor on a")
	m.contains("the diff's remark", m.Exits(0, "cdg", "task", "diff", "1", "-w", "w").Stderr, "is with a worker")
	m.contains("the refusal", m.Exits(1, "cdg", "task", "view", "1", "-w", "w").Stderr, "its agent runs on a worker")
	m.Release("said")
	m.Cdg("dag", "wait", "w")
	m.equal("the lines logged", fmt.Sprint(strings.Count(logged(), "] chatter-")), fmt.Sprint(lines))
	m.equal("the words prompted", fmt.Sprint(strings.Count(m.read("agent/w/1/executor-1"), "wordy-prompt")), "170000")
	m.equal("what the agent saw", m.result("seen"), "[]")
	m.equal("where setup ran", m.read("set-up"), "a\n")
	m.equal("the report", m.task("1", "report"), "reported on a")

	inGit := m.Git("-C", m.remote, "cat-file", "--batch", "--batch-all-objects")
	inTemporal := m.Exits(0, "sh", "-c", `cat "$0"*`, m.server.Database()).Stdout
	if !strings.Contains(inGit, "wordy-prompt") || !strings.Contains(inTemporal, m.remote) {
		t.Fatal("the search can't see what is stored")
	}
	if strings.Contains(inGit, "secret-of") {
		t.Error("a secret is in the Git remote")
	}
	for _, text := range []string{"secret-of", "wordy-prompt", "chatter-"} {
		if strings.Contains(inTemporal, text) {
			t.Errorf("Temporal has stored %s", text)
		}
	}
}

func TestTheGuardTheHookAndTheChecksHoldARemoteTask(t *testing.T) {
	m := newTeam(t)
	m.worker("a", "--slots", "2")
	m.Write(".git/info/exclude", "/.codedag/\n")
	m.submit(`tasks:
- {id: 1, title: Protected, prompt: $ mkdir -p .github/workflows; echo on >.github/workflows/ci.yml}
- {id: 2, title: Failing, repairRounds: 0, checks: [{id: never, run: test ! -e bad}], prompt: $ touch bad}
- id: 3
  title: Repaired
  checks: [{id: second, run: 'test "$(cat try)" = "2 $WORKER"'}]
  prompt: $ echo $CDG_ATTEMPT $WORKER >try
`)
	m.Reach("w", "1", "agent-config-write")
	m.equal("the protected file", m.task("1", "protected.0"), ".github/workflows/ci.yml")
	m.Reach("w", "2", "check-failed")
	m.Reach("w", "3", "auto-accepted")
	m.contains("the repair's prompt", m.read("agent/w/3/executor-2"), `Check "second"`)

	// The hook is in this checkout alone.
	hook := "#!/bin/sh\necho \"hooked$WORKER\" >>$WORK/hooked\n"
	if err := os.WriteFile(m.Path(".git/hooks/pre-commit"), []byte(hook), 0o755); err != nil {
		t.Fatal(err)
	}
	m.Cdg("task", "recover", "1", "-w", "w", "--allow-protected")
	m.Reach("w", "1", "auto-accepted")
	m.equal("the hook's runs", m.read("hooked"), "hooked\n")

	m.Cdg("task", "revise", "2", "-w", "w")
	m.Reach("w", "2", "done")
	dir := m.task("2", "workspace")
	m.Exits(0, "mv", filepath.Join(dir, "bad"), filepath.Join(dir, "good"))
	m.Cdg("task", "accept", "2", "-w", "w")
	m.Cdg("dag", "wait", "w")
	m.equal("the files", m.Git("ls-tree", "-r", "--name-only", "cdg/w/integration"), ".github/workflows/ci.yml\nREADME.md\ngood\ntry")
}

func TestAConflictAboveARemoteTaskIsResolvedHere(t *testing.T) {
	m := newTeam(t)
	m.worker("a", "--slots", "2")
	m.Write("../conflict.sh", "echo \"both$WORKER\" >same\n")
	m.submit(`tasks:
- {id: 1, title: One, prompt: $ echo 1 >same}
- {id: 2, title: Two, prompt: $ echo 2 >same}
- {id: 3, title: Join, dependencies: [1, 2], prompt: $ echo $(cat same) $WORKER >joined}
`)
	m.Cdg("dag", "wait", "w")
	m.equal("the result", m.result("joined"), "both a")
}

func TestRunOnIsRefusedWhereItCannotWork(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	const usable = `{"remote": {"temporal": "127.0.0.1:1", "git": "/nowhere"}}`
	for _, c := range [][3]string{
		{`{}`, "runOn: gpu", "runOn needs remote in the settings"},
		{usable, "runOn: gpu\nexecutionMode: shared-workspace", "shared-workspace mode has none"},
		{usable, "runOn: a b", "runOn cannot be"},
		{`{"remote": {"temporal": "host", "git": "/nowhere"}}`, "", "is not HOST:PORT"},
		{`{"remote": {"temporal": "127.0.0.1:1", "git": "origin"}}`, "", "means nothing on a worker"},
		{`{"remote": {"temporal": "127.0.0.1:1", "git": "https://token@example.com/r"}}`, "", "holds a login"},
		{`{"remote": {"temporal": "127.0.0.1:1", "git": "https://me:pass/word@example.com/r"}}`, "", "is no valid URL"},
		{`{"remote": {"temporal": "127.0.0.1:1"}}`, "", "git"},
	} {
		p.Settings(c[0])
		p.Workflow("w", c[1]+"\ntasks: [{id: 1, title: One, prompt: Go}]\n")
		if r := p.Run("cdg", "dag", "validate", "w"); r.Exit == 0 || !strings.Contains(r.Stdout+r.Stderr, c[2]) {
			t.Errorf("%q: %+v", c, r)
		}
	}
}

func TestDoctorLooksAtWhatWorkersNeed(t *testing.T) {
	m := newTeam(t)
	findings := func() (levels []string) {
		var checkup struct {
			Findings []struct{ Check, Level string }
		}
		m.JSON(&checkup, "doctor")
		for _, f := range checkup.Findings {
			if f.Check == "remote" {
				levels = append(levels, f.Level)
			}
		}
		return levels
	}
	m.equal("the findings", fmt.Sprint(findings()), "[ok ok ok]")
	closed := httptest.NewServer(nil)
	closed.Close()
	m.Settings(fmt.Sprintf(`{"remote": {"temporal": %q, "git": %q}}`, closed.Listener.Addr(), m.remote+".missing"))
	m.Exits(0, "rm", m.Work+"/bin/cdg-worker")
	m.equal("the findings", fmt.Sprint(findings()), "[warning warning warning]")
}

func TestCdgDoesNotLinkTemporal(t *testing.T) {
	t.Parallel()
	for program, want := range map[string]bool{"cdg": false, "cdg-worker": true} {
		out := must[[]byte](t)(exec.Command("go", "list", "-deps", "cdg/cmd/"+program).Output())
		if links := strings.Contains(string(out), "go.temporal.io") || strings.Contains(string(out), "grpc"); links != want {
			t.Errorf("%s links Temporal: %v", program, links)
		}
	}
}
