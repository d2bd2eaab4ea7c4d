package engine

import (
	"log"
	"net"
	"os"
	"syscall"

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
