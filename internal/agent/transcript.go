package agent

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"cdg/internal/plain"
)

// say writes to the log.
func (c *conversation) say(text string) {
	if text = strings.TrimRight(plain.Text(text), " \t\n"); text != "" {
		c.turn.OnText(text)
	}
}

// sayMessage logs what the agent said, which is its last message until it says more.
func (c *conversation) sayMessage(text string) {
	if strings.TrimSpace(text) != "" {
		c.out.Message = text
		c.say(text)
	}
}

func (c *conversation) sayCommand(command string) { c.say("$ " + excerpt(command)) }

func (c *conversation) sayTool(tool, subject string) { c.say(tool + " " + plain.Line(subject, 200)) }

// sayOutput logs the start and end of what a tool printed.
func (c *conversation) sayOutput(text string) { c.say(prefixLines("  ", excerpt(text))) }

func excerpt(text string) string {
	e := plain.NewExcerpt(2000, 2000)
	_, _ = io.WriteString(e, strings.TrimRight(text, "\n"))
	return e.String()
}

func prefixLines(prefix, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}

// describeEdit shows the replacement of text in a file, without the lines at either end that stay the same.
func describeEdit(path, before, after string) string {
	old, now := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return strings.TrimSuffix(path+"\n"+prefixLines("-", strings.Join(old, ""))+prefixLines("+", strings.Join(now, "")), "\n")
}

// describeInput shows a tool's arguments as lines of "name: value", in their order.
func describeInput(input json.RawMessage) string {
	decoder := json.NewDecoder(bytes.NewReader(input))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return ""
	}
	var lines []string
	for decoder.More() {
		key, _ := decoder.Token()
		name, _ := key.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		text := string(value)
		decodeLoosely(value, &text)
		lines = append(lines, name+": "+text)
	}
	return strings.Join(lines, "\n")
}
