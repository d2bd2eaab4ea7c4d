package document

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// field is what the tags of a struct's field say. The rules of a list or a map apply to its items.
type field struct {
	name       string
	index      int
	required   bool
	glob       bool
	enum, near []string
	min, max   *float64
}

// shape is the fields of a struct type.
type shape struct {
	fields []*field
	names  []string
	byName map[string]*field
	place  int // the index of the embedded Place, or -1
}

var shapes sync.Map // reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	if s, ok := shapes.Load(t); ok {
		return s.(*shape)
	}
	s := &shape{byName: map[string]*field{}, place: -1}
	for i := range t.NumField() {
		sf := t.Field(i)
		if sf.Type == reflect.TypeFor[Place]() && sf.Anonymous {
			s.place = i
		}
		name, option, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := &field{
			name: name, index: i, required: option == "", glob: sf.Tag.Get("format") == "glob",
			enum: words(sf.Tag.Get("enum")), near: words(sf.Tag.Get("near")),
			min: number(sf.Tag.Get("min")), max: number(sf.Tag.Get("max")),
		}
		s.fields, s.names, s.byName[name] = append(s.fields, f), append(s.names, name), f
	}
	shapes.Store(t, s)
	return s
}

func words(tag string) []string {
	return strings.FieldsFunc(tag, func(r rune) bool { return r == ',' })
}

func number(tag string) *float64 {
	if n, err := strconv.ParseFloat(tag, 64); err == nil {
		return &n
	}
	return nil
}

// meant returns the field that key is so close to that ignoring the key would be a mistake, or "".
func (s *shape) meant(key string) string {
	folded := fold(key)
	for _, f := range s.fields {
		for _, other := range f.near {
			if fold(other) == folded {
				return f.name
			}
		}
	}
	// Short words are close to each other by chance: "uid" is not "id", nor "note" "mode".
	if name, edits := nearest(key, s.names); edits == 0 || edits == 1 && len(name) >= 3 || edits == 2 && len(name) >= 8 {
		return name
	}
	return ""
}

// Overlay copies into the struct at base, whole, each field that was written in the file that filled top, a struct of the same type.
func Overlay[T any](base, top *T) {
	to, from := reflect.ValueOf(base).Elem(), reflect.ValueOf(top).Elem()
	s := shapeOf(to.Type())
	written := from.Field(s.place).Interface().(Place)
	for _, f := range s.fields {
		if written.Has(f.name) {
			to.Field(f.index).Set(from.Field(f.index))
		}
	}
}
