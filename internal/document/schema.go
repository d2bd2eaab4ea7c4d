package document

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schemer is a type with UnmarshalText that says which values it takes.
type Schemer interface{ Schema() *jsonschema.Schema }

// Schema makes the JSON Schema of a struct type that Decode fills, with its jsonschema tags as the descriptions.
func Schema[T any](title string) ([]byte, error) {
	s, err := jsonschema.For[T](nil)
	if err != nil {
		return nil, err
	}
	refine(s, reflect.TypeFor[T](), &field{})
	// Draft 7 is the newest that common editors support in full.
	s.Schema, s.Title = "http://json-schema.org/draft-07/schema#", title
	out, err := json.MarshalIndent(s, "", "  ")
	return append(out, '\n'), err
}

// refine adds the rules that Decode takes from tags.
func refine(s *jsonschema.Schema, t reflect.Type, f *field) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if len(s.Types) == 2 { // null, and the type that an editor should offer
		s.Type, s.Types = s.Types[1], nil
	}
	if custom, ok := reflect.Zero(t).Interface().(Schemer); ok {
		own := custom.Schema()
		own.Description = s.Description
		*s = *own
		return
	}
	switch {
	case t == reflect.TypeFor[time.Duration]():
		s.Type, s.Pattern = "string", `^(0|([0-9.]+(ms|s|m|h) ?)+)$`
	case t.Kind() == reflect.Struct:
		s.PatternProperties = map[string]*jsonschema.Schema{"^x-": {}}
		for _, sub := range shapeOf(t).fields {
			refine(s.Properties[sub.name], t.Field(sub.index).Type, sub)
		}
	case t.Kind() == reflect.Map:
		refine(s.AdditionalProperties, t.Elem(), &field{})
	case t.Kind() == reflect.Slice:
		if f.required {
			s.MinItems = new(1)
		}
		if f.max != nil {
			s.MaxItems = new(int(*f.max))
		}
		refine(s.Items, t.Elem(), &field{min: f.min, enum: f.enum})
	case t.Kind() == reflect.String:
		if f.required {
			s.MinLength = new(1)
		}
		for _, word := range f.enum {
			s.Enum = append(s.Enum, word)
		}
	default:
		s.Minimum = f.min
	}
}
