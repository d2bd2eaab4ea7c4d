package stage

import "testing"

func TestOnlyTheMergesOwnMarkersCount(t *testing.T) {
	const before = "Heading\n=======\n<<<<<<< HEAD\n"
	const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> c0ffee\n"
	const diff3 = "<<<<<<< HEAD\na\n||||||| base\nx\n=======\nb\n>>>>>>> c0ffee:new name\n"
	const long = "<<<<<<<<< HEAD\r\na\r\n=========\r\nb\r\n>>>>>>>>> c0ffee\r\n"
	for _, c := range []struct {
		name, merged, now string
		want              bool
	}{
		{"resolved", conflict, "ab\n", false},
		{"untouched", conflict, conflict, true},
		{"one of two resolved", conflict + conflict, conflict, true},
		{"look-alikes stay", before + conflict, before + "ab\n", false},
		{"a separator beside a look-alike", before + conflict, before + "a\n=======\nb\n", true},
		{"an opening beside a look-alike", before + conflict, before + "<<<<<<< HEAD\nab\n", true},
		{"a closing that lost its label", conflict, "ab\n>>>>>>>", true},
		{"a longer rule", conflict, "ab\n========\n", false},
		{"the base's marker", diff3, "a\n||||||| base\n", true},
		{"another marker size, with CRLF", long, "a\r\n=========\r\n", true},
		{"a heading, with another marker size", long, "Heading\r\n=======\r\n", false},
		{"no marker was written", before, before + before, false},
	} {
		if got := keepsMarker([]byte(c.now), []byte(c.merged), "c0ffee"); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
