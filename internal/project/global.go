package project

import (
	"os"
	"path/filepath"
	"strings"
)

// GlobalHomeEnv names the variable that moves the global folder from ~/.codedag.
const GlobalHomeEnv = "CODEDAG_GLOBAL_HOME"

// IsGlobalHome reports whether dir is the global folder, or its default place.
// Such a folder is never a project's, even if the home folder is a repository.
func IsGlobalHome(dir string) bool {
	dir = Resolve(dir)
	return dir == globalHome() || dir == Resolve(filepath.Join(userHome(), DirName))
}

func globalHome() string {
	dir := os.Getenv(GlobalHomeEnv)
	if dir == "" {
		dir = "~/" + DirName
	}
	// A quoted assignment or an env file leaves the tilde unexpanded.
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		dir = filepath.Join(userHome(), rest)
	}
	return Resolve(dir)
}

// userHome is $HOME, which a service or a container may lack. The pool can be
// made again from Git, so it then goes where temporary files outlive a reboot.
func userHome() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	return filepath.Join("/var/tmp", userFolder())
}
