package web

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"cdg/internal/api"
)

// log follows the last lines of a log or, with no "last", sends all of it.
func (s *Server) log(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	req := api.LogRequest{Workflow: query.Get("workflow")}
	if task, err := strconv.Atoi(query.Get("task")); err == nil {
		req.Task = &task
	}
	req.Last, _ = strconv.Atoi(query.Get("last"))
	req.Follow = req.Last > 0
	out := openStream(w, r, "text/plain; charset=utf-8")
	defer out.close()
	if err := s.client.Logs(r.Context(), req, out); err != nil {
		fmt.Fprintf(out, "cdg: %v\n", err)
	}
}

// stream is a response that reaches the page write by write.
type stream struct {
	w     http.ResponseWriter
	close func() bool
}

func openStream(w http.ResponseWriter, r *http.Request, contentType string) stream {
	w.Header().Set("Content-Type", contentType)
	control := http.NewResponseController(w)
	_ = control.Flush()
	// A page that has stopped reading must not keep the server from stopping.
	return stream{w, context.AfterFunc(r.Context(), func() { _ = control.SetWriteDeadline(time.Now()) })}
}

func (s stream) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(s.w).Flush()
}
