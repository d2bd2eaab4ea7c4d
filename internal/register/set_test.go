package register

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// layouts are ways to write a key K, and what each becomes when it is set to "new".
var layouts = map[string]string{
	"K: old":                                   "K: new",
	"K:    old value   # why":                  "K:    new   # why",
	"K:":                                       "K: new",
	"K: # why":                                 "K: new # why",
	`"K" : 'it''s # text' # why`:               `"K" : new # why`,
	`'K': "a \" # text"`:                       `'K': new`,
	"K: !!str \"a # b\"":                       "K: new",
	"K: one\n  two\n\n  three":                 "K: new",
	"K:\n  below":                              "K: new",
	"K: \"one\n\n  # two\" # why":              "K: new # why",
	"K: \"one \\\n  two\"":                     "K: new",
	"K: 'one\n  item_status: done'":            "K: new",
	"K: | # why\n  one\n\n  # two":             "K: new # why",
	"K: >-\n    one\n    ---\n    priority: x": "K: new",
	"K: |2-\n    one\n  two":                   "K: new",
	"K:\t\"a\tb\"\t# why":                      "K:\tnew\t# why",
	"K:\n- a\n- b: c\n  d: e":                  "K: new",
	"K:\n  owner: inner\n  # c\n  x: y":        "K: new",
	"K: [a,\n  b]":                             "K: new",
}

func TestSetChangesOnlyTheLinesOfItsKey(t *testing.T) {
	var all []string
	for layout := range layouts {
		all = append(all, layout)
	}
	slices.Sort(all)
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose
	for range 400 {
		indent := strings.Repeat(" ", 1+random.IntN(4))
		key := func(n int, layout string) string {
			text := indent + strings.ReplaceAll(strings.Replace(layout, "K", "k"+strconv.Itoa(n), 1), "\n", "\n"+indent) + "\n"
			return strings.ReplaceAll(text, "\n"+indent+"\n", "\n\n")
		}
		parts, picked := []string{"---\nfirst:\n  k0: other\nspecdojo:\n"}, []string{}
		for n := range 3 {
			picked = append(picked, all[random.IntN(len(all))])
			parts = append(parts, key(n, picked[n]), []string{"", "\n", "# note\n", indent + "# note\n\n"}[random.IntN(4)])
		}
		parts = append(parts, []string{"", "last:\n  k1: other\n"}[random.IntN(2)]+"---\nk2: body")
		with := func(at int, text string) string {
			return strings.Join(parts[:at], "") + text + strings.Join(parts[at+1:], "")
		}
		n := random.IntN(3)
		name, before := "k"+strconv.Itoa(n), strings.Join(parts, "")
		for field, want := range map[Field]string{
			{Key: name, Value: "new"}:    with(1+2*n, key(n, layouts[picked[n]])),
			{Key: name, Remove: true}:    with(1+2*n, ""),
			{Key: "added", Value: "new"}: with(5, parts[5]+indent+"added: new\n"),
			{Key: "added", Remove: true}: before,
		} {
			for saved, save := range savedAs {
				if got, err := Set(save(before), field); err != nil || !bytes.Equal(got, save(want)) {
					t.Fatalf("%s, %+v: %v\n%s\n got %q", saved, field, err, before, got)
				}
			}
		}
	}
}

func TestSetKeepsMixedLineEndings(t *testing.T) {
	got, err := Set([]byte("---\r\nspecdojo:\n  a: 1\r\n  b: 2\n  c: 3\r\n---\nbody\r\nend"),
		Field{Key: "a", Value: "x"}, Field{Key: "b", Value: "z"}, Field{Key: "d"})
	if want := "---\r\nspecdojo:\n  a: x\r\n  b: z\n  c: 3\r\n  d: null\r\n---\nbody\r\nend"; string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSetRefusesWhatWouldChangeAnotherKey(t *testing.T) {
	for _, front := range []string{
		"specdojo: {owner: a, b: c}", "specdojo: {\n  owner: a, b: c\n  }", "specdojo:\n  owner: &o a\nlead: *o",
	} {
		_, err := Set([]byte("---\n"+front+"\n---\n"), Field{Key: "owner", Value: "z"})
		wantError(t, err, "cannot set owner")
	}
}

func FuzzSetValue(f *testing.F) {
	for _, value := range []string{"no", "NULL", "1e3", "2027-01-05", "a: b # c", "a:", "- x", "\x1b[31m\x00\"\\\r\n\t", "\u0085\u2028\ufeff\U000e0001", " 日本　語 ", "\xff", "*a", "<<"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if value == "" || len(value) > 10_000 {
			return
		}
		got, err := Set([]byte(sample), Field{Key: "ticket", Value: value})
		if err != nil || bytes.Count(got, []byte("\n")) != strings.Count(sample, "\n") {
			t.Fatalf("%q: %v\n%s", value, err, got)
		}
		var front map[string]map[string]any
		err = yaml.Unmarshal(bytes.TrimSuffix(got[4:], []byte("---\n"+sampleBody)), &front)
		if read := front[namespace]["ticket"]; value != "4711" && read != strings.ToValidUTF8(value, "\uFFFD") {
			t.Errorf("%q was read back as %#v, %v", value, read, err)
		}
	})
}

func FuzzSet(f *testing.F) {
	for layout := range layouts {
		f.Add([]byte(edited("ticket: 4711", strings.ReplaceAll(strings.Replace(layout, "K", keyBlock, 1), "\n", "\n  "))))
	}
	f.Add(savedAs["UTF-16LE"](sample))
	f.Fuzz(func(t *testing.T, raw []byte) {
		got, err := SetStatus(raw, Waiting, "why: #1")
		if err != nil {
			return
		}
		want, item := mustParse(t, raw), mustParse(t, got)
		want.Status, want.BlockReason, want.Raw = Waiting, "why: #1", got
		if !reflect.DeepEqual(item, want) {
			t.Errorf("%q became %q", raw, got)
		}
	})
}
