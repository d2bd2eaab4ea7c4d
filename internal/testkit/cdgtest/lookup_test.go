package cdgtest

import "testing"

func TestLookupFollowsEachKindOfStep(t *testing.T) {
	const document = `{"name": "a<b", "tokens": 12345678, "tasks": [{"id": 2, "ok": true}, {"id": 7, "files": ["x"]}]}`
	for path, want := range map[string]string{
		"name": "a<b", "tokens": "12345678", "tasks.0.ok": "true", "tasks.id=7.files": `["x"]`, "tasks.*.id": "[2,7]",
		"tasks.length": "2", "tasks.2.id": "", "tasks.id=9.id": "", "tasks.id": "", "none.deeper": "",
	} {
		if got, err := Lookup(document, path); got != want || err != nil {
			t.Errorf("%s is %q, %v; want %q", path, got, err, want)
		}
	}
	for _, bad := range []string{"", "Submitted.", "{} and a remark"} {
		if _, err := Lookup(bad, "."); err == nil {
			t.Errorf("%q passed for JSON", bad)
		}
	}
}
