package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"cdg/internal/proc"
)

// batch is a git process that answers one request after another, which costs far less than a process for each.
type batch struct {
	runner
	cmd Cmd

	mu      sync.Mutex
	process *exec.Cmd
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	stderr  bytes.Buffer
}

// talk gives one caller the process. Git exits on any error, so after one the process is dropped and the next call starts another.
func (b *batch) talk(exchange func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil {
		if err := b.start(); err != nil {
			return failure(b.cmd.Args[0], err, "")
		}
	}
	err := exchange()
	if err == nil {
		return nil
	}
	if exit := b.stop(); exit != nil {
		return exit
	}
	return err
}

// ask sends a request and returns the first line of the answer.
func (b *batch) ask(request string) (string, error) {
	if _, err := io.WriteString(b.stdin, request); err != nil {
		return "", fmt.Errorf("git %s: %w", b.cmd.Args[0], err)
	}
	line, err := b.stdout.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("git %s: %w", b.cmd.Args[0], err)
	}
	return strings.TrimSuffix(line, "\n"), nil
}

// store has a hash-object process write an object. It takes the content from a file.
func (b *batch) store(content []byte) (id string, err error) {
	file, err := os.CreateTemp(proc.TempDir(), "cdg-object-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	err = b.talk(func() (err error) {
		id, err = b.ask(file.Name() + "\n")
		return err
	})
	return id, err
}

func (b *batch) start() error {
	process, err := b.command(context.Background(), b.cmd)
	if err != nil {
		return err
	}
	b.stderr.Reset()
	process.Stderr = &b.stderr
	if b.stdin, err = process.StdinPipe(); err != nil {
		return err
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process, b.stdout = process, bufio.NewReader(stdout)
	return nil
}

func (b *batch) stop() error {
	_ = b.stdin.Close()
	_, _ = io.Copy(io.Discard, b.stdout)
	err := b.process.Wait()
	b.process = nil
	return failure(b.cmd.Args[0], err, b.stderr.String())
}

func (b *batch) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process != nil {
		_ = b.stop()
	}
}
