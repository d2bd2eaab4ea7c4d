package engine

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"cdg/internal/project"
	"cdg/internal/version"
)

// ErrNotRunning says that the project has no engine now.
var ErrNotRunning = errors.New("no engine is running")

// Conn is a connection to a project's engine, which stays for as long as it is open. It serves one call at a time.
type Conn struct {
	socket net.Conn
	reader *bufio.Reader
}

// Connect reaches the project's engine, and starts one with that environment if there is none.
func Connect(ctx context.Context, p *project.Project, env []string) (*Conn, error) {
	starts := 0
	for deadline := time.Now().Add(time.Minute); ; {
		c, err := Dial(ctx, p)
		// The failure of an engine that was there before may have been mended since, so only that of a new one counts.
		if _, failed := errors.AsType[failedError](err); failed && starts > 0 {
			awaitExit(p)
			return nil, err
		} else if !failed && !errors.Is(err, ErrNotRunning) {
			return c, err
		}
		if starts == 5 || time.Now().After(deadline) {
			return nil, fmt.Errorf("cannot start the engine; see %s", p.EngineLog())
		}
		started, err := start(p, env)
		if err != nil {
			return nil, fmt.Errorf("cannot start the engine: %w", err)
		}
		if started {
			starts++
			continue
		}
		// Another engine has the lock, and is just starting or leaving.
		select {
		case <-time.After(3 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// awaitExit lets an engine that has failed finish, so that it isn't in the way of the command that its message advises.
func awaitExit(p *project.Project) {
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if lock, err := TryLock(p); lock != nil || err != nil {
			_ = lock.Close()
			return
		}
	}
}

// Dial reaches the project's engine, or returns ErrNotRunning.
func Dial(ctx context.Context, p *project.Project) (*Conn, error) {
	path, err := p.Socket()
	if err != nil {
		return nil, err
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, errors.Join(ctx.Err(), ErrNotRunning)
	}
	// An engine that has answered the greeting won't leave before the command that follows has been answered too.
	c := &Conn{socket, bufio.NewReader(socket)}
	var r reply
	if err = c.call(ctx, "/hello?version="+url.QueryEscape(version.String()), nil, &r); err != nil || r.Error == errLeaving.Error() {
		err = errors.Join(ctx.Err(), ErrNotRunning)
	} else {
		err = r.err()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close lets the engine go, if it has nothing to do.
func (c *Conn) Close() { _ = c.socket.Close() }

// Do gives a command, and returns once it has taken effect or been refused.
func (c *Conn) Do(ctx context.Context, command Command) (Receipt, error) {
	body, err := json.Marshal(command)
	if err != nil {
		return Receipt{}, err
	}
	var r reply
	if err := c.call(ctx, "/command", body, &r); err != nil {
		if ctx.Err() != nil {
			return Receipt{}, ctx.Err()
		}
		return Receipt{}, fmt.Errorf("the engine stopped before it answered (%w)\n  To see whether the command took effect:  cdg status", err)
	}
	return r.Receipt, r.err()
}

// Changes calls changed at once, and then after changes to any run, until it returns false, ctx ends or the engine leaves.
// It uses up the connection.
func (c *Conn) Changes(ctx context.Context, changed func() bool) {
	defer c.Close()
	defer context.AfterFunc(ctx, c.Close)()
	stream, err := c.post("/changes", nil)
	for buffer := make([]byte, 256); err == nil; {
		if _, err = stream.Read(buffer); err == nil && !changed() {
			return
		}
	}
}

func (c *Conn) call(ctx context.Context, path string, body []byte, into any) error {
	defer context.AfterFunc(ctx, c.Close)()
	answer, err := c.post(path, body)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(answer)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (c *Conn) post(path string, body []byte) (io.Reader, error) {
	request, err := http.NewRequest(http.MethodPost, "http://cdg"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if err := request.Write(c.socket); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, request) //nolint:bodyclose // it ends with the connection
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
