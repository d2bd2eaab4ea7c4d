package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// Socket returns the path of the engine's socket, and makes its folder. The
// path fits a socket address however long Root is, and depends on no variable
// (not TMPDIR), so that a shell, an editor and cron all reach the same engine.
func (p *Project) Socket() (string, error) {
	dir := filepath.Join("/tmp", userFolder())
	if err := ensurePrivate(dir, os.Getuid()); err != nil {
		return "", fmt.Errorf("cannot use the folder for the engine's socket: %w", err)
	}
	return filepath.Join(dir, p.hash()[:24]+".sock"), nil
}

func userFolder() string { return "cdg-" + strconv.Itoa(os.Getuid()) }

// ensurePrivate makes dir, or verifies that only uid can have put anything in
// it: anyone can make a folder of that name in /tmp first.
func ensurePrivate(dir string, uid int) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.IsDir():
		return fmt.Errorf("%s is a file or a symlink; remove it", dir)
	case !ok || int(stat.Uid) != uid:
		return fmt.Errorf("%s belongs to another user; have it removed", dir)
	case info.Mode().Perm() != 0o700:
		return fmt.Errorf("%s has mode %04o, not 0700; remove it", dir, info.Mode().Perm())
	}
	return nil
}
