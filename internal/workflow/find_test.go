package workflow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cdg/internal/settings"
)

func TestFind(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, ".codedag")
	if refs, err := List(dir); len(refs) > 0 || err != nil {
		t.Fatalf("with no dags folder: %v, %v", refs, err)
	}
	for _, file := range []string{"feature.yaml", "team/build.yml", "my plan.JSON", "a/x.yaml", "b/x.yaml", "c/d.yaml", "C_D.json", "exec.yaml", ".#feature.yaml", ".old/feature.yaml", "notes.md", "../../outside.yaml"} {
		write(t, filepath.Join(dir, "dags", file), `{"tasks": [{"id": 1, "title": "a", "run": "b"}]}`)
	}
	if err := os.Symlink(filepath.Join(dir, "dags"), filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{
		"feature": "feature", "Feature": "feature", "feature.yaml": "feature", ".codedag/dags/feature.yaml": "feature", "link/feature.yaml": "feature",
		"team_build": "team_build", "team/build": "team_build", "build.yml": "team_build", filepath.Join(dir, "dags/team/build.yml"): "team_build",
		"my plan": "my-plan", "my-plan": "my-plan",
	} {
		if ref, err := Find(dir, root, arg); err != nil || ref.Name != want {
			t.Errorf("%s: got %+v, %v", arg, ref, err)
		}
	}
	for arg, says := range map[string]string{"x.yaml": "cannot tell", "c/d.yaml": "same name", "c_d": "same name", "exec": "register", "outside.yaml": "move it there"} {
		if _, err := Find(dir, root, arg); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
	_, err := Find(dir, root, "featrue")
	if missing, ok := errors.AsType[*NotFoundError](err); !ok || missing.Nearest != "feature" {
		t.Errorf("got %v", err)
	}

	refs, _ := List(dir)
	var loaded []string
	for _, ref := range refs {
		if plan, _ := Load(ref, settings.Default(), Options{}); plan != nil {
			loaded = append(loaded, plan.File)
		}
	}
	if got := strings.Join(loaded, ","); len(refs) != 8 || got != "a/x.yaml,b/x.yaml,feature.yaml,my plan.JSON,team/build.yml" {
		t.Errorf("loaded %s of %v", got, refs)
	}
}
