package proc

import "os"

// TempDir returns the folder for temporary files. An engine outlives the shell that it has its TMPDIR from, and some shells
// take theirs with them, so it is made again.
func TempDir() string {
	_ = os.MkdirAll(os.TempDir(), 0o700) // a failure shows at its use
	return os.TempDir()
}
