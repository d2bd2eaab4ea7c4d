package document

import (
	"encoding"
	"fmt"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v4"
)

type decoder struct {
	Source
	report *Report
	isJSON bool
	bangs  map[[2]int]bool
}

func (d *decoder) pos(n *yaml.Node) Position { return Place{d.File, n}.Pos() }

// value decodes n into v, and reports whether it had the right form. The problems of its parts do not count.
func (d *decoder) value(n *yaml.Node, v reflect.Value, f *field) bool {
	if v.Kind() == reflect.Pointer {
		target := reflect.New(v.Type().Elem())
		ok := d.value(n, target.Elem(), f)
		if ok {
			v.Set(target)
		}
		return ok
	}
	kind := follow(n).Kind
	custom, isCustom := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case v.Kind() == reflect.Interface: // free content, which cdg does not read
		return true
	case isNull(n):
	case kind == yaml.ScalarNode && isCustom:
		if err := custom.UnmarshalText([]byte(follow(n).Value)); err != nil {
			return d.invalid(n, f, err.Error())
		}
		return true
	case kind == yaml.ScalarNode:
		return d.scalar(n, v, f)
	case kind == yaml.SequenceNode && v.Kind() == reflect.Slice:
		return d.list(n, v, f)
	case kind == yaml.MappingNode && v.Kind() == reflect.Struct:
		d.object(n, v)
		return true
	case kind == yaml.MappingNode && v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		d.entries(follow(n), func(key string) string { return key }, func(name string, _, value *yaml.Node) {
			if item := reflect.New(v.Type().Elem()).Elem(); d.value(value, item, &field{name: Quote(name)}) {
				v.SetMapIndex(reflect.ValueOf(name), item)
			}
		})
		return true
	}
	return d.mistyped(n, v.Type(), f)
}

// list keeps a faulty item as a zero value, so that indexes match the file's.
func (d *decoder) list(n *yaml.Node, v reflect.Value, f *field) bool {
	items := follow(n).Content
	if f.max != nil && float64(len(items)) > *f.max {
		d.report.Error(d.pos(n), "limit-exceeded", fmt.Sprintf("%s has %s items, past the limit of %s %[1]s",
			f.name, humanize.Comma(int64(len(items))), humanize.Comma(int64(*f.max))), "split the file")
		return false
	}
	if f.required && len(items) == 0 {
		d.report.Error(d.pos(n), "missing-field", f.name+" is empty", "give it at least one item")
		return false
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	rule := *f
	rule.name, rule.required = "an item of "+f.name, false
	for i, item := range items {
		d.value(item, v.Index(i), &rule)
	}
	return true
}

func (d *decoder) object(n *yaml.Node, v reflect.Value) {
	s := shapeOf(v.Type())
	if s.place >= 0 {
		v.Field(s.place).Set(reflect.ValueOf(Place{d.File, n}))
	}
	given := map[string]bool{}
	d.entries(follow(n), camelCase, func(name string, key, value *yaml.Node) {
		f, written := s.byName[name], follow(key).Value
		if f == nil {
			given[d.unknown(key, s)] = true
			return
		}
		if written != name {
			d.report.Warn(d.pos(key), "naming", fmt.Sprintf("%s is read as %s", Quote(written), name), "rename it to "+name)
		}
		if !isNull(value) {
			given[name] = true
			d.value(value, v.Field(f.index), f)
		}
	})
	for _, f := range s.fields {
		if f.required && !given[f.name] {
			d.report.Error(d.pos(n), "missing-field", f.name+" is missing", fmt.Sprintf("add %s: %s", f.name, describe(v.Field(f.index).Type())))
		}
	}
}

// entries visits each key that counts in a mapping and in those that it merges.
func (d *decoder) entries(n *yaml.Node, nameOf func(string) string, visit func(name string, key, value *yaml.Node)) {
	type origin struct{ mapping, key *yaml.Node }
	seen := map[string]origin{}
	for m := range mappings(n) {
		for i := 0; i < len(m.Content); i += 2 {
			key, value := m.Content[i], m.Content[i+1]
			if isMerge(key) {
				for _, source := range mergeSources(value) {
					if follow(source).Kind != yaml.MappingNode {
						d.report.Error(d.pos(source), "invalid-type", "<< merges only mappings", "give it the alias of a mapping, or a list of them")
					}
				}
				continue
			}
			name := nameOf(follow(key).Value)
			switch first, taken := seen[name]; {
			case !taken:
				seen[name] = origin{m, key}
				visit(name, key, value)
			case first.mapping == m && first.key != key:
				d.report.Error(d.pos(key), "duplicate-key", fmt.Sprintf("%s is already set on line %d", Quote(name), first.key.Line),
					"remove one of the two; if a new list item starts here, mark it as one")
			}
		}
	}
}

// unknown reports a key that the struct lacks, and returns the field that it is a slip for, if any.
func (d *decoder) unknown(key *yaml.Node, s *shape) string {
	written := follow(key).Value
	if strings.HasPrefix(written, "x-") {
		return ""
	}
	if name := s.meant(written); name != "" {
		d.report.Error(d.pos(key), "misspelled-field", fmt.Sprintf("%s is not a field, but is close to %s", Quote(written), name), "rename it to "+name)
		return name
	}
	fix := "remove it, or start its name with x-"
	if name := Nearest(written, s.names); name != "" {
		fix = "did you mean " + name + "? Otherwise " + fix
	}
	d.report.Warn(d.pos(key), d.UnknownCode, Quote(written)+" is not known here, and is ignored", fix)
	return ""
}
