package scaffold

import (
	"fmt"
	"path/filepath"
	"strings"

	"cdg/internal/project"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

// Schema returns the JSON Schema of a "workflow" or of the "settings".
func Schema(kind string) ([]byte, error) {
	switch kind {
	case "workflow":
		return workflow.Schema()
	case "settings":
		return settings.Schema()
	}
	return nil, fmt.Errorf("there is no schema %q: name workflow or settings", kind)
}

// SchemaLine is the comment that points an editor at the schema, for a YAML workflow at that path from the project's folder.
func SchemaLine(file string) string {
	return "# yaml-language-server: $schema=" + strings.Repeat("../", strings.Count(file, "/")) + "local/workflow.schema.json\n"
}

func schemaFile(p *project.Project, kind string) string {
	return filepath.Join(p.Local(), kind+".schema.json")
}

// writeSchemas replaces the old ones, which may be those of another version.
func writeSchemas(p *project.Project) error {
	for _, kind := range []string{"settings", "workflow"} {
		schema, err := Schema(kind)
		if err != nil {
			return err
		}
		if err := write(schemaFile(p, kind), schema); err != nil {
			return err
		}
	}
	return nil
}
