package engine

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"cdg/internal/proc"
	"cdg/internal/project"
)

// The first arguments by which the binary becomes an engine's parent, or the engine. See Main.
const (
	parentArg = "engine-parent"
	engineArg = "engine"
)

// The descriptors that the parent and the engine inherit.
const (
	lockFD = iota + 3
	listenerFD
	environmentsFD
)

// maxRestarts bounds how often the parent restarts engines that each die within restartWindow.
const (
	maxRestarts   = 10
	restartWindow = time.Minute
)

// exitGaveUp is the exit code of an engine that another one would not replace with any more luck.
const exitGaveUp = 3

// Main runs the engine or its parent and exits, if that is what the arguments ask for. Otherwise it returns.
func Main(args []string) {
	if len(args) != 3 || args[1] != parentArg && args[1] != engineArg {
		return
	}
	lock, listener := inherit(lockFD), inherit(listenerFD)
	if info, err := listener.Stat(); err != nil || info.Mode()&os.ModeSocket == 0 {
		log.Fatal("cdg starts its engine by itself")
	}
	if args[1] == parentArg {
		supervise(args[2], lock, listener)
		os.Exit(0)
	}
	if err := serve(project.At(args[2]), lock, listener, inherit(environmentsFD)); err != nil {
		log.Print(err)
		os.Exit(exitGaveUp)
	}
	os.Exit(0)
}

func inherit(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}

// start starts an engine, unless another holds the lock. The caller makes the socket, so it can connect at once, and the
// parent keeps both the socket and the lock, so that there is no gap between one engine and the next.
func start(p *project.Project, env []string) (bool, error) {
	if err := p.EnsureLocal(); err != nil {
		return false, err
	}
	lock, err := TryLock(p)
	if lock == nil {
		return false, err
	}
	defer lock.Close()
	path, err := p.Socket()
	if err != nil {
		return false, err
	}
	_ = os.Remove(path)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return false, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return false, err
	}
	defer socket.Close()
	messages, err := os.OpenFile(p.EngineLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return false, err
	}
	defer messages.Close()
	self, err := os.Executable()
	if err != nil {
		return false, err
	}
	parent, err := proc.Spawn(proc.Command{Args: []string{self, parentArg, p.Root}, Dir: "/", Env: env}, nil, nil, messages, lock, socket)
	if err != nil {
		return false, err
	}
	go func() { _, _ = parent.Wait() }()
	return true, nil
}

// TryLock takes the engine's lock, which keeps any engine from starting until the file is closed. It returns nil if an engine has it.
func TryLock(p *project.Project) (*os.File, error) {
	lock, err := os.OpenFile(p.EngineLock(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = lock.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, err
	}
	return lock, nil
}

// supervise runs an engine, and another if it dies. The engine tells it each run's environment, which must never reach
// the disk, and it hands them to the next.
func supervise(root string, lock, listener *os.File) {
	environments := map[int64][]string{}
	for restarts := 0; restarts <= maxRestarts; restarts++ {
		began := time.Now()
		exit, err := runEngine(root, lock, listener, environments)
		if err != nil {
			log.Printf("cannot start the engine: %v", err)
			return
		}
		if exit == 0 || exit == exitGaveUp {
			return
		}
		log.Printf("the engine died (exit %d)", exit)
		if time.Since(began) > restartWindow {
			restarts = 0
		}
	}
	log.Printf("the engine died %d times in a row; not starting another", maxRestarts+1)
}

// environment is a message from the engine to its parent. With no Env, the run is over.
type environment struct {
	Run int64    `json:"run"`
	Env []string `json:"env,omitempty"`
}

func runEngine(root string, lock, listener *os.File, environments map[int64][]string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	handRead, handWrite, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	newsRead, newsWrite, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer newsRead.Close()
	engine, err := proc.Spawn(proc.Command{Args: []string{self, engineArg, root}, Dir: "/"}, handRead, nil, os.Stderr, lock, listener, newsWrite)
	_, _ = handRead.Close(), newsWrite.Close()
	_ = json.NewEncoder(handWrite).Encode(environments)
	_ = handWrite.Close()
	if err != nil {
		return 0, err
	}
	for news := json.NewDecoder(bufio.NewReader(newsRead)); ; {
		var e environment
		if news.Decode(&e) != nil {
			return engine.Wait()
		}
		if environments[e.Run] = e.Env; e.Env == nil {
			delete(environments, e.Run)
		}
	}
}

// presence is the content of the lock file.
type presence struct {
	proc.Identity
	// Token marks the Git processes of that engine, which the next one must outwait.
	Token string `json:"token"`
}

func readPresence(file io.ReaderAt) (p presence) {
	_ = json.NewDecoder(io.NewSectionReader(file, 0, 4096)).Decode(&p)
	return p
}

func (p presence) write(lock *os.File) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	// One size for all, so that the file is never empty or half old.
	_, err = lock.WriteAt(fmt.Appendf(nil, "%-255s\n", text), 0)
	return err
}

// Pid returns the process id of the project's engine, or 0. It starts nothing.
func Pid(p *project.Project) int {
	lock, err := os.Open(p.EngineLock())
	if err != nil {
		return 0
	}
	defer lock.Close()
	if engine := readPresence(lock); engine.Pid != 0 && proc.Alive(engine.Identity) {
		return engine.Pid
	}
	return 0
}

// watchLock reports changes to the lock file: an engine has started, or the project's folder is gone.
// It watches that file alone, since on macOS a watch on its folder would open the database and so drop SQLite's locks.
// Where the system has no watch to spare, it reports once a second.
func watchLock(ctx context.Context, p *project.Project) <-chan struct{} {
	changed := make(chan struct{}, 1)
	var events <-chan fsnotify.Event
	var ticks <-chan time.Time
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		context.AfterFunc(ctx, func() { _ = watcher.Close() })
		events, err = watcher.Events, watcher.Add(p.EngineLock())
	}
	if err != nil {
		ticks = time.Tick(time.Second)
	}
	go func() {
		for ctx.Err() == nil {
			select {
			case <-events:
			case <-ticks:
			case <-ctx.Done():
			}
			signal(changed)
		}
	}()
	return changed
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Watch reports changes to the project's runs until ctx ends, whichever engine makes them. It starts none.
func Watch(ctx context.Context, p *project.Project) <-chan struct{} {
	changed := make(chan struct{}, 1)
	go func() {
		defer close(changed)
		if p.EnsureLocal() == nil {
			if lock, err := os.OpenFile(p.EngineLock(), os.O_RDONLY|os.O_CREATE, 0o600); err == nil {
				_ = lock.Close()
			}
		}
		for arrived := watchLock(ctx, p); ctx.Err() == nil; <-arrived {
			if c, err := Dial(ctx, p); err == nil {
				c.Changes(ctx, func() bool { signal(changed); return true })
			}
			signal(changed)
		}
	}()
	return changed
}
