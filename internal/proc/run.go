package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"reflect"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Run runs c until it exits, then ends whatever it left running. An exit code
// other than 0 is no error. If ctx ends first, or a stream fails, the program is
// ended and the cause is returned.
//
// A nil stream means none. One writer given for both outputs gets them in the
// order in which they were written. Run doesn't wait for a read of stdin that blocks.
func Run(ctx context.Context, c Command, stdin io.Reader, stdout, stderr io.Writer) (exit int, err error) {
	if ctx.Err() != nil {
		return -1, context.Cause(ctx)
	}
	stdout, stderr = orDiscard(stdout), orDiscard(stderr)
	p, err := start(c, reflect.ValueOf(stdout).Comparable() && stdout == stderr)
	if err != nil {
		return -1, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	go func() {
		if err := feed(p.Stdin, stdin); err != nil {
			fail(err)
		}
	}()
	var copies errgroup.Group
	forward := func(w io.Writer, r io.Reader) {
		copies.Go(func() error {
			_, err := io.Copy(w, r)
			if err != nil {
				fail(err)
			}
			return err
		})
	}
	forward(stdout, p.Stdout)
	forward(stderr, p.Stderr)

	select {
	case <-p.Exited():
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	p.End()
	err = cmp.Or(err, copies.Wait(), p.Survivors())
	return p.ExitCode(), err
}

// feed copies r to a program's input. It closes the input only if that is complete.
func feed(input io.WriteCloser, r io.Reader) error {
	if r != nil {
		_, err := io.Copy(input, r)
		if err != nil && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, os.ErrClosed) {
			return err
		}
	}
	_ = input.Close()
	return nil
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}
