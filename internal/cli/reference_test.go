package cli

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write docs/commands.md again")

func commandTree() *cobra.Command {
	return newApp(System{Out: io.Discard, Err: io.Discard, Env: []string{}}).root()
}

// documented returns the commands under cmd in the order of the help, without those that cobra adds for each shell.
func documented(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && cmd.Name() != "completion" {
			all = append(append(all, sub), documented(sub)...)
		}
	}
	return all
}

func TestTheReferenceMatchesTheCommands(t *testing.T) {
	const file = "../../docs/commands.md"
	want := reference(commandTree())
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Fatalf("docs/commands.md doesn't match the commands (%v)\n  To write it again:  go test ./internal/cli -update", err)
	}
}

const referenceStart = `# Commands

<!-- Made from the commands by: go test ./internal/cli -update -->

Every command shows its part of this page with --help. Data goes to standard output; progress, remarks and errors go to
standard error. Colour and questions need a terminal, and NO_COLOR turns colour off. Without a terminal, a question is an
error that names the flag that answers it.

`

func reference(root *cobra.Command) string {
	var index, pages strings.Builder
	spellings := map[string][]string{}
	for _, cmd := range documented(root) {
		main := cmp.Or(cmd.Annotations[sameAsKey], cmd.CommandPath())
		for _, name := range append([]string{cmd.Name()}, cmd.Aliases...) {
			if path := cmd.Parent().CommandPath() + " " + name; path != main {
				spellings[main] = append(spellings[main], "`"+path+"`")
			}
		}
	}
	for _, cmd := range documented(root) {
		path := cmd.CommandPath()
		if cmd.Annotations[sameAsKey] != "" {
			continue
		}
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", path, strings.ReplaceAll(path, " ", "-"), markdown(cmd.Short))
		fmt.Fprintf(&pages, "\n## %s\n\n", path)
		if !cmd.HasSubCommands() {
			fmt.Fprintf(&pages, "`%s`\n\n", cmd.UseLine())
		}
		pages.WriteString(markdown(strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+"."))) + "\n")
		if len(spellings[path]) > 0 {
			fmt.Fprintf(&pages, "\nAlso %s.\n", strings.Join(spellings[path], ", "))
		}
		if cmd.HasAvailableLocalFlags() {
			pages.WriteString("\n| Flag | Meaning |\n|---|---|\n")
			cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { pages.WriteString(flagRow(f)) })
		}
		if cmd.Example != "" {
			fmt.Fprintf(&pages, "\n```sh\n%s\n```\n", strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n"))
		}
	}
	return fmt.Sprintf("%s```text\n%s\n```\n\n| Command | Does |\n|---|---|\n%s%s", referenceStart, exitCodeHelp(), &index, &pages)
}

func flagRow(f *pflag.Flag) string {
	if f.Hidden {
		return ""
	}
	value, usage := pflag.UnquoteUsage(f)
	names := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		names = "-" + f.Shorthand + ", " + names
	}
	if strings.Trim(f.DefValue, "0[]s") != "" && f.DefValue != "false" {
		usage += " (default " + f.DefValue + ")"
	}
	cell := strings.NewReplacer("|", `\|`).Replace
	return fmt.Sprintf("| `%s` | %s |\n", cell(names), cell(markdown(usage)))
}

func markdown(text string) string { return strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(text) }

// Each line of an example that starts with cdg must name a command, and give it flags and arguments that it takes.
func TestExamplesParse(t *testing.T) {
	root := commandTree()
	for _, cmd := range append(documented(root), root) {
		for line := range strings.Lines(cmd.Example) {
			words := exampleWords(line)
			if len(words) == 0 || words[0] != "cdg" {
				continue
			}
			found, rest, err := commandTree().Find(words[1:])
			if err == nil {
				err = found.ParseFlags(rest)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil || found.HasSubCommands() {
				t.Errorf("%s has an example that names no command, or misuses one (%v): %s", cmd.CommandPath(), err, line)
			}
		}
	}
}

// exampleWords splits the first command of a line, which ends at a shell operator or at the gap before a comment.
func exampleWords(line string) (words []string) {
	line, _, _ = strings.Cut(strings.TrimSpace(line), "  ")
	quote := rune(0)
	for _, word := range strings.FieldsFunc(line, func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return r == ' ' && quote == 0
	}) {
		if strings.ContainsAny(word[:1], "|>&#;") {
			break
		}
		words = append(words, word)
	}
	return words
}
