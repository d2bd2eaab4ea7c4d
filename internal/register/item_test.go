package register

import (
	"encoding/binary"
	"errors"
	"reflect"
	"strings"
	"testing"
)

const (
	sampleName  = "pjr-7k2m-export.md"
	sampleFront = `---
# Kept by the billing team.
specdojo:
  id: shop:pjr-7k2m-export
  part_of:
    - shop:pjr-index
  item_type: issue
  item_status: open   # set by cdg
  priority: high
  owner: 経理
  registered_at: "2027-01-05T09:30:00Z"
  due_on: "2027-02-01"
  ticket: 4711
---
`
	sampleBody = `
# PJR-7K2M 請求書の出力が　遅い 𠮷

The export takes a minute.

---

## Done when

item_status: it takes a second.
`
	sample = sampleFront + sampleBody
)

// savedAs holds the ways in which editors save one text.
var savedAs = map[string]func(string) []byte{
	"LF":        func(s string) []byte { return []byte(s) },
	"CRLF":      func(s string) []byte { return []byte(crlf(s)) },
	"BOM, CRLF": func(s string) []byte { return []byte("\ufeff" + crlf(s)) },
	"UTF-16LE":  func(s string) []byte { return source{order: binary.LittleEndian}.encode("\ufeff" + crlf(s)) },
	"UTF-16BE":  func(s string) []byte { return source{order: binary.BigEndian}.encode("\ufeff" + s) },
}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func edited(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(sample) }

func mustParse(t *testing.T, raw []byte) Item {
	t.Helper()
	item, err := Parse(sampleName, raw)
	if err != nil {
		t.Fatalf("%v\n%s", err, raw)
	}
	return item
}

func TestParseReadsAnItemHoweverItWasSavedOrTyped(t *testing.T) {
	want := Item{
		ID: "PJR-7K2M", Title: "請求書の出力が　遅い 𠮷", Type: "issue", Status: Open, Priority: "high", Path: sampleName,
		Owner: "経理", Due: "2027-02-01", RegisteredAt: "2027-01-05T09:30:00Z", Body: sampleBody[1:],
	}
	for name, text := range map[string]string{
		"clean":       sample,
		"letter case": edited("issue", "Issue", ": open", ": OPEN", "high", "High"),
		"blank lines": "\n \n" + edited("  priority", "\n  priority", "4711\n---", "4711\n\n---  "),
		"date":        edited(`"2027-02-01"`, "2027/2/1"),
		"quotes":      edited("item_status: open", `"item_status" : 'open'`),
		"alias":       edited("specdojo:\n", "level: &p high\nspecdojo:\n", "priority: high", "priority: *p"),
		"folded":      edited("owner: 経理", "owner: >\n    経理"),
	} {
		for saved, save := range savedAs {
			got := mustParse(t, save(text))
			if got.Raw = nil; !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s:\n got %+v\nwant %+v", name, saved, got, want)
			}
		}
	}
}

func TestTitle(t *testing.T) {
	for body, want := range map[string]string{
		"# pjr-7k2m: Fix it":                     "Fix it",
		"#　PJR-7K2M　全角":                          "全角",
		"# PJR-7K2M2 is no id":                   "PJR-7K2M2 is no id",
		"```sh\n# a comment\n```\n# Support C#":  "Support C#",
		"# PJR-7K2M \x1b[31mred\x1b[0m\x07 text": "red text",
		"#\u00a0PJR-7K2M\u00a0no\u00a0break":     "no break",
		"## Only a section":                      "pjr-7k2m-export",
	} {
		if got := mustParse(t, []byte(sampleFront+body)).Title; got != want {
			t.Errorf("title of %q = %q, want %q", body, got, want)
		}
	}
}

func TestParseNamesFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "empty"},
		{sampleBody, "line 2: it has no front matter"},
		{"---\nspecdojo:\n", `line 1: no "---" line`},
		{"---\n---\n", "no item_status"},
		{edited("  item_status: open", ""), "no item_status"},
		{edited(": open", ": running"), `line 8: item_status "running" is not one of open,`},
		{edited("owner: 経理", "owner: a: b"), "line 10: the front matter is not valid YAML"},
		{edited("owner: 経理", "owner: [a, b]"), "line 10: owner must be text"},
		{edited("ticket", "item_status"), "line 13: item_status is on line 8 too"},
		{edited("経理", "\x8c\x6f\x97\x9d"), "save it as UTF-8"},
		{edited("\n", "\r"), "carriage return"},
		{edited("4711", strings.Repeat("[", 50_000)), "line 13: the front matter is not valid YAML: exceeded max depth"},
		{edited("4711", "\n    "+strings.Repeat("- ", 50_000)), "line 14: the front matter is not valid YAML: exceeded max depth"},
		{edited("4711", strings.Repeat("x", maxFrontMatterSize)), "128 KiB"},
		{sample + strings.Repeat("x", MaxSize), "4 MiB"},
	} {
		_, err := Parse(sampleName, []byte(c.text))
		wantError(t, err, sampleName, c.want)
	}
}

func TestIDs(t *testing.T) {
	for in, want := range map[string]string{"7k2m": "PJR-7K2M", "Pjr-0163\n": "PJR-0163", "PJR-7K2": "", "PJR-7O2M": "", "": "", "../a": ""} {
		if got, err := ParseID(in); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseID(%q) = %q, %v", in, got, err)
		}
	}
	for in, want := range map[string]string{"a/pjr-7k2m-x-y.md": "PJR-7K2M", "pjr-7k2m.md": "PJR-7K2M", "pjr-index.md": "", "pjr-7k2m-x.md~": "", "7k2m-x.md": ""} {
		if got, ok := IDOfFile(in); got != want || ok != (want != "") {
			t.Errorf("IDOfFile(%q) = %q, %v", in, got, ok)
		}
	}
	if got, err := NewID(func(id string) bool { return id != "PJR-7K2M" }); got != "PJR-7K2M" {
		t.Errorf("the last free id = %q, %v", got, err)
	}
}

func TestParseDue(t *testing.T) {
	for _, in := range []string{
		"2027-1-25", "2027/01/25", "2027.1.25", "20270125", "2027年1月25日", "２０２７／１／２５",
		"25/1/2027", "1/25/2027", "25 jan 2027", "January 25, 2027", "2027-01-25T23:00:00-08:00",
	} {
		if got, err := ParseDue(in); got != "2027-01-25" {
			t.Errorf("ParseDue(%q) = %q, %v", in, got, err)
		}
	}
	for in, want := range map[string]string{"01/02/2027": "ambiguous: write 2027-02-01 or 2027-01-02", "2027-02-30": "not a day", "27-1-5": "full year", "soon": "not a day"} {
		_, err := ParseDue(in)
		wantError(t, err, in, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, save := range savedAs {
		f.Add(save(sample))
	}
	f.Add([]byte(edited("4711", "&a [*a, {b: !!str c}]", "経理", "|\n    x")))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if again := WithFrontMatter(raw, []byte(sample)); len(again) < MaxSize && !strings.HasPrefix(string(again), sampleFront) {
			t.Errorf("WithFrontMatter lost the front matter: %q", again)
		}
		item, err := Parse(sampleName, raw)
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.File != sampleName {
				t.Fatalf("the error doesn't name the file: %v", err)
			}
			return
		}
		if _, err := ParseStatus(string(item.Status)); err != nil || item.Title == "" || strings.ContainsAny(item.Title+item.BlockReason, "\n\x1b") {
			t.Errorf("item = %+v", item)
		}
	})
}
