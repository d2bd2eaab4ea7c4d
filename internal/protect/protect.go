// Package protect says which paths an agent may not change.
package protect

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// builtIn are the files that decide what an agent, a hook or CI runs.
var builtIn = []string{
	".codedag/**", ".specdojo/**", "**/pm-members.yaml",
	".claude/**", ".codex/**", ".opencode/**", "opencode.json", ".mcp.json",
	".github/workflows/**", ".gitlab-ci.yml", ".circleci/**",
	".husky/**", "lefthook.yml", ".pre-commit-config.yaml",
}

// Rules is a list of patterns, of which the last that covers a path decides.
// Paths are relative to the repository's root, and match in any letter case.
type Rules struct{ rules []rule }

type rule struct {
	pattern  string
	protects bool
}

// New returns the built-in rules, then protect, where a leading ! takes paths
// away, then allow, which takes paths away whatever came before.
func New(specDojo bool, protect, allow []string) Rules {
	var r Rules
	add := func(pattern string, protects bool) {
		if pattern = normal(pattern); pattern != "" {
			r.rules = append(r.rules, rule{pattern, protects})
		}
	}
	for _, pattern := range builtIn {
		add(pattern, true)
	}
	if specDojo {
		add("package.json", true)
	}
	for _, pattern := range protect {
		pattern, negated := strings.CutPrefix(pattern, "!")
		add(pattern, !negated)
	}
	for _, pattern := range allow {
		add(pattern, false)
	}
	return r
}

// Match reports whether a file or symlink at name is protected. That includes
// one in the place of a folder that a pattern names on its way: a symlink
// .github would bring its own workflows.
func (r Rules) Match(name string) bool {
	name = normal(name)
	for _, rule := range slices.Backward(r.rules) {
		if rule.covers(name) || rule.protects && strings.HasPrefix(rule.pattern, name+"/") {
			return rule.protects
		}
	}
	return false
}

// MayMatchUnder is false only if nothing in the folder is protected. With
// anchoredOnly, it leaves out the patterns that start with **, which may match anywhere.
func (r Rules) MayMatchUnder(dir string, anchoredOnly bool) bool {
	dir = normal(dir)
	for _, rule := range slices.Backward(r.rules) {
		if rule.protects && anchoredOnly && strings.HasPrefix(rule.pattern, "**") {
			continue
		}
		if rule.covers(dir) || rule.protects && rule.leadsInto(dir) {
			return rule.protects
		}
	}
	return false
}

// covers reports whether the pattern names name or a folder above it.
func (r rule) covers(name string) bool {
	// Taken literally too, since a real name can look like a pattern: app/[id]/page.tsx.
	return strings.HasPrefix(name+"/", r.pattern+"/") ||
		doublestar.MatchUnvalidated(r.pattern, name) || doublestar.MatchUnvalidated(r.pattern+"/**", name)
}

// leadsInto reports whether the pattern may go on below dir.
func (r rule) leadsInto(dir string) bool {
	if dir == "" || strings.HasPrefix(r.pattern, dir+"/") {
		return true
	}
	for i, c := range r.pattern {
		if c != '/' {
			continue
		}
		start := r.pattern[:i]
		if !doublestar.ValidatePattern(start) {
			// The slash is inside braces, so only the folder before them is certain.
			base, _ := doublestar.SplitPattern(r.pattern)
			return base == "." || strings.HasPrefix(dir+"/", base+"/")
		}
		if doublestar.MatchUnvalidated(start, dir) {
			return true
		}
	}
	return false
}

// normal drops ./ and outer slashes, and folds case. Going through upper case
// also folds letters such as ſ, which macOS takes for s.
func normal(name string) string {
	return strings.ToLower(strings.ToUpper(path.Clean("/" + name)[1:]))
}
