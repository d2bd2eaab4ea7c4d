package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/run"
	"cdg/internal/words"
)

// controlCommands returns pause, unpause, kill and recover.
func (a *app) controlCommands(s scope) []*cobra.Command {
	example := func(verb string) string {
		if s == onWorkflow {
			return "  cdg dag " + verb + " feature"
		}
		return "  cdg task " + verb + " 2 3 -w feature\n  cdg task " + verb + " --downfrom 2"
	}
	return []*cobra.Command{
		a.controlCommand(s, (*api.Client).Pause, &cobra.Command{
			Use:     "pause",
			Short:   "Let running agents finish their turn, and start nothing more",
			Long:    "Pause. A running agent finishes its turn first (draining). A waiting or held task is paused at once.",
			Example: example("pause"),
		}),
		a.controlCommand(s, (*api.Client).Unpause, &cobra.Command{
			Use:     "unpause",
			Short:   "Put paused tasks back where they were",
			Long:    "Put paused tasks back where they were. One that finished meanwhile goes on to its checks.\nA killed task needs recover.",
			Example: example("unpause"),
		}),
		a.controlCommand(s, (*api.Client).Kill, &cobra.Command{
			Use:     "kill",
			Short:   "End agents now, and keep their work",
			Long:    "End agents and all that they started, now. The work and the session are kept for recover.\nA task that hasn't started is paused. One that is held until a person acts stays held.",
			Example: example("kill"),
		}),
		a.recoverCommand(s),
	}
}

func (a *app) controlCommand(s scope, act func(*api.Client, context.Context, api.Target) (api.Effect, error), cmd *cobra.Command) *cobra.Command {
	picked := a.pick(cmd, s)
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
		target, err := picked.target(args)
		if err != nil {
			return err
		}
		effect, err := act(c, ctx, target)
		if err != nil {
			return err
		}
		return a.reportEffects(s, effect)
	})
	return a.jsonFlag(cmd)
}

func (a *app) recoverCommand(s scope) *cobra.Command {
	var req api.RecoverRequest
	cmd := a.controlCommand(s, func(c *api.Client, ctx context.Context, target api.Target) (api.Effect, error) {
		req.Target = target
		return c.Recover(ctx, req)
	}, &cobra.Command{
		Use:   "recover",
		Short: "Continue killed, paused and held tasks",
		Long: `Continue killed, paused and held tasks, at the stage where they stopped and in the same agent session.
It reads the workflow and the settings again, and prints what changed.`,
		Example: `  cdg task recover 3 -w feature
  cdg task recover 3 -w feature --resume-from executor --resume-note "Don't skip the test"`,
	})
	resumeFlags(cmd, &req.Resumption)
	cmd.Flags().BoolVar(&req.Sync, "sync", false, "first merge the present tip of the branch that the run started from")
	if s == onWorkflow {
		cmd.Example = "  cdg dag recover feature\n  cdg dag recover feature --adopt"
		cmd.Flags().BoolVar(&req.Adopt, "adopt", false, "go on from the new tip of an integration branch that someone moved")
		cmd.Flags().BoolVar(&req.Rebuild, "rebuild", false, "save that tip as a snapshot, and integrate again")
		cmd.MarkFlagsMutuallyExclusive("adopt", "rebuild")
	}
	return cmd
}

func resumeFlags(cmd *cobra.Command, r *api.Resumption) {
	choiceFlag(cmd, &r.ResumeFrom, "resume-from", "go back to this `STAGE`", string(run.Executor))
	cmd.Flags().StringArrayVar(&r.Notes, "resume-note", nil, "`TEXT` for the agent; may be repeated")
	cmd.Flags().BoolVar(&r.AllowProtected, "allow-protected", false, "approve exactly the changes to protected files that were held")
	choiceFlag(cmd, &r.OnConflict, "on-conflict", "`WHO` settles a conflict with the target", "target", "agent")
}

// reportEffects shows where a command has left what it acted on.
func (a *app) reportEffects(s scope, effects ...api.Effect) error {
	for _, effect := range effects {
		a.remark(effect.Remarks...)
	}
	return a.report(oneOrMany(effects), func() {
		for _, effect := range effects {
			w := effect.Workflow
			for _, id := range effect.Tasks {
				if t := w.Task(id); s == onTasks || len(t.Snapshots) > 0 {
					a.out.standing(words.Subject(w, t), t.Status, t.Reason, t.Snapshots)
				}
			}
			if s == onWorkflow {
				a.out.standing(words.Name(w), w.Status, w.Reason, w.Snapshots)
				a.out.onward(w)
			} else if len(effect.Tasks) == 1 {
				a.out.next(w.Task(effect.Tasks[0]))
			}
		}
	})
}

func (p *printer) standing(who string, s run.Status, reason string, snapshots []string) {
	if reason != "" {
		reason = " (" + reason + ")"
	}
	p.printf("%s: %s%s\n", who, state(s), reason)
	if s.Phase == run.Planning {
		return // its snapshots are those of a verdict that was just cleared
	}
	for _, snapshot := range snapshots {
		p.printf("  Snapshot:  %s\n", snapshot)
	}
}

// onward says how a workflow that a command has left standing goes on.
func (p *printer) onward(w *api.Workflow) {
	switch state(w.Status).text {
	case string(run.Killed):
		p.hints(hint("To go on", "cdg dag recover", w.Workflow))
	case string(run.Paused), "draining":
		p.hints(hint("To go on", "cdg dag unpause", w.Workflow))
	case words.OnHold:
		p.hints(hint("To see why", "cdg dag status", w.Workflow))
	case run.Planning:
		p.hints(hint("To run it", "cdg run", w.Workflow))
	}
}

// next says what a person can do about a task that a command has left waiting.
func (p *printer) next(t *api.Task) {
	p.block(4, words.Ends(strings.TrimSpace(t.Diagnostic)))
	if state(t.Status).text == words.Done && t.Workspace != "" {
		p.printf("  Workspace:  %s\n", t.Workspace)
	}
	p.hints(t.Next...)
}
