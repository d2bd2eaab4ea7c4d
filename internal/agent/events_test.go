package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"cdg/internal/agent/catalog"
)

func TestLongValueIsShortenedAndItsNeighboursKept(t *testing.T) {
	for name, value := range map[string]string{
		"array":  "[" + strings.Repeat(`{"a":["]}\"",1]},`, 1<<20) + "0]",
		"object": "{" + strings.Repeat(`"key":{"a":"}"},`, 1<<20) + `"z":0}`,
		"texts":  "[" + strings.Repeat(`"`+strings.Repeat("x", 300<<10)+`",`, 50) + "0]",
	} {
		ev := newEventReader(strings.NewReader(`{"turn":{"before":1,"long":` + value + `,"status":"failed"}}` + "\n")).next()
		var got struct {
			Turn struct {
				Before int
				Status string
			}
		}
		if err := errors.Join(ev.err, json.Unmarshal(ev.data, &got)); err != nil || got.Turn.Before != 1 || got.Turn.Status != "failed" {
			t.Errorf("%s: read %+v, %v", name, got, err)
		}
		if len(ev.data) > maxObject || ev.cut < len(value)-maxObject {
			t.Errorf("%s: kept %d bytes and cut %d", name, len(ev.data), ev.cut)
		}
	}
}

func TestEventThatCannotBeShortenedIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		`{"a":` + strings.Repeat("[", 1<<20):      "nested",
		`{"a":` + strings.Repeat("1", maxEvent*2): "longer than",
	} {
		if ev := newEventReader(strings.NewReader(line + "\n")).next(); ev.err == nil || !strings.Contains(ev.err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", ev.err, want)
		}
	}
}

// FuzzShortener puts a string's cut at every place in a value, and splits the input at every place too.
func FuzzShortener(f *testing.F) {
	for room := range uint8(24) {
		f.Add([]byte(`"a\\\"\u00e9日本\ud83d\ude00\n"`), room, room)
	}
	f.Add([]byte(`{"a":[1,{"b":"]"}],"c":null}`), uint8(0), uint8(3))
	f.Fuzz(func(t *testing.T, value []byte, room, split uint8) {
		if !json.Valid(value) || !utf8.Valid(value) || len(value) > maxDepth {
			return
		}
		var whole shortener
		if err := whole.write(value); err != nil || !bytes.Equal(whole.out, value) {
			t.Fatalf("%s became %s, %v", value, whole.out, err)
		}
		if value[0] != '"' {
			return
		}
		var s shortener
		at := 1 + int(split)%len(value)
		for _, part := range [][]byte{[]byte(`{"a":"`), bytes.Repeat([]byte("x"), maxString-int(room)), value[1:at], value[at:], []byte(`,"b":2}`)} {
			if err := s.write(part); err != nil {
				t.Fatal(err)
			}
		}
		var got struct{ B int }
		if err := json.Unmarshal(s.out, &got); err != nil || got.B != 2 || !utf8.Valid(s.out) || len(s.out) > maxString+100 {
			t.Fatalf("%s ends as %s, %v", value, s.out[maxString-int(room):], err)
		}
	})
}

// FuzzStream plays any output to each adapter. None may crash, log a control sequence, or succeed without its success event.
func FuzzStream(f *testing.F) {
	for _, s := range streams() {
		f.Add(s.speech + "\n" + s.success)
		f.Add(strings.Replace(s.speech, "TEXT", `\u001b[2J`, 1) + "\n" + s.failure)
	}
	for _, line := range []string{
		`{"type":"control_request","request_id":"R","request":{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":[{"question":"q"}]}}}`,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"a","old_string":"b"}}]}}`,
		`{"id":0,"method":"item/tool/requestUserInput","params":{"questions":[{"id":"q","options":[{"label":"a"}]}]}}`,
		`{"method":"item/started","params":{"item":{"type":"fileChange","changes":[{"path":"a","kind":{"type":"add"},"diff":"b"}]}}}`,
		`{"id":0,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"C","content":[{"type":"diff","path":"a","newText":"b"}]}}}`,
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, output string) {
		for protocol, s := range streams() {
			c := &conversation{turn: Turn{Agent: catalog.Agent{Protocol: protocol}}, input: make(chan []byte, maxBacklog)}
			c.turn.OnText = func(text string) {
				if strings.ContainsAny(text, "\x1b\r\x00") || !utf8.ValidString(text) {
					t.Errorf("%s logged %q", protocol, text)
				}
			}
			c.turn.fillCallbacks()
			d := map[catalog.Protocol]dialect{catalog.Claude: newClaude(c), catalog.Codex: newCodex(c), catalog.ACP: newACP(c)}[protocol]
			d.begin()
			events := newEventReader(io.MultiReader(strings.NewReader(strings.Join(s.opening, "\n")+"\n"), strings.NewReader(output)))
			for c.out.Ending == "" && c.receive(d, events.next()) {
				for c.askNext(t.Context()); c.approvals.asked != nil; c.askNext(t.Context()) {
					c.answered(t.Context(), d, <-c.approvals.answer)
				}
			}
			word := map[catalog.Protocol]string{catalog.Claude: `"success"`, catalog.Codex: `"completed"`, catalog.ACP: `"end_turn"`}[protocol]
			if c.out.Ending == Succeeded && !strings.Contains(output, word) && !strings.Contains(output, `\u`) {
				t.Errorf("%s succeeded without %s", protocol, word)
			}
		}
	})
}
