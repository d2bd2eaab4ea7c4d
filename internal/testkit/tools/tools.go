// Package tools finds the outside programs that tests need.
package tools

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of program. If it is not on PATH the test is skipped, or fails when CDG_TEST_REQUIRE_TOOLS=1.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err == nil {
		return path
	}
	if os.Getenv("CDG_TEST_REQUIRE_TOOLS") == "1" {
		t.Fatalf("cannot run this test: %s is not on PATH, and CDG_TEST_REQUIRE_TOOLS=1", program)
	}
	t.Skipf("skipped: this test needs %s on PATH", program)
	return ""
}
