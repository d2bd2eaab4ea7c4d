package settings

import (
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"cdg/internal/document"
)

// Remote is how tasks with runOn reach their workers.
type Remote struct {
	Temporal  string        `json:"temporal" jsonschema:"The Temporal server, as HOST:PORT."`
	Namespace string        `json:"namespace,omitempty" jsonschema:"The Temporal namespace. Default that of Temporal's own configuration, else default."`
	Git       string        `json:"git" jsonschema:"The URL of a Git repository that this machine and every worker can push to."`
	LostAfter time.Duration `json:"lostAfter,omitempty" jsonschema:"A worker that is silent for so long loses its job to another. Default 30s."`
}

func (s *Settings) validateRemote(r *document.Report) {
	if s.Remote == nil {
		return
	}
	refuse := func(key, message, fix string) {
		if at := s.At("remote"); at.Has(key) { // else it was reported as missing
			r.Error(at.At(key).Pos(), "invalid-value", "remote."+key+" "+message, fix)
		}
	}
	if _, _, err := net.SplitHostPort(s.Remote.Temporal); err != nil {
		refuse("temporal", "is not HOST:PORT", "write an address, such as localhost:7233")
	}
	if !strings.Contains(s.Remote.Git, ":") && !filepath.IsAbs(s.Remote.Git) {
		refuse("git", "means nothing on a worker", "write a URL or an absolute path, not the name of a remote")
	}
	if u, err := url.Parse(s.Remote.Git); err != nil && strings.Contains(s.Remote.Git, "://") {
		refuse("git", "is no valid URL", "write one such as https://HOST/team/transfer.git, with no login in it")
	} else if err == nil && u.User != nil {
		if _, password := u.User.Password(); password || strings.HasPrefix(u.Scheme, "http") {
			refuse("git", "holds a login, which would go through Temporal", "leave it out, and give each machine a Git credential helper")
		}
	}
	if lost := s.Remote.LostAfter; lost != 0 && lost < 3*time.Second {
		refuse("lostAfter", "is less than 3s, and workers are heard from once a second", "write a longer time, such as 30s")
	}
}
