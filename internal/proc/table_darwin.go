package proc

import "golang.org/x/sys/unix"

// zombie is SZOMB of <sys/proc.h>.
const zombie = 5

// scan visits every process: one call returns them all.
func scan(_ origin, visit func(entry)) error {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if all[i].Proc.P_pid > 0 {
			visit(toEntry(&all[i]))
		}
	}
	return err
}

func inspect(pid int) (entry, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return toEntry(info), true
}

func toEntry(info *unix.KinfoProc) entry {
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return entry{
		pid:     pid,
		parent:  int(info.Eproc.Ppid),
		group:   int(info.Eproc.Pgid),
		session: session,
		start:   uint64(info.Proc.P_starttime.Nano() / 1000),
		dead:    info.Proc.P_stat == zombie,
	}
}

// environment returns the arguments and variables that a process was started with, if we may see them.
func environment(pid int) []byte {
	env, _ := unix.SysctlRaw("kern.procargs2", pid)
	return env
}

// bootID is empty, since start times are dates.
func bootID() string { return "" }

// countForks is 0, since scan has no use for it.
func countForks() uint64 { return 0 }

// awaitExit leaves the waiting to wait(2).
func awaitExit(int) {}
