package web

import (
	"fmt"
	"runtime"

	"cdg/internal/proc"
)

// Open shows the page in the user's browser, and returns when the program that does so has ended, which may be the browser.
// Other users can read a command line, so the link that it gets works only once.
func (s *Server) Open() error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	process, err := proc.Spawn(proc.Command{Args: []string{opener, s.link(s.guard.ticket)}, Env: s.client.Env}, nil, nil, nil)
	if err != nil {
		return err
	}
	exit, err := process.Wait()
	if err == nil && exit != 0 {
		err = fmt.Errorf("%s ended with exit %d", opener, exit)
	}
	return err
}
