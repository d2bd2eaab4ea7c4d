package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"cdg/internal/proc"
	"cdg/internal/project"
)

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
