// Package schema holds the JSON Schemas for editors. To make them again from the Go types: go test ./schema -update
package schema

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"

	"cdg/internal/settings"
	"cdg/internal/workflow"
)

var update = flag.Bool("update", false, "write the schemas")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSchemasMatchTheGoTypes(t *testing.T) {
	for file, want := range map[string][]byte{"workflow.schema.json": must(workflow.Schema()), "settings.schema.json": must(settings.Schema())} {
		if *update {
			write(t, file, string(want))
		}
		if string(must(os.ReadFile(file))) != string(want) {
			t.Errorf("%s is out of date: go test ./schema -update", file)
		}
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(file string) *jsonschema.Schema {
	var s jsonschema.Schema
	return must(&s, json.Unmarshal(must(os.ReadFile(file)), &s))
}

// validate takes YAML, which JSON is too.
func validate(file, text string) error {
	var value any
	return must(read(file).Resolve(nil)).Validate(*must(&value, yaml.Unmarshal([]byte(text), &value)))
}

func TestSchemaRefusesFaults(t *testing.T) {
	for _, text := range []string{
		`{}`, `tasks: []`, `tasks: [{id: 0, title: a}]`, `tasks: [{id: 1}]`,
		`tasks: [{id: 1, title: a, depends_on: []}]`, `tasks: [{id: 1, title: a, timeout: 45}]`,
		`{executionMode: shared, tasks: [{id: 1, title: a}]}`, `{taskAutoAccepted: maybe, tasks: [{id: 1, title: a}]}`,
	} {
		if validate("workflow.schema.json", text) == nil {
			t.Errorf("the schema allows %s", text)
		}
	}
}

func blocks(t *testing.T, page, language string) (texts []string) {
	t.Helper()
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../docs/"+page)), -1) {
		texts = append(texts, string(m[1]))
	}
	if len(texts) == 0 {
		t.Fatalf("%s has no %s example", page, language)
	}
	return texts
}

func TestWorkflowExamplesAreValid(t *testing.T) {
	dir := t.TempDir()
	for _, agent := range []string{"claude", "codex"} {
		if err := os.WriteFile(filepath.Join(dir, agent), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ref := workflow.Ref{Name: "feature", Path: filepath.Join(dir, "feature.yaml")}
	load := func(text string) []workflow.Problem {
		write(t, ref.Path, text)
		_, problems := workflow.Load(ref, settings.Default(), workflow.Options{Env: []string{"PATH=" + dir}})
		return problems
	}
	for _, text := range append(blocks(t, "workflows.md", "yaml"), workflow.Example) {
		if problems, err := load(text), validate("workflow.schema.json", text); len(problems) > 0 || err != nil {
			t.Errorf("%s\n%v\n%v", text, problems, err)
		}
	}
	got := load(strings.Replace(blocks(t, "workflows.md", "yaml")[0], "dependencies: [1, 2]", "depends_on: [1, 2]", 1))
	shown := blocks(t, "workflows.md", "text")[0]
	if last := strings.TrimPrefix(got[len(got)-1].String(), dir+"/") + "\n"; last != shown {
		t.Errorf("the page shows\n%swant\n%s", shown, last)
	}
}

func TestSettingsExamplesAreValid(t *testing.T) {
	for _, text := range append(blocks(t, "settings.md", "jsonc"), blocks(t, "pipeline.md", "jsonc")...) {
		dir := t.TempDir()
		write(t, filepath.Join(dir, settings.SharedFile), text)
		_, problems, _ := settings.Load(dir)
		if err := validate("settings.schema.json", string(must(hujson.Standardize([]byte(text))))); len(problems) > 0 || err != nil {
			t.Errorf("%s\n%v\n%v", text, problems, err)
		}
	}
}

func TestEveryFieldIsDocumented(t *testing.T) {
	for file, page := range map[string]string{"workflow.schema.json": "workflows.md", "settings.schema.json": "settings.md"} {
		text := string(must(os.ReadFile("../docs/" + page)))
		var walk func(s *jsonschema.Schema)
		walk = func(s *jsonschema.Schema) {
			if s == nil {
				return
			}
			for name, field := range s.Properties {
				if field.Description == "" || !strings.Contains(text, name+"`") {
					t.Errorf("%s lacks a description, or a mention in %s", name, page)
				}
				walk(field)
			}
			walk(s.Items)
			walk(s.AdditionalProperties)
		}
		walk(read(file))
	}
}
