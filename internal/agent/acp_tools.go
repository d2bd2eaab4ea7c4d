package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"cdg/internal/agent/catalog"
	"cdg/internal/plain"
)

// acpSpeech joins the chunks of one message. A tool call ends the message.
type acpSpeech struct {
	lines   io.WriteCloser
	message *plain.Excerpt
}

func (a *acp) speak(chunk string) {
	if a.speech.lines == nil {
		a.speech = acpSpeech{plain.NewLineWriter(a.say), newMessage()}
	}
	_, _ = io.WriteString(io.MultiWriter(a.speech.lines, a.speech.message), chunk)
}

func (a *acp) endSpeech() {
	if a.speech.lines == nil {
		return
	}
	_ = a.speech.lines.Close()
	if text := a.speech.message.String(); strings.TrimSpace(text) != "" {
		a.out.Message = text
	}
	a.speech = acpSpeech{}
}

// acpCall is what is known of a tool call. Each update, and a request for permission, has only the fields that changed.
type acpCall struct {
	ID        sdk.ToolCallId `json:"toolCallId"`
	Title     string
	Kind      sdk.ToolKind
	Status    sdk.ToolCallStatus
	Locations []sdk.ToolCallLocation
	Content   []sdk.ToolCallContent
	RawInput  json.RawMessage

	logged bool
}

// updateCall logs the call when it is first asked about or leaves the pending state, before which it may have no arguments.
func (a *acp) updateCall(update json.RawMessage, asked bool) acpCall {
	a.endSpeech()
	var changed acpCall
	decodeLoosely(update, &changed)
	call := a.calls[changed.ID]
	// Decoding reuses a slice's elements, and would mix old fields with new ones.
	if changed.Content != nil {
		call.Content = nil
	}
	decodeLoosely(update, &call)
	if !call.logged && (asked || call.Status != "" && call.Status != sdk.ToolCallStatusPending) {
		call.logged = true
		switch {
		case call.Kind == sdk.ToolKindExecute:
			a.sayCommand(call.Title)
		case len(call.Locations) > 0 && !strings.Contains(call.Title, filepath.Base(call.Locations[0].Path)):
			a.sayTool(plain.Line(call.Title, 200), call.Locations[0].Path)
		default:
			a.say(plain.Line(call.Title, 200))
		}
	}
	remember(a.calls, call.ID, call)
	return call
}

func (a *acp) logCall(update json.RawMessage) {
	call := a.updateCall(update, false)
	if call.Status != sdk.ToolCallStatusCompleted && call.Status != sdk.ToolCallStatusFailed {
		return
	}
	delete(a.calls, call.ID)
	for _, content := range call.Content {
		if c := content.Content; c != nil && c.Content.Text != nil && (call.Kind == sdk.ToolKindExecute || call.Status == sdk.ToolCallStatusFailed) {
			a.sayOutput(c.Content.Text.Text)
		}
	}
}

func (call acpCall) request() Request {
	var edits []string
	for _, content := range call.Content {
		if d := content.Diff; d != nil {
			edits = append(edits, describeEdit(d.Path, *cmp.Or(d.OldText, new("")), d.NewText))
		}
	}
	input := describeInput(call.RawInput)
	if !strings.Contains(input, call.Title) {
		input = strings.TrimSpace(call.Title + "\n" + input)
	}
	return Request{Tool: string(cmp.Or(call.Kind, sdk.ToolKindOther)), Detail: cmp.Or(strings.Join(edits, "\n"), input)}
}

// editsOnly reports whether the call changes files under dir, and nothing else.
func (call acpCall) editsOnly(dir string) bool {
	var paths []string
	for _, location := range call.Locations {
		paths = append(paths, location.Path)
	}
	for _, content := range call.Content {
		if content.Diff != nil {
			paths = append(paths, content.Diff.Path)
		}
	}
	return (call.Kind == sdk.ToolKindEdit || call.Kind == sdk.ToolKindDelete) && len(paths) > 0 &&
		!slices.ContainsFunc(paths, func(path string) bool { return !isWorkspaceFile(dir, path) })
}

// isWorkspaceFile reports whether path, which need not exist, is under dir with no link leading out, and is not Git's.
func isWorkspaceFile(dir, path string) bool {
	if slices.Contains(strings.Split(path, "/"), "..") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	existing, missing := path, ""
	for _, err := os.Lstat(existing); errors.Is(err, fs.ErrNotExist) && existing != "."; _, err = os.Lstat(existing) {
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
	}
	realDir, dirErr := filepath.EvalSymlinks(dir)
	realPath, pathErr := filepath.EvalSymlinks(existing)
	if dirErr != nil || pathErr != nil {
		return false
	}
	inside, err := filepath.Rel(realDir, filepath.Join(realPath, missing))
	return err == nil && filepath.IsLocal(inside) && !slices.Contains(strings.Split(strings.ToLower(inside), "/"), ".git")
}

func (a *acp) requested(id json.RawMessage, method string, params json.RawMessage) error {
	if method != sdk.ClientMethodSessionRequestPermission {
		a.unsupported(id)
		return nil
	}
	var p struct {
		Options  []sdk.PermissionOption
		ToolCall json.RawMessage
	}
	if err := json.Unmarshal(params, &p); err != nil {
		return fmt.Errorf("its request for permission: %w", err)
	}
	call := a.updateCall(p.ToolCall, true)
	// The "always" options are never chosen: the agent would keep them beyond the run.
	choose := func(answer Answer) {
		kind, outcome := sdk.PermissionOptionKindRejectOnce, sdk.NewRequestPermissionOutcomeCancelled()
		if answer.Allow {
			kind = sdk.PermissionOptionKindAllowOnce
		}
		if i := slices.IndexFunc(p.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			outcome = sdk.NewRequestPermissionOutcomeSelected(p.Options[i].OptionId)
		} else if answer.Allow {
			a.denied(call.request())
		}
		a.reply(id, sdk.RequestPermissionResponse{Outcome: outcome})
	}
	mode := a.turn.Agent.Mode
	byMode := mode == catalog.Yolo || mode == catalog.AcceptEdits && call.editsOnly(a.turn.Dir)
	if byMode && !a.turn.ReadOnly {
		choose(Answer{Allow: true})
	} else {
		a.ask(string(id), call.request(), choose)
	}
	return nil
}
