package register

import (
	"fmt"
	"time"

	"cdg/internal/plain"
)

// maxBlockReason is the most characters of a block_reason. The run keeps the whole reason.
const maxBlockReason = 300

// Action is one of the commands that change an item's status.
type Action string

// The actions, named as their commands are.
const (
	ActionStart  Action = "start"
	ActionWait   Action = "wait"
	ActionReview Action = "review"
	ActionClose  Action = "close"
	ActionReject Action = "reject"
	ActionDefer  Action = "defer"
	ActionReopen Action = "reopen"
)

// FinalError refuses to change a final status.
type FinalError struct {
	Status Status
}

func (e *FinalError) Error() string {
	return fmt.Sprintf("the item is %s, which is final\n  To take it up again:  cdg register reopen ID", e.Status)
}

// SetStatus sets item_status. With [Waiting], a blockReason becomes a one-line
// block_reason of bounded length; any other status removes that key. It refuses
// with a [*FinalError] to leave a final status.
func SetStatus(raw []byte, status Status, blockReason string) ([]byte, error) {
	status, err := ParseStatus(string(status))
	if err != nil {
		return nil, err
	}
	_, item, err := readItem(raw)
	if err != nil {
		return nil, err
	}
	if item.Status.Final() && item.Status != status {
		return nil, &FinalError{Status: item.Status}
	}
	return Set(raw, statusFields(status, blockReason)...)
}

// Transition applies an action. text is the reason for wait, and the conclusion
// for close, reject and defer; if it is empty, the old one stays. As in
// SpecDojo, close makes a decision or a question decided and anything else
// done; close and reject set completed_at, and reopen removes it.
func Transition(raw []byte, action Action, text string, now time.Time) ([]byte, error) {
	_, item, err := readItem(raw)
	if err != nil {
		return nil, err
	}
	status, ok := map[Action]Status{
		ActionStart: InProgress, ActionWait: Waiting, ActionReview: Review,
		ActionClose: Done, ActionReject: Rejected, ActionDefer: Deferred, ActionReopen: Open,
	}[action]
	switch {
	case !ok:
		return nil, fmt.Errorf("%q is not an action on an item", action)
	case action == ActionReopen && !item.Status.Final():
		return nil, fmt.Errorf("the item is %s, and only one that is done, decided, deferred or rejected can be reopened", item.Status)
	case action != ActionReopen && item.Status.Final():
		return nil, &FinalError{Status: item.Status}
	case text != "" && status != Waiting && !status.Final():
		return nil, fmt.Errorf("%s takes no conclusion or reason", action)
	case status == Done && (item.Type == "decision" || item.Type == "question"):
		status = Decided
	}
	fields := statusFields(status, text)
	if action == ActionClose || action == ActionReject || action == ActionReopen {
		fields = append(fields, Field{Key: keyCompleted, Value: timestamp(now), Remove: action == ActionReopen})
	}
	if status.Final() && !isBlank(text) {
		fields = append(fields, Field{Key: keyConclusion, Value: text})
	}
	return Set(raw, fields...)
}

func statusFields(status Status, blockReason string) []Field {
	fields := []Field{{Key: keyStatus, Value: string(status)}}
	if reason := plain.Line(blockReason, maxBlockReason); status != Waiting || reason != "" {
		fields = append(fields, Field{Key: keyBlock, Value: reason, Remove: status != Waiting})
	}
	return fields
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
