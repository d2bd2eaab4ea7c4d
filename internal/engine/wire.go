package engine

import (
	"errors"

	"cdg/internal/run"
	"cdg/internal/workflow"
)

// Command asks the engine to change a run. At most one field besides Env is set; with none, it only makes sure of an engine.
type Command struct {
	// Env is the environment for the agents of the runs that the command submits or recovers.
	Env []string `json:"env"`

	Submit  []Submission `json:"submit,omitempty"`
	Pause   *run.Pause   `json:"pause,omitempty"`
	Unpause *run.Unpause `json:"unpause,omitempty"`
	Kill    *run.Kill    `json:"kill,omitempty"`
	Recover *run.Recover `json:"recover,omitempty"`
	Review  *run.Review  `json:"review,omitempty"`
	Clear   *run.Clear   `json:"clear,omitempty"`
	Respond *run.Respond `json:"respond,omitempty"`
	Send    *Message     `json:"send,omitempty"`
}

// Submission is a run to make.
type Submission struct {
	Setting run.Setting `json:"setting"`
	// Tasks and Integration are the plan's, which its own JSON leaves out.
	Tasks       []workflow.Task `json:"tasks"`
	Integration workflow.Task   `json:"integration"`
	Parallel    bool            `json:"parallel,omitempty"`
	Group       string          `json:"group,omitempty"`
}

// Message is a person's word to a running agent.
type Message struct {
	run.Ref
	Text string `json:"text"`
}

// Receipt is the answer to a command that took effect.
type Receipt struct {
	// Tasks are those that the command was applied to.
	Tasks   []run.Ref `json:"tasks,omitempty"`
	Remarks []string  `json:"remarks,omitempty"`
}

// reply is a Receipt or an error, which keeps its type where a front end acts on it.
type reply struct {
	Receipt
	Error     string                     `json:"error,omitempty"`
	Failed    bool                       `json:"failed,omitempty"`
	Question  *run.Question              `json:"question,omitempty"`
	Submitted *run.AlreadySubmittedError `json:"submitted,omitempty"`
}

// failedError is why an engine can't go on.
type failedError struct{ error }

func newReply(receipt Receipt, err error) reply {
	r := reply{Receipt: receipt}
	if err != nil {
		r.Error = err.Error()
		_, r.Failed = errors.AsType[failedError](err)
		r.Question, _ = errors.AsType[*run.Question](err)
		r.Submitted, _ = errors.AsType[*run.AlreadySubmittedError](err)
	}
	return r
}

func (r reply) err() error {
	switch {
	case r.Question != nil:
		return r.Question
	case r.Submitted != nil:
		return r.Submitted
	case r.Failed:
		return failedError{errors.New(r.Error)}
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}
