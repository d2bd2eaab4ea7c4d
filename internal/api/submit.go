package api

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dustin/go-humanize/english"

	"cdg/internal/agent/catalog"
	"cdg/internal/committer"
	"cdg/internal/document"
	"cdg/internal/engine"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// SubmitRequest queues workflows, all or none.
type SubmitRequest struct {
	Workflows        []string `json:"workflows"`
	TaskAutoAccepted string   `json:"taskAutoAccepted,omitempty"`
	DagAutoAccepted  string   `json:"dagAutoAccepted,omitempty"`
	// Parallel starts them at once, outside the queue.
	Parallel bool `json:"parallel,omitempty"`
	// IncludeUncommitted bases them on a commit of the checkout's uncommitted changes.
	IncludeUncommitted bool `json:"includeUncommitted,omitempty"`
	// Unattended denies each request of an agent at once.
	Unattended bool `json:"unattended,omitempty"`
}

// Submitted is the answer to a SubmitRequest.
type Submitted struct {
	Workflows []string `json:"workflows"`
	// Problems are the warnings about the files, and Remarks whatever else the person should know.
	Problems []Problem `json:"problems,omitempty"`
	Remarks  []string  `json:"remarks,omitempty"`
}

// AlreadySubmittedError refuses a workflow whose last run hasn't ended.
type AlreadySubmittedError = run.AlreadySubmittedError

// Submit validates and queues workflows, and returns. The runs go on when the caller is gone.
func (c *Client) Submit(ctx context.Context, req SubmitRequest) (Submitted, error) {
	var result Submitted
	if len(req.Workflows) == 0 {
		return result, errors.New("name a workflow to submit (see  cdg status)")
	}
	plans, err := c.plans(ctx, req, &result)
	if err != nil {
		return result, err
	}
	s, err := c.settings()
	if err != nil {
		return result, err
	}
	submissions := make([]engine.Submission, len(plans))
	for i, plan := range plans {
		submissions[i] = engine.Submission{Tasks: plan.Tasks, Integration: plan.Integration, Parallel: req.Parallel}
		if submissions[i].Setting, err = c.setting(plan, s); err != nil {
			return result, err
		}
		submissions[i].Setting.Unattended = req.Unattended
		result.Workflows = append(result.Workflows, plan.Name)
		result.Remarks = append(result.Remarks, cautions(plan, req.Unattended)...)
	}

	// The engine starts while Git is asked.
	var conn *engine.Conn
	var group errgroup.Group
	group.Go(func() (err error) { conn, err = c.connect(ctx); return err })
	group.Go(func() error { return c.tryCommits(ctx, plans) })
	group.Go(func() error { return c.uncommitted(ctx, req.IncludeUncommitted, submissions, &result) })
	if err = group.Wait(); conn != nil {
		defer conn.Close()
	}
	if err != nil {
		return result, err
	}
	receipt, err := conn.Do(ctx, engine.Command{Env: c.Env, Submit: submissions})
	result.Remarks = append(result.Remarks, receipt.Remarks...)
	return result, err
}

func (c *Client) plans(ctx context.Context, req SubmitRequest, result *Submitted) ([]*workflow.Plan, error) {
	refs, err := c.files(req.Workflows)
	if err != nil {
		return nil, err
	}
	options := c.options(ctx)
	options.TaskAutoAccepted, options.DagAutoAccepted = req.TaskAutoAccepted, req.DagAutoAccepted
	plans := make([]*workflow.Plan, len(refs))
	for i, ref := range refs {
		var problems []Problem
		if plans[i], problems, err = c.plan(ref, options); err != nil {
			return nil, err
		}
		known := result.Problems // those of the settings come with every workflow
		result.Problems = append(result.Problems, slices.DeleteFunc(problems, func(p Problem) bool { return slices.Contains(known, p) })...)
	}
	if err := document.Err(result.Problems); err != nil {
		result.Problems = nil
		return nil, err
	}
	return plans, nil
}

// cautions names the tasks that may not run as their author expects.
func cautions(plan *workflow.Plan, unattended bool) (remarks []string) {
	warn := func(format string, applies func(*workflow.Task) bool) {
		var ids []string
		for i := range plan.Tasks {
			if t := &plan.Tasks[i]; t.Run == "" && applies(t) {
				ids = append(ids, fmt.Sprint(t.ID))
			}
		}
		if len(ids) > 0 {
			remarks = append(remarks, plan.Name+": "+fmt.Sprintf(format, plain.Line(strings.Join(ids, ", "), 80)))
		}
	}
	warn("these tasks can stop to ask for permission, and then wait for a person: %s. With --unattended each request is denied at once.",
		func(t *workflow.Task) bool { return !unattended && catalog.CanAsk(t.Agent) })
	warn("a budget of tokens can't stop these tasks, whose agent reports none: %s.",
		func(t *workflow.Task) bool {
			return t.Budget.Tokens+plan.Budget.Tokens > 0 && t.Agent.Protocol == catalog.Text
		})
	warn("a budget in usd can't stop these tasks, whose agent reports no cost: %s.", func(t *workflow.Task) bool {
		return t.Budget.USD+plan.Budget.USD > 0 && (t.Agent.Protocol == catalog.Text || t.Agent.Protocol == catalog.Codex)
	})
	return remarks
}

