package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestValidModesAndWhetherTheyAsk(t *testing.T) {
	for _, c := range []struct {
		protocol Protocol
		mode     string
		asks     bool
	}{
		{Claude, "", true},
		{Claude, "askForPermissions", true},
		{Claude, EditMode(Claude), true},
		{Claude, "yolo", false},
		{Claude, "dontAsk", false},
		{Codex, "", true},
		{Codex, EditMode(Codex), true},
		{Codex, "dangerously-bypass-approvals-and-sandbox", false},
		{Codex, "auto", false},
		{Codex, "network_access=true, sandbox=workspace-write, search=false, ask-for-approval=never", false},
		{ACP, EditMode(ACP), true},
		{ACP, "yolo", false},
		{Text, EditMode(Text), false},
	} {
		if err := CheckMode(c.protocol, c.mode); err != nil || CanAsk(Agent{Protocol: c.protocol, Mode: c.mode}) != c.asks {
			t.Errorf("%+v: the error is %v, or CanAsk disagrees", c, err)
		}
	}
}

func TestBadModesNameTheCause(t *testing.T) {
	for _, c := range []struct {
		protocol   Protocol
		mode, want string
	}{
		{Claude, "accept edits", "one word"},
		{Claude, "--help", "one word"},
		{Claude, "sandbox=read-only", "one word"},
		{Codex, "acceptEdits", "not a mode of Codex"},
		{Codex, "yolo,search=true", "alone"},
		{Codex, "search=true,", "not a mode of Codex"},
		{Codex, "search=true,search=true", "twice"},
		{Codex, "sandbox=write", "workspace-write"},
		{Codex, "network_access=true", "needs sandbox=workspace-write"},
		{ACP, "auto edit", "id of a mode"},
		{Text, "yolo", "no mode"},
	} {
		if err := CheckMode(c.protocol, c.mode); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: the error is %v", c, err)
		}
	}
}

func TestInstalledLooksAtTheGivenPath(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "gemini"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		a, ok := Builtin(name)
		if installed := a.Installed([]string{"PATH=" + bin}); !ok || installed != (name == "gemini") {
			t.Errorf("%s: built in %v, installed %v", name, ok, installed)
		}
	}
}
