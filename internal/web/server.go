// Package web serves the page of cdg web. It passes requests to api, and holds no rule of its own.
//
// The files in assets are built from the TypeScript in web/, with  npm run build.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"strconv"
	"time"

	"cdg/internal/api"
)

//go:embed assets
var assets embed.FS

// Server serves one project on loopback.
type Server struct {
	client   *api.Client
	listener net.Listener
	guard    *guard
}

// Listen takes a port. For 0 that is the project's usual one, so that links outlive the server, or else any free one.
func Listen(client *api.Client, port int) (*Server, error) {
	if port < 0 || port > 65535 {
		return nil, fmt.Errorf("cannot listen on port %d: a port is from 1 to 65535", port)
	}
	listen := func(port int) (net.Listener, error) { return net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port)) }
	var listener net.Listener
	err := errors.ErrUnsupported
	if port == 0 {
		listener, err = listen(20000 + int(crc32.ChecksumIEEE([]byte(client.Project.Root))%10000))
	}
	if err != nil {
		listener, err = listen(port)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on port %d: %w\n  To take a free one:  cdg web", port, errors.Unwrap(err))
	}
	return &Server{client, listener, newGuard(listener.Addr().(*net.TCPAddr).Port)}, nil
}

// Link opens the page for whoever has it, until the server stops.
func (s *Server) Link() string { return s.link(s.guard.token) }

func (s *Server) link(token string) string {
	return "http://" + s.listener.Addr().String() + "/?token=" + token
}

// Serve returns when ctx has ended, and the commands that were under way are complete.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.guard.protect(s.routes()),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	// A browser opens spare connections, for which Shutdown would wait five seconds.
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		context.AfterFunc(ctx, func() { _ = c.SetReadDeadline(time.Now()) })
		return ctx
	}
	stopped := make(chan error, 1)
	defer context.AfterFunc(ctx, func() { stopped <- server.Shutdown(context.Background()) })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("cannot serve the page: %w", err)
	}
	return <-stopped
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/index.html") })
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	mux.HandleFunc("GET /api/events", s.events)
	mux.HandleFunc("GET /api/log", s.log)
	for name, handler := range s.calls() {
		mux.Handle("POST /api/"+name, handler)
	}
	return mux
}
