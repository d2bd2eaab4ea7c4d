package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/run"
)

// PullRequest proposes an accepted run's result on GitHub.
type PullRequest struct {
	Workflow string `json:"workflow,omitempty"`
	// Remote is by default the one that Git would push the run's starting branch to, and Base that branch.
	Remote string `json:"remote,omitempty"`
	Base   string `json:"base,omitempty"`
	Title  string `json:"title,omitempty"`
	Draft  bool   `json:"draft,omitempty"`
}

// Proposal is a pull request that was opened.
type Proposal struct {
	Workflow string `json:"workflow"`
	Remote   string `json:"remote"`
	Branch   string `json:"branch"`
	URL      string `json:"url"`
}

// Propose pushes the integration branch, never by force, and opens a pull request through gh.
func (c *Client) Propose(ctx context.Context, req PullRequest) (Proposal, error) {
	unlock, err := c.change(ctx)
	if err != nil {
		return Proposal{}, err
	}
	defer unlock()
	r, err := c.load(req.Workflow, true)
	if err != nil {
		return Proposal{}, err
	}
	p := Proposal{Workflow: r.Name(), Branch: branch.Integration(&r.Setting)}
	if p.Remote, err = c.push(ctx, r, req.Remote); err != nil {
		return p, fmt.Errorf("cannot open a pull request for %s: %w", r.Name(), err)
	}
	title := r.Name()
	if tasks := accepted(r); len(tasks) == 1 {
		title = tasks[0].Spec.Title
	}
	args := []string{"gh", "pr", "create", "--head=" + p.Branch, "--title=" + plain.Line(cmp.Or(req.Title, title), 250), "--body-file=-"}
	if base := cmp.Or(req.Base, r.Origin); base != "" {
		args = append(args, "--base="+base)
	}
	if req.Draft {
		args = append(args, "--draft")
	}
	stdout, stderr := plain.NewExcerpt(1000, 1000), plain.NewExcerpt(1000, 1000)
	gh := proc.Command{Args: args, Dir: c.Project.Root, Env: git.CleanEnv(c.Env)}
	exit, err := proc.Run(ctx, gh, strings.NewReader(pullRequestText(r)), stdout, stderr)
	if err == nil && exit != 0 {
		err = fmt.Errorf("gh exited with %d: %s", exit, strings.TrimSpace(stderr.String()))
	}
	if err != nil {
		return p, fmt.Errorf("%s is pushed to %s, but the pull request wasn't opened: %w", p.Branch, p.Remote, err)
	}
	p.URL = strings.TrimSpace(stdout.String())
	return p, nil
}

func (c *Client) push(ctx context.Context, r *run.Run, remote string) (string, error) {
	result, integration, err := c.result(r)
	if err != nil {
		return "", err
	}
	if result == r.Base {
		return "", errors.New("it changed nothing")
	}
	if _, err := proc.LookPath("gh", c.Project.Root, c.Env); err != nil {
		return "", errors.New("gh, the GitHub CLI, isn't on the PATH\n  Install it, and run  gh auth login")
	}
	listed, err := c.repo.Run(ctx, "remote")
	if err != nil {
		return "", err
	}
	remotes := slices.DeleteFunc(strings.Fields(listed), func(name string) bool { return name == branch.MirrorRemote })
	if remote == "" {
		usual, _ := c.repo.Run(ctx, "for-each-ref", "--count=1", "--format=%(push:remotename)", git.Heads+cmp.Or(r.Origin, "HEAD"))
		if remote = cmp.Or(usual, "origin"); len(remotes) == 1 {
			remote = remotes[0]
		}
	}
	if !slices.Contains(remotes, remote) {
		return "", fmt.Errorf("the repository has no remote %s\n  Add it with  git remote add,  or name another with  --remote", remote)
	}
	_, err = c.repo.Run(ctx, "push", "--quiet", "--no-follow-tags", "--", remote, result+":"+integration.Ref)
	return remote, err
}

// maxPullRequestText is below GitHub's limit of 65,536 characters.
const maxPullRequestText = 60000

// pullRequestText has each report in a code block, where what an agent wrote can't mention a person or close an issue.
func pullRequestText(r *run.Run) string {
	tasks := accepted(r)
	share := max(maxPullRequestText/max(len(tasks), 1)-400, 400) / 2
	var text strings.Builder
	for i, t := range tasks {
		report := plain.NewExcerpt(share, share)
		_, _ = report.Write([]byte(t.Work.FullReport()))
		title, body := plain.Line(t.Spec.Title, 200), strings.TrimSpace(report.String())
		section := fmt.Sprintf("### Task %d: %[2]s %[3]s %[2]s\n\n%[4]stext\n%[5]s\n%[4]s\n\n", t.ID, fence(title, 1), title, fence(body, 3), body)
		if text.Len()+len(section) > maxPullRequestText {
			fmt.Fprintf(&text, "The reports of %d more tasks don't fit here.\n", len(tasks)-i)
			break
		}
		text.WriteString(section)
	}
	return text.String()
}

// fence returns a run of backticks that is longer than any in the text.
func fence(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
