package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"cdg/internal/api"
	"cdg/internal/register"
)

// maxRequest is the most bytes of a request's body.
const maxRequest = 1 << 20

// outcome is all that the page needs of a command on a run. The new state comes with the events.
type outcome struct {
	Remarks []string `json:"remarks,omitempty"`
}

// refusal is an error. With a Question, the page asks it and repeats the call.
type refusal struct {
	Error    string        `json:"error"`
	Question *api.Question `json:"question,omitempty"`
}

type itemRequest struct {
	ID     string          `json:"id"`
	Action register.Action `json:"action"`
	Text   string          `json:"text"`
}

type message struct {
	Workflow string `json:"workflow"`
	Task     int    `json:"task"`
	Text     string `json:"text"`
}

func (s *Server) calls() map[string]http.Handler {
	c := s.client
	return map[string]http.Handler{
		"diff":      view(s.diff),
		"snapshots": view(s.snapshots),
		"items":     view(s.items),
		"item":      view(func(_ context.Context, req itemRequest) (register.Item, error) { return c.Item("", req.ID) }),

		"submit":  command(c.Submit),
		"merge":   command(c.Merge),
		"restore": command(c.Restore),
		"exec":    command(c.Exec),
		"review":  command(s.review),
		"pause":   control(c.Pause),
		"unpause": control(c.Unpause),
		"kill":    control(c.Kill),
		"recover": control(c.Recover),
		"respond": control(c.Respond),
		"send": control(func(ctx context.Context, m message) (api.Effect, error) {
			return c.Send(ctx, m.Workflow, m.Task, m.Text)
		}),
		"move": command(func(ctx context.Context, req itemRequest) (api.ItemChange, error) {
			return c.MoveItem(ctx, req.ID, req.Action, req.Text, api.ItemOptions{})
		}),
	}
}

func (s *Server) review(ctx context.Context, req api.ReviewRequest) (o outcome, err error) {
	effects, err := s.client.Review(ctx, req)
	for _, effect := range effects {
		o.Remarks = append(o.Remarks, effect.Remarks...)
	}
	return o, err
}

func (s *Server) snapshots(ctx context.Context, _ struct{}) (list struct {
	Snapshots []api.Snapshot `json:"snapshots,omitempty"`
	outcome
}, err error) {
	list.Snapshots, list.Remarks, err = s.client.Snapshots(ctx, "")
	return list, err
}

func (s *Server) items(context.Context, struct{}) (api.ItemList, error) { return s.client.Items("") }

func control[Request any](do func(context.Context, Request) (api.Effect, error)) http.Handler {
	return command(func(ctx context.Context, req Request) (outcome, error) {
		effect, err := do(ctx, req)
		return outcome{effect.Remarks}, err
	})
}

// command is a view that goes on to its end though the tab is closed.
func command[Request, Answer any](do func(context.Context, Request) (Answer, error)) http.Handler {
	return view(func(ctx context.Context, req Request) (Answer, error) { return do(context.WithoutCancel(ctx), req) })
}

func view[Request, Answer any](do func(context.Context, Request) (Answer, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req Request
		body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest))
		body.DisallowUnknownFields()
		if err := body.Decode(&req); err != nil {
			refuse(w, http.StatusBadRequest, fmt.Errorf("cannot read the request: %w", err))
		} else if answer, err := do(r.Context(), req); err != nil {
			refuse(w, http.StatusConflict, err)
		} else {
			reply(w, http.StatusOK, answer)
		}
	})
}

func refuse(w http.ResponseWriter, status int, err error) {
	question, _ := errors.AsType[*api.Question](err)
	reply(w, status, refusal{err.Error(), question})
}

func reply(w http.ResponseWriter, status int, answer any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // it fails only if the page has gone
}
