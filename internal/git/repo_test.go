package git

import (
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scratch returns a new repository whose user is Ada.
func scratch(t testing.TB, format string, env ...string) *Repo {
	home := t.TempDir()
	repo := Open(t.TempDir(), append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}, env...))
	t.Cleanup(repo.Close)
	write(home, ".gitconfig", "[user]\nname = Ada A.\nemail = ada@example.com\n")
	must(repo.Run(t.Context(), "init", "-q", "--object-format="+format))
	return repo
}

func write(dir, name, content string) {
	path := filepath.Join(dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
}

func file(repo *Repo, content string) Entry {
	return Entry{ModeFile, must(repo.blobs.store([]byte(content)))}
}
