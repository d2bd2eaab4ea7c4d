package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tailscale/hujson"

	"cdg/internal/atomicfile"
	"cdg/internal/document"
	"cdg/internal/textfile"
)

// Set gives one top-level key of a JSONC file the JSON of value, and keeps the other lines and the comments.
// It makes the file if there is none. A reader sees the old file or the new one, never a part.
func Set(file, key string, value any) error {
	if err := set(file, key, value); err != nil {
		return fmt.Errorf("cannot set %s in %s: %w", key, file, err)
	}
	return nil
}

func set(file, key string, value any) error {
	raw, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := textfile.Decode(raw)
	if err != nil {
		return err
	}
	root, err := document.ParseJSONC(file, text)
	if err != nil {
		return err
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return errors.New("the file does not hold a JSON object")
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("  ", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	parsed, err := hujson.Parse(encoded.Bytes())
	if err != nil {
		return err
	}
	member(object, key).Value.Value = parsed.Value

	out := bytes.TrimLeft(root.Pack(), "\n")
	if bytes.Contains(raw, []byte("\r\n")) {
		out = bytes.ReplaceAll(out, []byte("\n"), []byte("\r\n"))
	}
	return atomicfile.Write(file, out, 0o644)
}

// member finds the key, or adds it on a line of its own after the last comment.
func member(object *hujson.Object, key string) *hujson.ObjectMember {
	for i := range object.Members {
		if name, ok := object.Members[i].Name.Value.(hujson.Literal); ok && name.String() == key {
			return &object.Members[i]
		}
	}
	before := hujson.Extra(string(bytes.TrimRight(object.AfterExtra, " \t\n")) + "\n  ")
	object.AfterExtra = hujson.Extra("\n")
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: before, Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
	})
	return &object.Members[len(object.Members)-1]
}
