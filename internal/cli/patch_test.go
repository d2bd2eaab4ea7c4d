package cli

import (
	"strings"
	"testing"
)

func TestAPatchOnATerminalSpellsOutControlsHoweverItIsCut(t *testing.T) {
	const patch = "diff --git a/x b/x\n+++ b/x\n@@ -0,0 +1 @@\n+\t日本\x1b]0;title\a\u009b\u202e\xff\r\n"
	const want = "diff --git a/x b/x\n+++ b/x\n@@ -0,0 +1 @@\n+\t日本\\x1b]0;title\\x07\\u009b\\u202e\\xff\\x0d\n"
	for cut := range len(patch) {
		var got strings.Builder
		view := newPatchView(&printer{to: &got})
		_, _ = view.Write([]byte(patch[:cut]))
		_, _ = view.Write([]byte(patch[cut:]))
		if view.flush(); got.String() != want {
			t.Fatalf("cut at %d: got %q", cut, got.String())
		}
	}
}

func TestARemovedLineIsNotTakenForAHeader(t *testing.T) {
	var got strings.Builder
	view := newPatchView(&printer{to: &got, coloured: true})
	_, _ = view.Write([]byte("--- a/x\n@@\n--- text\n"))
	if view.flush(); got.String() != "\x1b[1m--- a/x\x1b[m\n\x1b[36m@@\x1b[m\n\x1b[31m--- text\x1b[m\n" {
		t.Errorf("got %q", got.String())
	}
}
