// Package planner has an agent read a repository and write a workflow.
package planner

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/document"
	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

//go:embed prompt.md
var firstPrompt string

// Turns is how often the agent may try.
const Turns = 4

// maxProblems bounds what one turn is handed.
const maxProblems = 50

// Job is one goal to plan for.
type Job struct {
	Goal     string
	Agent    catalog.Agent
	Settings *settings.Settings
	// Dir is a checkout that nobody needs afterwards.
	Dir string
	Env []string
	// Validate lists what is wrong with a workflow's text.
	Validate func(text string) ([]workflow.Problem, error)
	// OnText gets what the agent does, and what it is told.
	OnText func(text string)
}

// Draft is the last workflow that the agent wrote.
type Draft struct {
	Text  string
	Turns int
	Usage agent.Usage
}

// Run asks until the workflow is valid. If it never is, the error comes with the last draft.
func (j Job) Run(ctx context.Context) (Draft, error) {
	first, err := j.prompt()
	if err != nil {
		return Draft{}, err
	}
	var d Draft
	turn := agent.Turn{Agent: j.Agent, Dir: j.Dir, Prompt: first, ReadOnly: true, OnText: j.OnText}
	var session, request string
	turn.OnSession = func(id string) error { session = id; return nil }
	for {
		turn.Env, turn.Token = append(slices.Clip(j.Env), "CDG_STAGE=plan", "CDG_ATTEMPT="+strconv.Itoa(d.Turns+1)), proc.NewToken()
		if d.Turns > 0 && turn.Session == "" {
			turn.Prompt = fmt.Sprintf("%s\n# Your last answer\n\n```yaml\n%s```\n\n%s", first, d.Text, request)
		}
		outcome := j.watched(ctx, turn)
		if outcome.Ending == agent.NoSession && turn.Session != "" {
			turn.Session, turn.Spent = "", agent.Usage{}
			continue
		}
		d.Turns, d.Usage = d.Turns+1, d.Usage.Plus(outcome.Usage)
		if outcome.Ending != agent.Succeeded {
			return d, fmt.Errorf("%s stopped (%s): %s", j.Agent.Name, outcome.Ending, outcome.Diagnostic)
		}
		d.Text = Extract(outcome.Message)
		problems, err := j.Validate(d.Text)
		if err != nil || document.Err(problems) == nil {
			return d, err
		}
		request = "The workflow is not valid. Mend these problems, and give the whole workflow again as your last message.\n\n" + list(problems)
		if d.Turns == Turns {
			return d, fmt.Errorf("%s wrote no valid workflow in %d tries:\n%s", j.Agent.Name, Turns, list(problems))
		}
		j.OnText(request)
		if agent.HasSession(j.Agent.Protocol) && session != "" {
			turn.Session, turn.Prompt, turn.Spent = session, request, turn.Spent.Plus(outcome.Usage)
		}
	}
}

// watched runs a turn, and ends one that has gone silent.
func (j Job) watched(ctx context.Context, turn agent.Turn) agent.Outcome {
	limit := j.Settings.SilenceTimeout
	if limit == 0 {
		return agent.Run(ctx, turn)
	}
	watch, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(limit, cancel)
	defer silence.Stop()
	turn.OnActivity = func() { silence.Reset(limit) }
	outcome := agent.Run(watch, turn)
	if outcome.Ending == agent.Interrupted && ctx.Err() == nil {
		outcome.Diagnostic = fmt.Sprintf("it printed nothing for %s (silenceTimeout)", limit)
	}
	return outcome
}

func (j Job) prompt() (string, error) {
	schema, err := workflow.Schema()
	if err != nil {
		return "", err
	}
	checks := "If the repository has a command that runs its tests, give it under `checks`, which cdg runs on every result."
	if len(j.Settings.Checks) > 0 {
		checks = "The project runs these checks on every result already, so add no task for them:"
	}
	for _, check := range j.Settings.Checks {
		checks += "\n  - " + check.Run
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, schema)
	return fmt.Sprintf(firstPrompt, checks, &compact, j.Goal), err
}

func list(problems []workflow.Problem) string {
	var lines []string
	for _, p := range problems[:min(len(problems), maxProblems)] {
		lines = append(lines, fmt.Sprintf("- line %d: %s; %s", p.Line, p.Message, p.Fix))
	}
	return strings.Join(lines, "\n")
}

// Extract returns the workflow in an agent's message: the last fenced block that has tasks or, with none, the whole
// message. Only a fence at the start of a line counts, since one inside a prompt is indented.
func Extract(message string) string {
	found := plain.Text(message)
	parts := strings.Split("\n"+found, "\n```")
	for i := 1; i < len(parts); i += 2 {
		if _, block, _ := strings.Cut(parts[i], "\n"); strings.Contains("\n"+block, "\ntasks:") || strings.Contains(block, `"tasks":`) {
			found = block
		}
	}
	return strings.Trim(found, "\n") + "\n"
}
