package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func wantFile(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	data, _ := os.ReadFile(path)
	info, err := os.Lstat(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(data) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v; want %q, %v", path, data, info.Mode(), content, mode)
	}
}

func TestANewFileGetsThePermissionsAndAnOldOneKeepsItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := Write("f", []byte("one"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantFile(t, "f", "one", 0o600)
	if err := errors.Join(os.Chmod("f", 0o400), Write("f", []byte("two"), 0o644)); err != nil {
		t.Fatal(err)
	}
	wantFile(t, "f", "two", 0o400)
}

func TestWritesThroughSymlinksEvenToAMissingFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("a/b", 0o750), os.Symlink("a/b", "dir"), os.Symlink("../real", "a/b/link"), os.Symlink("dir/link", "first")); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"new", "again"} {
		if err := Write("first", []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		wantFile(t, "a/real", content, 0o600)
	}
}

func TestAFailureNamesTheFileAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("dir", 0o750), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{"no/file": fs.ErrNotExist, "loop": syscall.ELOOP, "dir": fs.ErrExist} {
		if err := Write(path, nil, 0o600); !errors.Is(err, want) || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
			t.Errorf("Write(%q) = %v, want %v", path, err, want)
		}
	}
	if left, _ := os.ReadDir("."); len(left) != 2 {
		t.Errorf("left %v", left)
	}
}
