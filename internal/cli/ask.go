package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"cdg/internal/api"
)

var errDeclined = errors.New("nothing was changed")

// canAsk reports whether a person is there to see a question and to answer it.
func (a *app) canAsk() bool { return isTerminal(a.In) && isTerminal(a.Err) }

// confirm states a fact and asks whether to go on. It returns nil only for a yes. With no terminal, its error names -y.
func (a *app) confirm(ctx context.Context, fact, question string) error {
	if !a.canAsk() {
		return &api.Question{Text: fact + " " + question, Flag: "yes"}
	}
	answer, err := a.readLine(ctx, fact+" "+question+" [y/N]")
	if errors.Is(err, io.EOF) || err == nil && !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return errDeclined
	}
	return err
}

// choose asks until the answer is one of the choices, or the start of only one. It needs canAsk.
func (a *app) choose(ctx context.Context, question string, choices ...string) (string, error) {
	for {
		answer, err := a.readLine(ctx, fmt.Sprintf("%s [%s]", question, strings.Join(choices, "/")))
		if err != nil {
			return "", err
		}
		fits := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, strings.ToLower(answer)) })
		if answer != "" && len(fits) == 1 {
			return fits[0], nil
		}
	}
}

// readLine prints a prompt, and returns the line that is typed, or io.EOF. When ctx ends, no read is left behind
// to take the next question's answer.
func (a *app) readLine(ctx context.Context, prompt string) (string, error) {
	a.err.printf("%s ", bold.of(prompt))
	ended, end, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer ended.Close()
	defer end.Close()
	defer context.AfterFunc(ctx, func() { _ = end.Close() })()
	var line []byte
	for buffer := make([]byte, 4096); !slices.Contains(line, '\n'); {
		err, n := awaitInput(nil, a.In, ended), 0
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			n, err = a.In.Read(buffer)
		}
		if err != nil {
			a.err.printf("\n")
			return "", err
		}
		line = append(line, buffer[:n]...)
	}
	return strings.TrimSpace(string(line)), nil
}

// dropTypedAhead forgets what was typed before now, so that a stray key can't answer a question that nobody has seen.
func (a *app) dropTypedAhead() {
	// Only in raw mode can an unfinished line be read.
	fd := int(a.In.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return
	}
	defer func() { _ = term.Restore(fd, state) }()
	for buffer := make([]byte, 4096); err == nil && awaitInput(&unix.Timeval{}, a.In) == nil; {
		_, err = a.In.Read(buffer)
	}
}

// awaitInput returns nil once one of the files can be read. It uses select, since poll doesn't take a terminal on macOS.
func awaitInput(limit *unix.Timeval, files ...*os.File) error {
	for {
		var set unix.FdSet
		highest := 0
		for _, file := range files {
			set.Set(int(file.Fd()))
			highest = max(highest, int(file.Fd()))
		}
		if n, err := unix.Select(highest+1, &set, nil, nil, limit); err == nil && n == 0 {
			return os.ErrDeadlineExceeded
		} else if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
