package proc

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary play the programs that a shell can't, on both systems.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "play" {
		os.Exit(m.Run())
	}
	switch args := os.Args[3:]; os.Args[2] {
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		fallthrough
	case "sleeper":
		_ = json.NewEncoder(os.Stdout).Encode(Self())
		time.Sleep(time.Minute)
	case "parent":
		playParent(args[0])
	case "nested":
		_, _ = Spawn(Command{Args: play("sleeper"), Token: NewToken()}, nil, os.Stdout, nil)
	case "awake":
		KeepAwake(nil)
		time.Sleep(time.Minute)
	}
}

// playParent starts a sleeper in the way that the words of how say.
func playParent(how string) {
	has := func(word string) bool { return strings.Contains(how, word) }
	args := play("sleeper")
	if has("stubborn") {
		args = play("stubborn")
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout = os.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: has("session"), Setpgid: has("group")}
	if has("unmarked") {
		cmd.Env = []string{}
	}
	if err := cmd.Start(); err != nil {
		fmt.Println(err)
	}
	if !has("orphan") {
		_ = cmd.Wait()
	}
}

func play(args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, "play"}, args...)
}

func sh(script string) Command { return Command{Args: []string{"sh", "-c", script}} }

func mustStart(t testing.TB, c Command) *Process {
	t.Helper()
	p, err := Start(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.End)
	return p
}

// sleeper reads the identity that a sleeper prints, and sees to it that it doesn't outlive the test.
func sleeper(t *testing.T, r io.Reader) Identity {
	t.Helper()
	line, _ := bufio.NewReader(r).ReadBytes('\n')
	var id Identity
	if err := json.Unmarshal(line, &id); err != nil || !Alive(id) {
		t.Fatalf("no living sleeper in %q: %v", line, err)
	}
	t.Cleanup(func() { _ = entry{pid: id.Pid, start: id.Start}.signal(syscall.SIGKILL) })
	return id
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
