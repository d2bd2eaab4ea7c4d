package proc

import "os"

// Identity names one process for good, as a pid alone does not.
type Identity struct {
	Pid int `json:"pid"`
	// Start is the start time, in the system's own unit.
	Start uint64 `json:"start"`
	// Boot tells boots apart, on a system whose start times count from the boot.
	Boot string `json:"boot,omitempty"`
}

// Self returns the identity of this process.
func Self() Identity {
	e, _ := inspect(os.Getpid())
	return Identity{Pid: os.Getpid(), Start: e.start, Boot: bootID()}
}

// Alive reports whether that very process still runs.
func Alive(id Identity) bool {
	e, ok := inspect(id.Pid)
	return ok && !e.dead && e.start == id.Start && id.Boot == bootID()
}
