package git

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// The modes of tree entries that are not ordinary files.
const (
	ModeTree    = "40000"
	ModeGitlink = "160000"
	ModeFile    = "100644"
)

// Entry is a name's value in a tree. The zero Entry is an absent one.
type Entry struct{ Mode, ID string }

// ReadTree returns a tree's entries by name. The empty id has none.
func (r *Repo) ReadTree(id string) (map[string]Entry, error) {
	entries := map[string]Entry{}
	if id == "" {
		return entries, nil
	}
	raw, err := r.Read(id)
	if err != nil {
		return nil, err
	}
	for size := len(id) / 2; len(raw) > 0; {
		header, rest, _ := bytes.Cut(raw, []byte{0})
		mode, name, ok := strings.Cut(string(header), " ")
		if !ok || len(rest) < size {
			return nil, fmt.Errorf("object %s is not a tree", id)
		}
		entries[name] = Entry{strings.TrimLeft(mode, "0"), hex.EncodeToString(rest[:size])}
		raw = rest[size:]
	}
	return entries, nil
}

// WriteTree stores a tree of those entries.
func (r *Repo) WriteTree(entries map[string]Entry) (string, error) {
	// Git sorts a folder as if its name ended in a slash.
	keys := make([]string, 0, len(entries))
	for name, e := range entries {
		if e.Mode == ModeTree {
			name += "/"
		}
		if e.Mode != "" {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	var raw []byte
	for _, key := range keys {
		name, err := strings.TrimSuffix(key, "/"), error(nil)
		if raw, err = hex.AppendDecode(append(raw, entries[name].Mode+" "+name+"\x00"...), []byte(entries[name].ID)); err != nil {
			return "", fmt.Errorf("cannot store %s in a tree: %w", name, err)
		}
	}
	return r.trees.store(raw)
}

// subtree is the entry's id if it is a folder, and otherwise that of no tree.
func (e Entry) subtree() string {
	if e.Mode != ModeTree {
		return ""
	}
	return e.ID
}

// Lookup returns the entry at a path of a tree.
func (r *Repo) Lookup(tree, path string) (Entry, error) {
	entry := Entry{ModeTree, tree}
	for name := range strings.SplitSeq(path, "/") {
		entries, err := r.ReadTree(entry.subtree())
		if err != nil {
			return Entry{}, err
		}
		entry = entries[name]
	}
	return entry, nil
}

// ReadFolder returns the entries of a tree's folder. If there is no such folder, it has none.
func (r *Repo) ReadFolder(tree, dir string) (map[string]Entry, error) {
	if dir == "." {
		return r.ReadTree(tree)
	}
	entry, err := r.Lookup(tree, dir)
	if err != nil {
		return nil, err
	}
	return r.ReadTree(entry.subtree())
}

// ReadFile returns the content of a tree's file, or nil if the path is not a file there.
func (r *Repo) ReadFile(tree, path string) ([]byte, error) {
	entry, err := r.Lookup(tree, path)
	if err != nil || entry.ID == "" || entry.Mode == ModeTree || entry.Mode == ModeGitlink {
		return nil, err
	}
	return r.Read(entry.ID)
}

// Replace returns the tree with the entry at one path replaced. The zero Entry removes the path.
func (r *Repo) Replace(tree, path string, entry Entry) (string, error) {
	entries, err := r.ReadTree(tree)
	if err != nil {
		return "", err
	}
	name, rest, nested := strings.Cut(path, "/")
	if nested {
		id, err := r.Replace(entries[name].subtree(), rest, entry)
		if err != nil {
			return "", err
		}
		left, err := r.ReadTree(id)
		if err != nil {
			return "", err
		}
		if entry = (Entry{}); len(left) > 0 {
			entry = Entry{ModeTree, id}
		}
	}
	entries[name] = entry
	return r.WriteTree(entries)
}
