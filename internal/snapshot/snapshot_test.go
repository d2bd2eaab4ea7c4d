package snapshot

import (
	"testing"
	"time"
)

func TestANameTellsItsWorkflowTaskAndTime(t *testing.T) {
	at := time.Date(2026, 9, 30, 11, 39, 55, 0, time.Local)
	for _, want := range []Snapshot{
		{Name: "cdg/add-helpers/snapshots/t2-add-mul-20260930-113955", Workflow: "add-helpers", Task: 2, Time: at},
		{Name: "cdg/wf-20260101-000000/snapshots/t12-20260930-113955-2", Workflow: "wf", Task: 12, Time: at},
		{Name: "cdg/wf-2/snapshots/t3-after-20250101-000000-20260930-113955", Workflow: "wf-2", Task: 3, Time: at},
		{Name: "cdg/wf/snapshots/dag-review-20260930-113955", Workflow: "wf", Time: at},
		{Name: "cdg/exec/snapshots/PJR-7K2M-20260930-113955", Workflow: "exec", Item: "PJR-7K2M", Time: at},
		{Name: "cdg/wf/snapshots/mine", Workflow: "wf"},
	} {
		if got := Parse(want.Name); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("cdg/wf-20260101-000000/snapshots/t12-20260930-113955-2")
	f.Fuzz(func(t *testing.T, name string) {
		if Is(name) && !Parse(name).Of(Parse(name).Prefix()[len("cdg/"):]) {
			t.Errorf("%q is not of its own folder", name)
		}
	})
}
