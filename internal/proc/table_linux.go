package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
const (
	statState      = 3
	statParent     = 4
	statGroup      = 5
	statSession    = 6
	statThreads    = 20
	statStart      = 22
	statMemory     = 23
	statCodeEnd    = 27
	statExitSignal = 38
	statEnvStart   = 50
	statEnvEnd     = 51
)

type stat []string

func readStat(pid int) (stat, bool) {
	text := readProc(strconv.Itoa(pid) + "/stat")
	// The second field is the program's name, in brackets, and may hold any character.
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	return fields, len(fields) > statEnvEnd-statState
}

func (s stat) text(field int) string { return s[field-statState] }
func (s stat) number(field int) int  { return atoi(s.text(field)) }

func inspect(pid int) (entry, bool) {
	s, ok := readStat(pid)
	// A thread has a number of the same series, and no exit signal.
	if !ok || s.number(statExitSignal) == -1 {
		return entry{}, false
	}
	state := s.text(statState)
	return entry{
		pid:     pid,
		parent:  s.number(statParent),
		group:   s.number(statGroup),
		session: s.number(statSession),
		start:   uint64(s.number(statStart)),
		// A process whose first thread has exited shows as a zombie while the others run.
		dead: (state == "Z" || state == "X") && s.number(statThreads) <= 1,
	}, true
}

// environment returns the variables that a process was started with, if we may see them.
func environment(pid int) []byte {
	// In the middle of an exec, which is where a fresh daemon tends to be, they read as empty.
	for range 200 {
		env, err := readWhole("/proc/" + strconv.Itoa(pid) + "/environ")
		if err != nil || len(env) > 0 {
			return env
		}
		s, ok := readStat(pid)
		if !ok || s.number(statMemory) == 0 {
			break
		}
		if s.number(statCodeEnd) != 0 && s.text(statEnvStart) == s.text(statEnvEnd) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return nil
}

func bootID() string { return strings.TrimSpace(string(readProc("sys/kernel/random/boot_id"))) }

// awaitExit waits, where the kernel allows, without the thread that wait(2) would hold.
func awaitExit(pid int) {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return
	}
	handle := os.NewFile(uintptr(fd), "pidfd")
	defer handle.Close()
	if raw, err := handle.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) bool {
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return ready > 0 || err != nil
		})
	}
}

// readProc returns nothing for a file that can't be read, as when its process is gone.
func readProc(name string) []byte {
	text, _ := readWhole("/proc/" + name)
	return text
}

// readWhole is os.ReadFile without the stat and the poller, which double the cost of a small file.
func readWhole(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var text []byte
	var chunk [16 << 10]byte
	for {
		n, err := unix.Read(fd, chunk[:])
		if n <= 0 {
			return text, err
		}
		text = append(text, chunk[:n]...)
	}
}

// atoi returns 0 for what is no number.
func atoi(s string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(s))
	return n
}
