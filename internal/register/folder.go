package register

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// NotFoundError says that a register has no item with an id.
type NotFoundError struct {
	ID  string
	Dir string
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("cannot find %s: %s has no such item\n  See the items:  cdg register list", e.ID, e.Dir)
}

type itemFile struct {
	id, path string
	regular  bool
}

// List returns the register's items by id, without their Body and Raw, and an
// error for each file that it can't read and each id that two files share. A
// folder that doesn't exist is an empty register.
func List(root string, loc Location) (items []Item, broken []error) {
	files, err := itemFiles(root, loc)
	if err != nil {
		return []Item{}, []error{err}
	}
	read, errs := make([]Item, len(files)), make([]error, len(files))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Go(func() {
			var buf bytes.Buffer
			for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
				read[i], errs[i] = files[i].read(root, &buf)
				read[i].Body, read[i].Raw = "", nil
			}
		})
	}
	workers.Wait()

	items = read[:0]
	for i, f := range files {
		if i > 0 && files[i-1].id == f.id {
			broken = append(broken, duplicate(f.id, files[i-1].path, f.path))
		}
		if errs[i] != nil {
			broken = append(broken, errs[i])
		} else {
			items = append(items, read[i])
		}
	}
	return items, broken
}

// Find reads the item with the given id, in any of its spellings, and no other.
func Find(root string, loc Location, id string) (Item, error) {
	files, err := itemFiles(root, loc)
	if err != nil {
		return Item{}, err
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	found, err := Pick(loc, paths, id)
	if err != nil {
		return Item{}, err
	}
	return files[slices.Index(paths, found)].read(root, new(bytes.Buffer))
}

// Pick returns the one among the paths of loc's files, from a folder or from a
// Git tree, that is the item id's. If none is, the error is a [*NotFoundError].
func Pick(loc Location, paths []string, id string) (string, error) {
	id, err := ParseID(id)
	if err != nil {
		return "", err
	}
	found := ""
	for _, p := range paths {
		if got, _ := IDOfFile(p); got != id {
			continue
		}
		if found != "" {
			return "", duplicate(id, found, p)
		}
		found = p
	}
	if found == "" {
		return "", &NotFoundError{ID: id, Dir: loc.Dir}
	}
	return found, nil
}

func duplicate(id, first, second string) error {
	return &Error{File: second, Cause: fmt.Sprintf("%s has the id %s too; rename one of the two", first, id)}
}

// itemFiles returns the files that are named like items, by id.
func itemFiles(root string, loc Location) ([]itemFile, error) {
	entries, err := os.ReadDir(filepath.Join(root, loc.Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the register: %w", err)
	}
	files := make([]itemFile, 0, len(entries))
	for _, e := range entries {
		if id, ok := IDOfFile(e.Name()); ok && !e.IsDir() {
			files = append(files, itemFile{id: id, path: path.Join(loc.Dir, e.Name()), regular: e.Type().IsRegular()})
		}
	}
	slices.SortFunc(files, func(a, b itemFile) int {
		return cmp.Or(strings.Compare(a.id, b.id), strings.Compare(a.path, b.path))
	})
	return files, nil
}

// read parses the file. The item's Raw is buf's memory.
func (f itemFile) read(root string, buf *bytes.Buffer) (Item, error) {
	if !f.regular {
		// Git would commit the link, and not the status written through it.
		return Item{}, &Error{File: f.path, Cause: "it is a symlink or a special file; put the item itself there"}
	}
	file, err := os.Open(filepath.Join(root, f.path))
	if err == nil {
		buf.Reset()
		_, err = buf.ReadFrom(io.LimitReader(file, MaxSize+1))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return Item{}, &Error{File: f.path, Cause: err.Error()}
	}
	return Parse(f.path, buf.Bytes())
}
