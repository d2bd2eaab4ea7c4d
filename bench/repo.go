package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// repository is a kind of repository to measure on.
type repository struct {
	name string
	make func(b *bench, dir string)
	// setup fills each workspace, cdg's and the floor's.
	setup string
}

var (
	small        = repository{name: "200 files", make: generated(200, 1, 0)}
	large        = repository{name: "20,000 files", make: generated(20_000, 1, 0)}
	longHistory  = repository{name: "50,000 commits and 5,000 refs", make: generated(2000, 50_000, 5000)}
	dependencies = repository{
		name: "30,000 ignored files", make: generated(2000, 1, 0),
		setup: `for p in $(seq 300); do mkdir -p node_modules/p$p && (cd node_modules/p$p && touch $(seq 100)); done`,
	}
	goSource = repository{name: "Go's `src`", make: func(b *bench, dir string) {
		b.in(dir, "cp", "-R", execute(".", nil, "go", "env", "GOROOT")+"/src/.", "src")
		b.in(dir, "sh", "-c", "chmod -R u+w . && git add -A && git commit -qm Start && git gc -q")
	}}
)

// generated makes files of about 1 kB, twenty to a folder and two folders deep.
func generated(files, commits, refs int) func(*bench, string) {
	return func(b *bench, dir string) {
		var stream strings.Builder
		file := func(i, version int) {
			content := strings.Repeat(fmt.Sprintf("export const value%d = %d;\n", i, version), 40)
			fmt.Fprintf(&stream, "M 100644 inline src/m%d/p%d/f%d.ts\ndata %d\n%s\n", i/400, i/20, i, len(content), content)
		}
		for c := 1; c <= commits; c++ {
			fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter bench <bench@example.com> %d +0000\ndata 6\nChange\n", c, 1_600_000_000+c)
			if c > 1 {
				file(c%files, c)
				continue
			}
			stream.WriteString("M 100644 inline .gitignore\ndata 14\nnode_modules/\n\n")
			for i := range files {
				file(i, 0)
			}
		}
		for r := range refs {
			fmt.Fprintf(&stream, "reset refs/%s/r%d\nfrom :%d\n", []string{"heads", "tags"}[r%2], r, 1+r*commits/refs)
		}
		write(filepath.Join(b.dir, "stream"), stream.String())
		b.in(dir, "sh", "-c", `git fast-import --quiet <"$BENCH/stream" && git pack-refs --all`)
	}
}

// checkout returns a new repository of that kind, with its files checked out and older than its index, as a user's are.
func (b *bench) checkout(r repository) string {
	if b.templates[r.name] == "" {
		b.templates[r.name] = b.folder()
		b.in(b.templates[r.name], "git", "init", "-q")
		r.make(b, b.templates[r.name])
	}
	dir := b.folder()
	b.in(dir, "cp", "-R", filepath.Join(b.templates[r.name], ".git"), ".")
	b.in(dir, "sh", "-c", "git reset -q --hard && sleep 1 && git update-index -q --refresh && sync")
	return dir
}
