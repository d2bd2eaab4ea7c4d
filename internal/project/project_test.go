package project

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// inHome moves to a scratch home folder and runs a script there.
func inHome(t *testing.T, script string) (home, out string) {
	t.Helper()
	home = Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv(GlobalHomeEnv, "")
	t.Chdir(home)
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	raw, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, raw)
	}
	return home, string(raw)
}

const repositories = `
git init -q main
git -C main -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first
git -C main worktree add -q -b shop '../店 shop'
git -C main worktree add -q ../.codedag/workspaces/1
git clone -q main replica
git init -q '店 shop/.codedag'
git init -q '店 shop/vendor/lib'
git init -q .
mkdir -p '店 shop/.codedag/dags' .codedag/workspaces/1/.codedag replica/src elsewhere
ln -s '店 shop/vendor' link
ln -s ../elsewhere '店 shop/out'
`

func TestFindFromEveryFolderOfAProject(t *testing.T) {
	home, _ := inHome(t, repositories)
	primary := filepath.Join(home, "店 shop")
	for _, workspace := range []string{".codedag/workspaces/1", "replica"} {
		gitDir, _, err := GitDir(workspace)
		must(t, err, Mark(gitDir, "店 shop"))
	}
	for _, cwd := range []string{
		primary, "店 shop/.codedag/dags", "店 shop/vendor/lib", "店 shop/out", "link/lib",
		".codedag/workspaces/1", ".codedag/workspaces/1/.codedag", "replica/src",
	} {
		if p, err := Find(cwd); err != nil || p.Root != primary {
			t.Errorf("Find(%q) = %v, %v", cwd, p, err)
		}
	}

	// The home folder is a repository and has a .codedag, which is the global one.
	must(t, Unmark("replica/.git"))
	for _, global := range []string{"", t.TempDir()} {
		t.Setenv(GlobalHomeEnv, global)
		for _, cwd := range []string{home, "main", "replica/src", ".codedag/workspaces"} {
			if p, err := Find(cwd); !errors.As(err, new(*NotFoundError)) || !strings.Contains(err.Error(), "cdg init") {
				t.Errorf("Find(%q) = %v, %v", cwd, p, err)
			}
		}
	}

	must(t, os.Rename(primary, "moved"))
	if p, err := Find(".codedag/workspaces/1"); err == nil || !strings.Contains(err.Error(), primary) {
		t.Errorf("with the primary gone, Find = %v, %v", p, err)
	}
}

func TestGitDirAgreesWithGit(t *testing.T) {
	_, want := inHome(t, repositories+`
git init -q --separate-git-dir apart.git apart
printf 'gitdir: ../apart.git\r\n' >apart/.git
for d in main '店 shop' apart; do git -C "$d" rev-parse --path-format=absolute --git-dir --git-common-dir; done`)
	got := ""
	for _, worktree := range []string{"main", "店 shop", "apart"} {
		gitDir, commonDir, err := GitDir(worktree)
		must(t, err)
		got += gitDir + "\n" + commonDir + "\n"
	}
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLogsStayInsideAndApart(t *testing.T) {
	p := &Project{Root: "/r"}
	for got, want := range map[string]string{
		p.LogFile("Team/v1.2.YAML"):     "Team/v1.2.log",
		p.LogFile("../../up.json"):      "up.log",
		p.LogFile("exec/PJR-7K2M.yaml"): "exec/PJR-7K2M.yaml.log",
		p.ItemLogFile("PJR-7K2M"):       "exec/PJR-7K2M.log",
	} {
		if got != "/r/.codedag/local/logs/"+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPoolIsAbsoluteAndAProjectsOwn(t *testing.T) {
	home, _ := inHome(t, "")
	for global, want := range map[string]string{"": ".codedag", "rel": "rel", "~/tilde": "tilde"} {
		t.Setenv(GlobalHomeEnv, global)
		if got := At("a/shop").Pool(); !strings.HasPrefix(got, home+"/"+want+"/workspaces/shop-") || got == At("b/shop").Pool() {
			t.Errorf("with %q, Pool = %s", global, got)
		}
	}
}

func TestSocketOfALongRootIsUsableFromAnyEnvironment(t *testing.T) {
	p := At(filepath.Join(t.TempDir(), strings.Repeat("long", 50)))
	socket, err := p.Socket()
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	must(t, err)
	must(t, listener.Close())
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	if again, _ := p.Socket(); again != socket {
		t.Errorf("%s became %s", socket, again)
	}
}

func TestASocketFolderThatOthersControlIsRefused(t *testing.T) {
	inHome(t, "mkdir -m 700 good; mkdir -m 770 open; ln -s good link")
	uid := os.Getuid()
	must(t, ensurePrivate("good", uid), ensurePrivate("new", uid))
	for want, err := range map[string]error{
		"mode 0770": ensurePrivate("open", uid), "symlink": ensurePrivate("link", uid), "another user": ensurePrivate("good", uid+1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestEnsureLocalIsPrivateAndMakesNoProject(t *testing.T) {
	inHome(t, "mkdir -p none new/.codedag; mkdir -p -m 755 old/.codedag/local")
	if err := At("none").EnsureLocal(); !errors.As(err, new(*NotFoundError)) || isDir("none/.codedag") {
		t.Errorf("without a project: %v", err)
	}
	for _, p := range []*Project{At("new"), At("old")} {
		must(t, p.EnsureLocal())
		if info, err := os.Stat(p.Local()); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v", p.Local(), info, err)
		}
	}
}

func TestLockHasOneHolderAndOutlivesAWaitThatGaveUp(t *testing.T) {
	inHome(t, "mkdir -p p/.codedag")
	p := At("p")
	unlock, err := p.Lock(t.Context())
	must(t, err)
	brief, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := p.Lock(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second Lock = %v", err)
	}
	unlock()

	var holders atomic.Int32
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			unlock, err := p.Lock(t.Context())
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			if holders.Add(1) != 1 {
				t.Error("two hold the lock")
			}
			time.Sleep(time.Millisecond)
			holders.Add(-1)
		})
	}
	all.Wait()
}