// tryCommits finds out before any agent has run whether Git is new enough, and the results can be committed.
func (c *Client) tryCommits(ctx context.Context, plans []*workflow.Plan) error {
	if _, err := git.Version(ctx, c.Env); err != nil {
		return err
	}
	var messages []string
	var some workflow.Task
	for _, plan := range plans {
		for _, t := range plan.Tasks {
			if !plan.Shared {
				messages, some = append(messages, t.CommitMessage), t
			}
		}
	}
	if len(messages) == 0 {
		return nil
	}
	commits, err := c.committer(ctx, some.Hooks, some.CommitTemplate)
	if err == nil {
		err = commits.Try(ctx, messages)
	}
	if err != nil {
		return fmt.Errorf("cannot submit: %w", err)
	}
	return nil
}

func (c *Client) committer(ctx context.Context, hooks bool, template string) (*committer.Committer, error) {
	primary, err := c.primary()
	if err != nil {
		return nil, err
	}
	return committer.New(ctx, primary, c.Env, hooks, template)
}

// uncommitted bases the runs on the checkout's uncommitted changes, or warns that their tasks won't see them.
func (c *Client) uncommitted(ctx context.Context, include bool, submissions []engine.Submission, result *Submitted) error {
	if !include && !slices.ContainsFunc(submissions, func(s engine.Submission) bool { return startsAtHead(&s.Setting.Plan) }) {
		return nil
	}
	primary, err := c.primary()
	if err != nil {
		return err
	}
	status, err := primary.Status(ctx)
	if err != nil {
		return err
	}
	changed, commit := status.Changed(), ""
	for i := range submissions {
		s := &submissions[i].Setting
		switch {
		case s.Plan.BaseRef != "" && include:
			return fmt.Errorf("cannot submit %s with --include-uncommitted: it has a baseRef of its own", s.Plan.Name)
		case !startsAtHead(&s.Plan):
		case status.Head == "":
			return errors.New("cannot submit: the repository has no commit yet, and tasks start from one\n  Make one:  git add -A && git commit -m 'Start'")
		case len(changed) == 0:
		case !include:
			result.Remarks = append(result.Remarks, unseen(s.Plan.Name, submissions[i].Tasks, changed))
		case commit == "":
			if commit, err = c.commitUncommitted(ctx, primary); err != nil {
				return err
			}
			s.From, s.Origin = commit, status.Branch
		case submissions[i].Parallel:
			s.From, s.Origin = commit, status.Branch // a queued one gets the changes with the result of the one ahead
		}
	}
	return nil
}

func startsAtHead(plan *workflow.Plan) bool { return !plan.Shared && plan.BaseRef == "" }

func (c *Client) commitUncommitted(ctx context.Context, primary *git.Worktree) (string, error) {
	status, tree, err := primary.Peek(ctx, nil)
	if err != nil {
		return "", err
	}
	s, err := c.settings()
	if err != nil {
		return "", err
	}
	commits, err := c.committer(ctx, s.Hooks, s.CommitTemplate)
	if err != nil {
		return "", err
	}
	commit, err := commits.Routine(ctx, c.repo, tree, "Include uncommitted changes", status.Head)
	if err != nil {
		return "", err
	}
	return commit, c.repo.UpdateRefs(git.RefUpdate{Ref: run.PrivateRoot + "uncommitted/" + commit, New: commit, Force: true})
}

func unseen(name string, tasks []workflow.Task, changed []string) string {
	words := map[string]bool{}
	for _, t := range tasks {
		for word := range strings.FieldsFuncSeq(t.Prompt+" "+t.Run, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`()[]<>,;:!?@*、。「」", r) }) {
			words[strings.TrimPrefix(strings.TrimRight(word, "."), "./")] = true
		}
	}
	mentioned := slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		// A name with a space, or one in text that has none, is no word by itself.
		unusual := strings.ContainsFunc(file, func(r rune) bool { return r == ' ' || r > '~' }) || len(changed) <= 100 && strings.ContainsAny(file, "./")
		return !words[file] && !words[path.Base(file)] &&
			(!unusual || !slices.ContainsFunc(tasks, func(t workflow.Task) bool { return strings.Contains(t.Prompt, file) }))
	})
	remark := fmt.Sprintf("%s: its tasks won't see the uncommitted changes in your checkout (%s)", name, english.Plural(len(changed), "file", ""))
	if len(mentioned) > 0 {
		remark += ", though a prompt mentions " + plain.Line(strings.Join(mentioned, ", "), 400)
	}
	return remark + ". Commit them, or use --include-uncommitted."
}
