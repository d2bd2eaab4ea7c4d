package settings

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"cdg/internal/document"
)

// Acceptance says whether finished work is accepted without a verdict. It is empty when unset.
type Acceptance string

// Always and Done both accept; None waits for a person.
const (
	Always Acceptance = "always"
	Done   Acceptance = "done"
	None   Acceptance = "none"
)

// UnmarshalText also takes true and false. Its error is the fix.
func (a *Acceptance) UnmarshalText(text []byte) error {
	switch word := Acceptance(strings.ToLower(string(text))); word {
	case Always, Done, None:
		*a = word
	case "true", "yes", "on":
		*a = Always
	case "false", "no", "off":
		*a = None
	default:
		return errors.New("use always or done to accept without a verdict, or none to wait for one")
	}
	return nil
}

// Schema lists the values.
func (Acceptance) Schema() *jsonschema.Schema {
	return &jsonschema.Schema{Enum: []any{string(Always), string(Done), string(None), true, false}}
}

// Command is a program and its arguments. It is empty when unset.
type Command []string

// UnmarshalText takes a shell command.
func (c *Command) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) != "" {
		*c = Command{"sh", "-c", string(text)}
	}
	return nil
}

// Schema allows both forms.
func (Command) Schema() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "array"}, Items: &jsonschema.Schema{Type: "string"}}
}

// Check is a command that must pass on a result, as the settings or a workflow write it.
type Check struct {
	document.Place `json:"-"`

	ID      string        `json:"id" near:"name" jsonschema:"The name that status and holds show."`
	Run     string        `json:"run" near:"command,cmd" jsonschema:"A shell command; exit 0 is a pass."`
	Timeout time.Duration `json:"timeout,omitempty" jsonschema:"Past this the check has failed."`
	Paths   []string      `json:"paths,omitempty" format:"glob" jsonschema:"The check runs only if a changed file matches one of these."`
}

// ValidateChecks reports the checks of one list that share an id.
func ValidateChecks(checks []Check, r *document.Report) {
	lines := map[string]int{}
	for _, c := range checks {
		at := c.At("id").Pos()
		if line, taken := lines[c.ID]; taken && c.ID != "" {
			r.Error(at, "duplicate-id", fmt.Sprintf("check %s is already defined on line %d", document.Quote(c.ID), line), "give it another id")
		}
		lines[c.ID] = at.Line
	}
}
