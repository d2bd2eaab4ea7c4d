package git

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Resolve returns the id of a full ref name or an object expression, or "" if there is none.
func (r *Repo) Resolve(name string) (string, error) {
	var id string
	err := r.objects.talk(func() error {
		header, err := r.objects.ask("info " + name + "\n")
		// A name that isn't found is echoed, and may have a space in it.
		if fields := strings.Fields(header); len(fields) == 3 && fields[2] != "missing" && fields[2] != "ambiguous" {
			id = fields[0]
		}
		return err
	})
	return id, err
}

// Read returns an object's content.
func (r *Repo) Read(id string) ([]byte, error) {
	var content []byte
	err := r.objects.talk(func() error {
		header, err := r.objects.ask("contents " + id + "\n")
		if err != nil {
			return err
		}
		fields := strings.Fields(header)
		size, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil {
			return fmt.Errorf("cannot read Git object %s", header)
		}
		content = make([]byte, size+1)
		_, err = io.ReadFull(r.objects.stdout, content)
		content = content[:size]
		return err
	})
	return content, err
}

// TreeOf returns a commit's tree.
func (r *Repo) TreeOf(commit string) (string, error) {
	return r.treeOf.get(func() (string, error) {
		tree, err := r.Resolve(commit + "^{tree}")
		if err == nil && tree == "" {
			err = fmt.Errorf("commit %s is not in the repository at %s", commit, r.Dir)
		}
		return tree, err
	}, commit)
}

// WriteBlob stores content as it is. With a path, it first passes the filters that a file at that path would.
func (r *Repo) WriteBlob(ctx context.Context, content []byte, path string) (string, error) {
	if path == "" {
		return r.blobs.store(content)
	}
	return r.line(ctx, Cmd{Args: []string{"hash-object", "-w", "--stdin", "--path=" + path}, Stdin: string(content)})
}

// Short abbreviates an id for a message.
func Short(id string) string { return id[:min(len(id), 10)] }
