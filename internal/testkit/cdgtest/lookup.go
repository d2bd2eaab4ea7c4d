package cdgtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Lookup returns the value at a path in a JSON document: a string as it is, nothing for what is null or missing, and
// anything else as compact JSON.
//
// The steps of a path are joined by dots. A step is a key; an index from 0; KEY=VALUE, for the first element that has
// that; *, for the rest of the path in every element; or length. A path of one dot is the document.
func Lookup(document, path string) (string, error) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return "", fmt.Errorf("the output is not JSON: %w", err)
	}
	if rest := strings.TrimSpace(document[decoder.InputOffset():]); rest != "" {
		return "", fmt.Errorf("the output goes on after its JSON: %.80s", rest)
	}
	return text(walk(value, strings.FieldsFunc(path, func(r rune) bool { return r == '.' }))), nil
}

func walk(value any, steps []string) any {
	if len(steps) == 0 {
		return value
	}
	step, rest := steps[0], steps[1:]
	if object, ok := value.(map[string]any); ok {
		return walk(object[step], rest)
	}
	list, _ := value.([]any)
	switch step {
	case "length":
		return len(list)
	case "*":
		each := make([]any, len(list))
		for i, element := range list {
			each[i] = walk(element, rest)
		}
		return each
	}
	i, err := strconv.Atoi(step)
	if err != nil {
		key, want, _ := strings.Cut(step, "=")
		i = slices.IndexFunc(list, func(element any) bool { return want != "" && text(walk(element, []string{key})) == want })
	}
	if i < 0 || i >= len(list) {
		return nil
	}
	return walk(list[i], rest)
}

func text(value any) string {
	if s, ok := value.(string); ok || value == nil {
		return s
	}
	var compact strings.Builder
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSpace(compact.String())
}
