package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"time"

	"cdg/internal/agent"
	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/run"
)

// notice is what the notify command reads.
type notice struct {
	// Event is "ended" or "needs-person".
	Event    string `json:"event"`
	Project  string `json:"project"`
	Workflow string `json:"workflow,omitempty"`
	Item     string `json:"item,omitempty"`
	run.Status
	Time  time.Time     `json:"time"`
	Tasks []waitingTask `json:"tasks,omitempty"`
}

type waitingTask struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
	run.Status
	*run.Hold
	Request *agent.Request `json:"request,omitempty"`
}

func (e *engine) notify(n run.Notice) {
	r := n.Run
	if len(r.Notify) == 0 {
		return
	}
	event := notice{Event: "needs-person", Project: e.project.Root, Workflow: r.Name(), Status: r.Summary.Status, Time: time.Now()}
	if r.Item != nil {
		event.Item = r.Item.ID
	}
	if r.Summary.Finished {
		event.Event = "ended"
	}
	for _, t := range r.Tasks {
		if t == n.Task || n.Task == nil && t.WaitsForPerson() {
			why := t.Hold
			if t.State == run.Done && t.Mark != "" {
				why = &run.Hold{Reason: run.Reason(t.Mark)}
			}
			event.Tasks = append(event.Tasks, waitingTask{t.ID, t.Spec.Title, t.Status(), why, t.Asking})
		}
	}
	text, _ := json.Marshal(event)
	command := proc.Command{Args: r.Notify, Dir: e.project.Root, Env: e.runs[r.ID].environment()}
	e.aside(func() {
		ctx, cancel := context.WithTimeoutCause(context.Background(), 30*time.Second, errors.New("it took more than 30 s"))
		defer cancel()
		output := plain.NewExcerpt(500, 500)
		if exit, err := proc.Run(ctx, command, bytes.NewReader(append(text, '\n')), output, output); exit != 0 || err != nil {
			log.Printf("the notify command failed (exit %d, %v): %s", exit, err, output)
		}
	})
}
