// Package devserver runs Temporal's development server on loopback, for the tests and the benchmark.
package devserver

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Server is a server whose state is in a folder, so that it can be stopped and started again.
type Server struct {
	// Address is its HOST:PORT.
	Address string
	dir     string
	cmd     *exec.Cmd
}

// New starts a server on a free port.
func New(dir string) (*Server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Address: free.Addr().String(), dir: dir}
	if err := free.Close(); err != nil {
		return nil, err
	}
	return s, s.Start()
}

// Database is the file that holds all that the server stores, but for the journal beside it.
func (s *Server) Database() string { return filepath.Join(s.dir, "temporal.db") }

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command("temporal", args...)
	cmd.Env = []string{"HOME=" + s.dir}
	return cmd
}

// Start returns once the server serves its default namespace.
func (s *Server) Start() error {
	host, port, _ := net.SplitHostPort(s.Address)
	log, err := os.Create(filepath.Join(s.dir, "temporal.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s.cmd = s.command("server", "start-dev", "--headless", "--ip", host, "--port", port, "--db-filename", s.Database())
	s.cmd.Stdout, s.cmd.Stderr = log, log
	if err := s.cmd.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if s.command("workflow", "count", "--address", s.Address, "--command-timeout", "5s").Run() == nil {
			return nil
		}
	}
	s.Kill()
	said, err := os.ReadFile(log.Name())
	return errors.Join(fmt.Errorf("cannot start Temporal: %s", said), err)
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}
