package document

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"
)

// scalar goes by the type that is wanted and the text as written, so that `baseRef: 12e4567` is no number and `id: 010` is ten.
func (d *decoder) scalar(n *yaml.Node, v reflect.Value, f *field) bool {
	text := follow(n).Value
	bare := follow(n).Style&^yaml.TaggedStyle == 0
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		length, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil || length < 0 {
			return d.invalid(n, f, "write "+describe(v.Type()))
		}
		v.SetInt(int64(length))
		return true
	case v.Kind() == reflect.String && (!bare || !d.isJSON):
		return d.text(n, v, f)
	case !bare:
	case v.Kind() == reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			v.SetBool(true)
			return true
		case "false", "no", "off":
			v.SetBool(false)
			return true
		}
	case v.CanInt() || v.CanFloat():
		// Whole numbers stop where other readers of cdg's JSON would round them.
		number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		switch {
		case err != nil || math.IsNaN(number) || v.CanInt() && number != math.Trunc(number):
			return d.mistyped(n, v.Type(), f)
		case math.Abs(number) >= 1<<53:
			return d.invalid(n, f, "use a number of at most 15 digits")
		case f.min != nil && number < *f.min:
			return d.invalid(n, f, fmt.Sprintf("use %v or more", *f.min))
		case v.CanInt():
			v.SetInt(int64(number))
		default:
			v.SetFloat(number)
		}
		return true
	}
	return d.mistyped(n, v.Type(), f)
}

func (d *decoder) text(n *yaml.Node, v reflect.Value, f *field) bool {
	text := follow(n).Value
	switch {
	case d.lostBang(follow(n)):
		d.report.Error(d.pos(n), "invalid-type", f.name+" starts with !, which YAML takes as a tag and drops", "put the whole value in quotes")
		return false
	case f.required && strings.TrimSpace(text) == "":
		d.report.Error(d.pos(n), "missing-field", f.name+" is empty", "write some text")
		return false
	case strings.Contains(text, "\x00"):
		return d.invalid(n, f, "remove the NUL character")
	case f.glob && (strings.TrimPrefix(text, "!") == "" || !doublestar.ValidatePattern(text)):
		return d.invalid(n, f, "write a pattern such as src/**/*.go, with every [ and { closed")
	case len(f.enum) > 0:
		word, edits := nearest(text, f.enum)
		if word == "" || edits > 0 {
			return d.invalid(n, f, "use one of "+strings.Join(f.enum, ", "))
		}
		text = word
	}
	if comment := follow(n).LineComment; follow(n).Style == 0 && len(comment) > 1 && comment[1] >= '0' && comment[1] <= '9' {
		d.report.Warn(d.pos(n), "cut-by-comment", fmt.Sprintf("%s ends before %s, which YAML takes as a comment", f.name, Quote(comment)), "put the whole value in quotes")
	}
	v.SetString(text)
	return true
}

// lostBang finds `run: ! grep x`, which would run the opposite. The parser keeps no trace of a lone !, so this looks at the text.
func (d *decoder) lostBang(n *yaml.Node) bool {
	return d.bangs[[2]int{n.Line, n.Column}] && n.Style&yaml.TaggedStyle == 0 || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str"
}

// loneBangs gives the line and column of each lone ! in text.
func loneBangs(text string) map[[2]int]bool {
	found := map[[2]int]bool{}
	c := cursor{text: text, line: 1, column: 1}
	for from := 0; len(found) <= MaxEntries; from = c.offset + 1 {
		next := strings.Index(text[from:], " ! ")
		if next < 0 {
			break
		}
		c.moveTo(from + next + 1)
		found[[2]int{c.line, c.column}] = true
	}
	return found
}

func (d *decoder) invalid(n *yaml.Node, f *field, fix string) bool {
	d.report.Error(d.pos(n), "invalid-value", fmt.Sprintf("%s cannot be %s", f.name, Quote(follow(n).Value)), fix)
	return false
}

func (d *decoder) mistyped(n *yaml.Node, want reflect.Type, f *field) bool {
	found, fix := follow(n), "write "+describe(want)
	is := Quote(found.Value)
	switch {
	case found.Kind == yaml.MappingNode:
		is = "a mapping"
	case found.Kind == yaml.SequenceNode:
		is = "a list"
	case isNull(found):
		is = "empty"
	case want.Kind() == reflect.Slice:
		fix = "put it in a list: [first, second]"
	case found.Style != 0 && want.Kind() != reflect.Struct && want.Kind() != reflect.Map:
		is, fix = "the text "+is, fix+", without quotes"
	}
	if want.Kind() == reflect.String {
		fix += ", in quotes"
	}
	d.report.Error(d.pos(n), "invalid-type", fmt.Sprintf("%s must be %s, but is %s", f.name, describe(want), is), fix)
	return false
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Duration]() {
		return "a length of time in s, m or h, such as 45m or 1h30m"
	}
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "a mapping of fields"
	}
}
