// Package atomicfile replaces a file so that a reader, or a crash, sees either
// its old content or its new content.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"cdg/internal/crashpoint"
)

// maxLinks is Linux's own limit on the symlinks in one path.
const maxLinks = 40

// Write makes data the content of path, whose folder must exist. A new file
// gets perm, less the umask; an existing one keeps its mode. If path is a
// symlink, the file that it points to is written and the link stays.
func Write(path string, data []byte, perm fs.FileMode) error {
	if err := write(path, data, perm); err != nil {
		// The cause would otherwise name the temporary file.
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			err = errno
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func write(path string, data []byte, perm fs.FileMode) error {
	path, err := follow(path)
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(path, data, perm, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	crashpoint.At("file written")
	// The rename is durable only once its folder is.
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// follow resolves path like filepath.EvalSymlinks, but its last file need not exist.
func follow(path string) (string, error) {
	for range maxLinks {
		// Split, unlike Dir, leaves a ".." after a symlink for the system to resolve.
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.EINVAL):
			return path, nil
		case err != nil:
			return "", err
		case filepath.IsAbs(target):
			path = target
		default:
			path = dir + "/" + target
		}
	}
	return "", syscall.ELOOP
}
