package proc

import (
	"os"
	"strings"
)

// AncestorsGetenv returns a variable of the nearest process above this one that was started with it.
func AncestorsGetenv(name string) string {
	for pid := os.Getppid(); pid > 1; {
		if value := Getenv(strings.Split(string(environment(pid)), "\x00"), name); value != "" {
			return value
		}
		e, _ := inspect(pid)
		pid = e.parent
	}
	return ""
}
