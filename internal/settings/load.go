package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"cdg/internal/document"
)

// The settings files, under the .codedag folder.
const (
	SharedFile = "settings.jsonc"
	LocalFile  = "local/settings.local.jsonc"
)

// Load reads both settings files, either of which may be missing, and lists every problem in them.
// If any is an error, the settings are nil and the error wraps a *document.InvalidError that prints them.
func Load(codedagDir string) (*Settings, []document.Problem, error) {
	var r document.Report
	s, local := Default(), Default()
	for _, layer := range []struct {
		name string
		into *Settings
	}{{SharedFile, s}, {LocalFile, local}} {
		file := filepath.Join(codedagDir, layer.name)
		raw, err := document.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, fmt.Errorf("cannot read the settings: %w", err)
		}
		document.Decode(document.Source{File: file, Raw: raw, UnknownCode: "unsupported-setting"}, layer.into, &r)
	}
	document.Overlay(s, local)
	s.Dir, s.local = codedagDir, local.Place

	ValidateChecks(s.Checks, &r)
	s.validateAgents(&r)
	s.validateRemote(&r)
	if strings.TrimSpace(s.CommitTemplate) == "" {
		r.Error(s.At("commitTemplate").Pos(), "invalid-value", "commitTemplate is empty", `write a message, such as "feat: {title}"`)
	}
	if s.RetryDelay == 0 {
		r.Error(s.At("retryDelay").Pos(), "invalid-value", "retryDelay cannot be 0", "write a wait, such as 1m")
	}
	problems := r.Problems()
	if err := document.Err(problems); err != nil {
		return nil, problems, fmt.Errorf("cannot use the settings:\n%w", err)
	}
	return s, problems, nil
}
