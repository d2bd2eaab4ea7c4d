package plain

import (
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"
)

var texts = map[string]string{
	"a\tb\n日本語 👩‍💻":                          "a\tb\n日本語 👩‍💻",
	"\x1b[1;31mred\x1b[0m":                   "red",
	"\x1b]0;title\alink":                     "link",
	"\x1b]8;;http://x\x1b\\a\x1b]8;;\x1b\\b": "ab",
	"a\x1b]0;never ends\nb":                  "a\nb",
	"a\x1b[\nb":                              "a\nb",
	"10%\r20%\r\nend\r":                      "10%\n20%\nend\n",
	"a\x00\a\b\x7f\u009bb":                   "ab",
	"a\u202eb\u2066c":                        "abc",
	"a\xffb\xe6\x97":                         "a\uFFFDb\uFFFD",
}

func TestTextKeepsOnlyText(t *testing.T) {
	for in, want := range texts {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for in := range texts {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		got := Text(in)
		control := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || 0x7f <= r && r <= 0x9f || r == 0x202e }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, control) || Text(got) != got {
			t.Errorf("Text(%q) = %q", in, got)
		}
		if strings.Count(got, "\n") < strings.Count(in, "\n") {
			t.Errorf("Text(%q) = %q lost a line", in, got)
		}
	})
}

func TestLineIsOneShortLine(t *testing.T) {
	for _, c := range []struct {
		in   string
		max  int
		want string
	}{
		{" a\r\n\tb\u2028\x1b[1mc\n", 5, "a b c"},
		{"日本語です", 4, "日本語…"},
		{"ab", 1, "…"},
		{"no limit", 0, "no limit"},
	} {
		if got := Line(c.in, c.max); got != c.want {
			t.Errorf("Line(%q, %d) = %q, want %q", c.in, c.max, got, c.want)
		}
	}
}

func TestAShellReadsAQuotedWordBack(t *testing.T) {
	for _, word := range []string{"", "a b", "it's", `$HOME "x" \`, "`echo a`", "a\nb", "*", "~", "#", "a;b", "日本語"} {
		out, err := exec.Command("sh", "-c", "printf '<%s>' "+ShellQuote(word)+" end").Output()
		if err != nil || string(out) != "<"+word+"><end>" {
			t.Errorf("%q came back as %q: %v", word, out, err)
		}
	}
	if got := ShellQuote("cdg/a-b.yaml"); got != "cdg/a-b.yaml" {
		t.Errorf("needless quotes: %s", got)
	}
}

// dribble writes s in pieces of random size.
func dribble(w io.Writer, s string, random *rand.Rand, most int) {
	for s != "" {
		n := min(len(s), 1+random.IntN(most))
		_, _ = w.Write([]byte(s[:n]))
		s = s[n:]
	}
}

func TestLinesDoNotDependOnHowTheyArrive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	full := strings.Repeat("x", maxLine)
	for in, want := range map[string]string{
		"": "",
		"\n\na\r\n\r\nb\r\x1b[1m日本\x1b[0m語": "\n\na\n\nb\n日本語\n",
		"a\n" + full + "\nb\n":              "a\n" + full + "\nb\n",
		"a\n" + full + full + "yz\r\nb":     "a\n" + full + " [… 65538 bytes cut]\nb\n",
		full[1:] + "日":                      full[1:] + " [… 3 bytes cut]\n",
	} {
		for _, most := range []int{1, 3, 1000, 1 << 20} {
			var got strings.Builder
			w := NewLineWriter(func(text string) { got.WriteString(text + "\n") })
			dribble(w, in, random, most)
			if err := w.Close(); err != nil || got.String() != want {
				t.Errorf("%.30q in pieces of %d: got %.30q, %d bytes", in, most, got.String(), got.Len())
			}
		}
	}
}

func TestAnExcerptSaysWhatItLeftOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for in, want := range map[string]string{
		"short":                                 "short",
		"日本語日本x":                                "日本語日本x",
		"12345678" + "----------" + "abcdefgh":  "12345678\n[… 10 bytes left out]\nabcdefgh",
		"first\nsecond\nthird\nfourth\nlast!\n": "first\n[… 20 bytes left out]\nlast!\n",
		"日本語" + strings.Repeat("-", 100) + "日本語": "日本\n[… 106 bytes left out]\n本語",
		"\x1b[1mab": "ab",
	} {
		for _, most := range []int{1, 5, 1000} {
			e := NewExcerpt(8, 8)
			if dribble(e, in, random, most); e.String() != want {
				t.Errorf("%q in pieces of %d: got %q, want %q", in, most, e.String(), want)
			}
		}
	}
}

func TestAnEndlessLineTakesNoMoreMemory(t *testing.T) {
	piece := []byte(strings.Repeat("x", 1<<20))
	for _, w := range []io.Writer{NewLineWriter(nil), NewExcerpt(100, 100)} {
		flood := func() {
			for range 20 {
				_, _ = w.Write(piece)
			}
		}
		if allocations := testing.AllocsPerRun(3, flood); allocations > 0 {
			t.Errorf("%T allocates %v times for every 20 MB", w, allocations)
		}
	}
}

func BenchmarkLineWriter(b *testing.B) {
	for name, line := range map[string]string{
		"ascii":   strings.Repeat("x", 79) + "\n",
		"colour":  "\x1b[32m" + strings.Repeat("x", 70) + "\x1b[0m\n",
		"endless": strings.Repeat("x", 80),
	} {
		b.Run(name, func(b *testing.B) {
			piece, w := []byte(strings.Repeat(line, 400)), NewLineWriter(func(string) {})
			b.SetBytes(int64(len(piece)))
			for b.Loop() {
				_, _ = w.Write(piece)
			}
		})
	}
}
