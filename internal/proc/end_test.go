package proc

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestEndFindsWhatAProgramStarted(t *testing.T) {
	for _, how := range []string{
		"plain", "unmarked orphan", "unmarked orphan group", "unmarked session",
		"orphan session", "stubborn unmarked session",
	} {
		t.Run(how, func(t *testing.T) {
			p := mustStart(t, Command{Args: play("parent", how)})
			child := sleeper(t, p.Stdout)
			bystander := sleeper(t, mustStart(t, Command{Args: play("sleeper")}).Stdout)
			if strings.Contains(how, "orphan") {
				<-p.Exited()
			}
			if err := p.Survivors(); err != nil || Alive(child) {
				t.Errorf("the child survived: %v", err)
			}
			if !Alive(bystander) {
				t.Error("another command's process was ended")
			}
		})
	}
}

func TestEndFindsADaemonThatIsStillStarting(t *testing.T) {
	for range 20 {
		token := NewToken()
		p := mustStart(t, Command{Args: play("parent", "orphan session"), Token: token})
		<-p.Exited()
		p.End()
		if left, err := newFamily(token).living(); err != nil || len(left) > 0 {
			t.Fatalf("left %v: %v, then %v", left, err, EndMarked(token))
		}
	}
}

func TestEndAsksFirstAndLetsAProgramCleanUp(t *testing.T) {
	p := mustStart(t, sh(`trap 'sleep 0.05 && echo clean; exit 7' TERM; echo; while :; do sleep 1 & wait; done`))
	if _, err := p.Stdout.Read(make([]byte, 1)); err != nil || p.ExitCode() != -1 {
		t.Fatal(err, p.ExitCode())
	}
	p.End()
	if out, _ := io.ReadAll(p.Stdout); string(out) != "clean\n" || p.ExitCode() != 7 {
		t.Errorf("wrote %q, exit %d", out, p.ExitCode())
	}
}

func TestEndKillsAProgramThatKeepsForking(t *testing.T) {
	c := sh(`trap '' TERM; echo; while :; do sleep 30 & sleep 0.02; done`)
	c.Token = NewToken()
	p := mustStart(t, c)
	_, _ = p.Stdout.Read(make([]byte, 1))
	p.End()
	if left, _ := newFamily(c.Token).living(); len(left) > 0 || p.ExitCode() != 137 {
		t.Errorf("left %v, exit %d", left, p.ExitCode())
	}
}

func TestOutputEndsThoughAnUnfindableProcessHoldsThePipe(t *testing.T) {
	p := mustStart(t, Command{Args: play("parent", "unmarked orphan session")})
	escaped := sleeper(t, p.Stdout)
	<-p.Exited()
	go p.End()
	if _, err := io.ReadAll(p.Stdout); err != nil || !Alive(escaped) {
		t.Errorf("read: %v; holder alive: %v", err, Alive(escaped))
	}
}

func TestEndKeepsTheOrderOfOutputThatIsBeingRead(t *testing.T) {
	var want strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&want, i)
	}
	for range 30 {
		p := mustStart(t, Command{Args: []string{"printf", "%s", want.String()}})
		<-p.Exited()
		go p.End()
		var got []byte
		for b := make([]byte, 7); ; {
			n, err := p.Stdout.Read(b)
			if got = append(got, b[:n]...); err != nil {
				break
			}
		}
		if string(got) != want.String() {
			t.Fatalf("got %d bytes that differ from the %d written", len(got), want.Len())
		}
	}
}

func TestNoDescriptorIsLeft(t *testing.T) {
	garbage := filepath.Join(t.TempDir(), "garbage")
	if err := os.WriteFile(garbage, []byte{0}, 0o700); err != nil {
		t.Fatal(err)
	}
	round := func() int {
		mustStart(t, sh("echo never read; sleep 30")).End()
		if _, err := Start(Command{Args: []string{garbage}}); err == nil {
			t.Fatal("a file that is no program started")
		}
		open := 0
		for fd := range 256 {
			if syscall.Fstat(fd, new(syscall.Stat_t)) == nil {
				open++
			}
		}
		return open
	}
	if before, after := round(), round(); after > before {
		t.Errorf("%d descriptors, then %d", before, after)
	}
}

func TestEndMarkedFindsSurvivorsByTokenAlone(t *testing.T) {
	const token = "with-dashes and spaces"
	id := token + NewToken()
	throughShell := append([]string{"sh", "-c", `"$@"; :`, "sh"}, play("nested")...)
	nested := sleeper(t, mustStart(t, Command{Args: throughShell, Token: id}).Stdout)
	second := NewToken()
	unmarked := sleeper(t, mustStart(t, Command{Args: play("parent", "unmarked session"), Token: second}).Stdout)
	bystander := sleeper(t, mustStart(t, Command{Args: play("sleeper"), Token: id + "x"}).Stdout)

	if err := EndMarked(id, "", second); err != nil {
		t.Fatal(err)
	}
	if Alive(nested) || Alive(unmarked) || !Alive(bystander) {
		t.Errorf("alive: nested %v, unmarked %v, bystander %v", Alive(nested), Alive(unmarked), Alive(bystander))
	}
}

func TestARecycledPidIsNotSignalled(t *testing.T) {
	now := sleeper(t, mustStart(t, Command{Args: play("sleeper")}).Stdout)
	before := now
	before.Start--
	if Alive(before) {
		t.Error("the pid's earlier owner counts as alive")
	}
	if err := (entry{pid: before.Pid, start: before.Start}).signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	f := newFamily(NewToken())
	f.members[before.Pid], f.groups[before.Pid] = before.Start, true
	if err := f.end(); err != nil || !Alive(now) {
		t.Errorf("the pid's new owner was ended: %v", err)
	}
}

// BenchmarkEnd times End alone, after a program that left nothing, beside other processes.
func BenchmarkEnd(b *testing.B) {
	for _, others := range []int{0, 500} {
		b.Run(fmt.Sprint(others, " others"), func(b *testing.B) {
			crowd := mustStart(b, sh(fmt.Sprintf(`i=0; while [ $i -lt %d ]; do sleep 60 & i=$((i+1)); done; echo`, others)))
			<-crowd.Exited()
			for b.Loop() {
				b.StopTimer()
				p := mustStart(b, Command{Args: []string{"true"}})
				<-p.Exited()
				b.StartTimer()
				p.End()
			}
		})
	}
}
