package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"cdg/internal/plain"
	"cdg/internal/proc"
)

// environment is that of everything that runs in the workspace.
func (j *job) environment(stage string) []string {
	env := append(slices.Clip(j.env), ProjectEnv+"="+j.project.Root, "PWD="+j.ws.Dir,
		"CDG_WORKFLOW="+j.Setting.Plan.Name, fmt.Sprint("CDG_TASK_ID=", j.Task), "CDG_STAGE="+stage)
	if item := j.Setting.Item; item != nil {
		env = append(env, "CDG_ITEM="+item.ID)
	}
	return env
}

// exit is how a command ended.
type exit struct {
	code     int
	timeout  time.Duration // set if it ran out of time
	summary  string
	duration time.Duration
}

func (e exit) passed() bool { return e.code == 0 && e.timeout == 0 }

func (e exit) outcome() string {
	if e.timeout > 0 {
		return "timed out after " + e.timeout.String()
	}
	return fmt.Sprint("exit ", e.code)
}

func (e exit) String() string { return strings.TrimSpace(e.outcome() + "\n" + e.summary) }

var errTimeout = errors.New("timeout")

func (j *job) shell(command, stage string, timeout time.Duration, env ...string) (exit, error) {
	return j.command([]string{"sh", "-c", command}, stage, timeout, env...)
}

// command runs a program in the workspace. Its whole output goes to the log, and its start and end make the summary.
func (j *job) command(args []string, stage string, timeout time.Duration, env ...string) (exit, error) {
	ctx, cancel := context.WithCancelCause(j.stop)
	defer cancel(nil)
	if timeout > 0 {
		defer time.AfterFunc(timeout, func() { cancel(errTimeout) }).Stop()
	}
	summary := plain.NewExcerpt(1500, 2500)
	logged := &relay{host: j.host, end: cancel}
	lines := plain.NewLineWriter(logged.log)
	output, began := io.MultiWriter(summary, lines), time.Now()
	j.ws.Touched()
	code, err := proc.Run(ctx, proc.Command{Args: args, Dir: j.ws.Dir, Env: append(j.environment(stage), env...), Token: j.Job.Token}, nil, output, output)
	_ = lines.Close()
	result := exit{code: code, summary: strings.TrimSpace(summary.String()), duration: time.Since(began)}
	if errors.Is(err, errTimeout) {
		result.timeout, err = timeout, nil
	}
	if err != nil && j.stop.Err() != nil {
		err = j.stop.Err()
	}
	return result, cmp.Or(err, logged.err)
}

// relay logs a program's output, and ends the program if it can't. That is a failure even if the program has just succeeded.
type relay struct {
	host Host
	end  context.CancelCauseFunc
	err  error
}

func (r *relay) log(text string) {
	if err := r.host.Log(text); err != nil {
		r.err = err
		r.end(err)
	}
}
