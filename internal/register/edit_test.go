package register

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

var now = time.Date(2027, 3, 1, 9, 0, 0, 0, time.FixedZone("JST", 9*3600))

func TestColouredOutputMakesOneBoundedBlockReason(t *testing.T) {
	got, err := SetStatus([]byte(sample), Waiting, "check-failed: unit\r\n\x1b[31m\t\"失敗\"\x1b[0m # 1\n")
	if want := edited(": open", ": waiting", "4711\n", "4711\n  block_reason: \"check-failed: unit \\\"失敗\\\" # 1\"\n"); string(got) != want {
		t.Fatalf("%v\n%s", err, got)
	}
	got, _ = SetStatus(got, Waiting, strings.Repeat("長い\n", 100_000))
	if n := utf8.RuneCountInString(mustParse(t, got).BlockReason); n != maxBlockReason {
		t.Errorf("block_reason has %d characters", n)
	}
	if got, err = SetStatus(got, Open, "dropped"); string(got) != sample {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestTransitions(t *testing.T) {
	const completed = "  completed_at: \"2027-03-01T00:00:00Z\"\n"
	for _, c := range []struct {
		action                    Action
		kind, text, status, added string
	}{
		{ActionStart, "issue", "", "in-progress", ""},
		{ActionWait, "issue", "legal", "waiting", "  block_reason: legal\n"},
		{ActionReview, "issue", "", "review", ""},
		{ActionClose, "issue", "修正済み", "done", completed + "  conclusion: 修正済み\n"},
		{ActionClose, "Question", "", "decided", completed},
		{ActionClose, "decision", "", "decided", completed},
		{ActionReject, "epic", "", "rejected", completed},
		{ActionDefer, "issue", "no", "deferred", "  conclusion: \"no\"\n"},
	} {
		got, err := Transition([]byte(edited("issue", c.kind)), c.action, c.text, now)
		if string(got) != edited("issue", c.kind, ": open", ": "+c.status, "4711\n", "4711\n"+c.added) {
			t.Errorf("%s: %v\n%s", c.action, err, got)
		}
	}
}

func TestOnlyReopenLeavesAFinalStatus(t *testing.T) {
	closed, _ := Transition([]byte(sample), ActionClose, "", now)
	_, viaSet := SetStatus(closed, Review, "")
	_, viaAction := Transition(closed, ActionReject, "", now)
	if !errors.As(viaSet, new(*FinalError)) || !errors.As(viaAction, new(*FinalError)) {
		t.Errorf("errors = %v, %v", viaSet, viaAction)
	}
	if got, err := Transition(closed, ActionReopen, "", now); string(got) != sample {
		t.Errorf("%v\n%s", err, got)
	}
	_, err := Transition([]byte(sample), ActionReopen, "", now)
	wantError(t, err, "the item is open")
}

func TestUpdate(t *testing.T) {
	const template = "\n# PJR-7K2M T\n\n## 1. 概要\n\nOld\ntext.\n\nMore.\n"
	for _, c := range []struct {
		req          UpdateRequest
		before, want string
	}{
		{UpdateRequest{Title: new("新しい\n題")}, sample, edited("請求書の出力が　遅い 𠮷", "新しい 題")},
		{UpdateRequest{Description: new("A\r\n\r\nB")}, sample, edited("The export takes a minute.\n\n---", "A\n\nB")},
		{UpdateRequest{Description: new("")}, sample, edited("The export takes a minute.\n\n---\n\n", "")},
		{UpdateRequest{Description: new("New.")}, sampleFront + template, sampleFront + strings.Replace(template, "Old\ntext.", "New.", 1)},
		{UpdateRequest{Description: new("New.")}, sampleFront + "# T\n\n## Done when\nx\n", sampleFront + "# T\n\nNew.\n\n## Done when\nx\n"},
		{UpdateRequest{Title: new("T"), Description: new("D")}, strings.TrimSpace(sampleFront), sampleFront + "\n# PJR-7K2M T\n\nD\n"},
		{UpdateRequest{Type: new("Change Request"), Priority: new("LOW"), Due: new("2027/3/4")}, sample, edited("issue", "change-request", "high", "low", "2027-02-01", "2027-03-04")},
		{UpdateRequest{Owner: new(""), Due: new("none")}, sample, edited("  owner: 経理\n", "", `"2027-02-01"`, "null")},
	} {
		for saved, save := range savedAs {
			if got, err := Update(mustParse(t, save(c.before)), c.req); !bytes.Equal(got, save(c.want)) {
				t.Errorf("%s: %v\n got %q\nwant %q", saved, err, got, save(c.want))
			}
		}
	}
}

func TestAdd(t *testing.T) {
	root := t.TempDir()
	item, err := Add(root, here, AddRequest{Type: "Todo", Title: "Cache the ../tax rates!", Description: "Once a day.", Due: "2027-4-1", ID: "ab12"}, now)
	want := `---
specdojo:
  id: shop:pjr-ab12-cache-the-tax-rates
  item_type: todo
  item_status: open
  priority: medium
  registered_at: "2027-03-01T00:00:00Z"
  due_on: "2027-04-01"
---

# PJR-AB12 Cache the ../tax rates!

Once a day.
`
	if item.Path != "docs/register/pjr-ab12-cache-the-tax-rates.md" || string(item.Raw) != want {
		t.Fatalf("%s, %v\n%s", item.Path, err, item.Raw)
	}
	put(t, root, item.Path, want)

	item, err = Add(root, Location{"r", "p", true}, AddRequest{Type: "risk", Title: "納期の遅れ"}, now)
	if err != nil || item.Title != "納期の遅れ" || item.Path != "r/"+strings.ToLower(item.ID)+"-risk.md" || !bytes.Contains(item.Raw, []byte("\n    - p:pjr-index\n")) {
		t.Errorf("%+v, %v", item, err)
	}

	for req, want := range map[AddRequest]string{
		{Type: "todo", Title: "x", ID: "AB12"}:       "PJR-AB12 is taken by docs/register/pjr-ab12-cache",
		{Type: "bug", Title: "x"}:                    `type "bug" is not one of todo,`,
		{Type: "todo", Title: " \n"}:                 "title is empty",
		{Type: "todo", Title: "x", Priority: "top"}:  `priority "top"`,
		{Type: "todo", Title: "x", Due: "3/4/2027"}:  "ambiguous",
		{Type: "todo", Title: "x", Topic: "tax-税の話"}: "a-z, 0-9",
	} {
		_, err := Add(root, here, req, now)
		wantError(t, err, "cannot add the item", want)
	}
}

func TestWithFrontMatterKeepsTheBodyAndDropsTheRest(t *testing.T) {
	body := sampleBody + "\nAdded by the agent.\n"
	for name, front := range map[string]string{
		"edited":           strings.Replace(sampleFront, ": open", ": done", 1),
		"not YAML":         strings.Replace(sampleFront, "  owner", "oops\n\towner: [", 1),
		"no closing fence": strings.TrimSuffix(sampleFront, "---\n"),
		"no opening fence": strings.SplitN(sampleFront, "\n", 3)[2],
		"emptied":          "---\n---\n",
		"lost":             "",
	} {
		for rawSaved, saveRaw := range savedAs {
			for fromSaved, saveFrom := range savedAs {
				raw := saveRaw(front + body)
				got := WithFrontMatter(raw, saveFrom(sample))
				if !bytes.HasPrefix(got, saveFrom(sampleFront)) || mustParse(t, got).Body != body[1:] ||
					rawSaved == fromSaved && !bytes.Equal(got, saveRaw(sampleFront+body)) {
					t.Fatalf("%s, %s under %s: %q", name, rawSaved, fromSaved, got)
				}
				if !SameBody(raw, got) || SameBody(got, saveFrom(sample)) {
					t.Fatalf("%s, %s under %s: SameBody is wrong", name, rawSaved, fromSaved)
				}
			}
		}
	}
	for _, raw := range []string{"", "not text: \xff\n", "# Title\n\n---\nText\n---\n"} {
		if got := WithFrontMatter([]byte(raw), []byte(sample)); string(got) != sampleFront+raw {
			t.Errorf("%q became %q", raw, got)
		}
	}
}
