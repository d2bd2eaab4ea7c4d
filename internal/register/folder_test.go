package register

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var here = Location{Dir: "docs/register", Project: "shop"}

func put(t testing.TB, root, name, content string) {
	t.Helper()
	file := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want one with %q", err, part)
		}
	}
}

func TestListReportsBrokenItemsWithoutHidingTheRest(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"pjr-zzzz-last.md": sample, "PJR-BBBB-Upper.MD": sample, "pjr-aaaa-one.md": sample, "pjr-aaaa-two.md": sample,
		"pjr-cccc-broken.md": "---\nspecdojo:\n  priority: low\n---\n",
		"pjr-index.md":       "# Index", "pjr-risk-view.md": "", "generated/pjr-dddd-view.md": "",
	} {
		put(t, root, "docs/register/"+name, content)
	}
	if err := os.Symlink("pjr-zzzz-last.md", filepath.Join(root, "docs/register/pjr-eeee-link.md")); err != nil {
		t.Fatal(err)
	}
	items, broken := List(root, here)
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	if got := strings.Join(ids, " "); got != "PJR-AAAA PJR-AAAA PJR-BBBB PJR-ZZZZ" || len(broken) != 3 {
		t.Fatalf("items = %s, broken = %v", got, broken)
	}
	wantError(t, broken[0], "pjr-aaaa-one.md", "pjr-aaaa-two.md")
	wantError(t, broken[1], "docs/register/pjr-cccc-broken.md", "item_status")
	wantError(t, broken[2], "pjr-eeee-link.md", "symlink")

	if item, err := Find(root, here, "bbbb"); err != nil || item.Path != "docs/register/PJR-BBBB-Upper.MD" || string(item.Raw) != sample {
		t.Errorf("Find = %+v, %v", item, err)
	}
	_, err := Find(root, here, "pjr-aaaa")
	wantError(t, err, "pjr-aaaa-one.md", "pjr-aaaa-two.md")
	if _, err := Find(root, here, "PJR-DDDD"); !errors.As(err, new(*NotFoundError)) {
		t.Errorf("Find of a missing item: %v", err)
	}
}

func TestAMissingFolderIsAnEmptyRegister(t *testing.T) {
	if items, broken := List(t.TempDir(), here); items == nil || len(items)+len(broken) != 0 {
		t.Errorf("List = %#v, %v", items, broken)
	}
}

func TestDir(t *testing.T) {
	const projects = `"projects": {"a": {"base_path": "docs/a", "project_register_path": "controls/reg"}, "b": {"project_register_path": "b/"}}`
	for _, c := range []struct {
		name, config, setting, project string
		want                           Location
		err                            string
	}{
		{name: "default", want: Location{Dir: "docs/register", Project: "prj-0001"}},
		{name: "current project", config: "\ufeff{\r\n\"current_project\": \"a\", " + projects + "}", want: Location{"docs/a/controls/reg", "a", true}},
		{name: "another project", config: `{"current_project": "a", ` + projects + "}", project: "b", want: Location{"b", "b", true}},
		{name: "the setting wins", config: `{"current_project": "a", ` + projects + "}", setting: "./todo/", want: Location{"todo", "a", true}},
		{name: "the only project", config: `{"projects": {"c": {"project_register_path": "r"}}}`, want: Location{"r", "c", true}},
		{name: "link inside", setting: "in/reg", want: Location{Dir: "real/reg", Project: "prj-0001"}},
		{name: "no current project", config: "{" + projects + "}", err: "--project one of a, b"},
		{name: "unknown project", config: "{" + projects + "}", project: "x", err: `no project "x"`},
		{name: "bad JSON", config: "{\n\"a\": 1,\n}", err: "specdojo.config.json, line 3"},
		{name: "above", setting: "../reg", err: "outside the repository"},
		{name: "absolute", setting: "/srv/reg", err: "outside the repository"},
		{name: "link out", setting: "out/reg", err: "outside the repository"},
		{name: "in .codedag", setting: ".codedag/reg", err: "inside .codedag"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := t.TempDir()
			put(t, root, "real/file", "")
			if err := errors.Join(os.Symlink("real", root+"/in"), os.Symlink(t.TempDir(), root+"/out")); err != nil {
				t.Fatal(err)
			}
			if c.config != "" {
				put(t, root, ".specdojo/specdojo.config.json", c.config)
			}
			got, err := Dir(root, c.setting, c.project)
			if c.err != "" {
				wantError(t, err, c.err)
			} else if err != nil || got != c.want {
				t.Errorf("Dir = %+v, %v; want %+v", got, err, c.want)
			}
		})
	}
}

func BenchmarkList2000(b *testing.B) {
	root := b.TempDir()
	for i := range 2000 {
		put(b, root, fmt.Sprintf("docs/register/pjr-%04d-topic.md", i), sample)
	}
	for b.Loop() {
		if items, broken := List(root, here); len(items) != 2000 {
			b.Fatal(len(items), broken)
		}
	}
}
