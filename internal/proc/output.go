package proc

import (
	"bytes"
	"errors"
	"os"
	"syscall"
	"time"
)

// pipeLimit is the most that Linux lets an unprivileged process store in a pipe, by default.
const pipeLimit = 1 << 20

// output reads a child's pipe, and can come to an end while someone still holds the other side.
type output struct {
	pipe     *os.File
	finished chan struct{}
	rest     bytes.Buffer // what the pipe held when it was closed
}

func newOutput(pipe *os.File) *output {
	return &output{pipe: pipe, finished: make(chan struct{})}
}

func (o *output) Read(b []byte) (int, error) {
	n, err := o.pipe.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, os.ErrClosed) {
		<-o.finished
		return o.rest.Read(b)
	}
	return n, err
}

// finish moves what is in the pipe to memory, and closes it.
func (o *output) finish() {
	defer close(o.finished)
	defer o.pipe.Close()

	// The deadline turns readers away, and the empty read waits for one that is
	// under way, which could otherwise take bytes from the middle of the rest.
	_ = o.pipe.SetReadDeadline(time.Unix(1, 0))
	_, _ = o.pipe.Read(nil)

	raw, err := o.pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		var chunk [4096]byte
		for o.rest.Len() < pipeLimit {
			n, _ := syscall.Read(int(fd), chunk[:])
			if n <= 0 {
				return
			}
			o.rest.Write(chunk[:n])
		}
	})
}
