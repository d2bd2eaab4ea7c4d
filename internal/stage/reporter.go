package stage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cdg/internal/run"
)

// report has the reporter write the report. It works read-only, and whatever it writes all the same is dropped.
func (j *job) report() error {
	if j.Work.Report != "" {
		return nil
	}
	if j.remote() {
		return j.reportRemotely()
	}
	prompt := fmt.Sprintf("Write a short report on finished work, for the person who will review it: what was done, and what they should look at. "+
		"Change no file. Your last message is the report.\n\n# The task: %s\n\n%s\n\n# The outcome\n\n%s\n", j.Spec.Title, j.Spec.Prompt, j.Work.Facts())
	before, err := j.ws.Ignored(j.ctx)
	if err != nil {
		return err
	}
	err = j.lend(func() error {
		out, err := j.turn(turnRequest{role: run.Reporter, agent: j.Spec.Reporter, prompt: prompt})
		if err == nil {
			j.Work.Report = excerpt(out.Message) // stored with the attempt's end, or a crash would have it written again
		}
		return err
	})
	if after, _ := j.ws.Ignored(j.ctx); !j.shared() {
		err = cmp.Or(err, j.ws.Drop(slices.DeleteFunc(slices.Clone(after), func(path string) bool { return slices.Contains(before, path) })))
	}
	if h, held := errors.AsType[*run.Hold](err); held && h.Reason != run.UsageLimit && !h.Passing {
		h.Reason = run.ReportFailed
	}
	if err != nil {
		return err
	}
	if j.Work.Report == "" {
		return hold(run.ReportFailed, "%s wrote no report", j.Spec.Reporter.Name)
	}
	return j.save()
}
