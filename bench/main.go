// Command bench times cdg beside the floor: a script of the least Git work that gives the same refs and trees.
//
//	go run ./bench [-only REGEXP] [-rounds N] [-peers DIR] [-cdg BINARY]
//
// Run it from the repository's root. It prints a Markdown table; docs/performance.md explains the rows.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// bench is one run of the benchmark. Any failure ends it, since a figure for work that wasn't done means nothing.
type bench struct {
	dir, cdg, peers string
	env             []string
	rounds          int
	verbose         bool
	templates       map[string]string
}

// group is some rows that share their set-up.
type group struct {
	name string
	run  func(*bench)
}

var groups = []group{
	{"runs-200", func(b *bench) { b.runs(small) }},
	{"runs-20000", func(b *bench) { b.runs(large) }},
	{"runs-go-src", func(b *bench) { b.warmRuns(goSource) }},
	{"runs-history", func(b *bench) { b.warmRuns(longHistory) }},
	{"runs-dependencies", func(b *bench) { b.warmRuns(dependencies) }},
	{"peers-200", func(b *bench) { b.againstPeers(small, b.rounds) }},
	{"peers-20000", func(b *bench) { b.againstPeers(large, min(b.rounds, 3)) }},
	{"handover", (*bench).handover},
	{"scale", (*bench).scale},
	{"validate", (*bench).validate},
	{"status", (*bench).status},
	{"logs", (*bench).logs},
	{"agents", (*bench).manyAgents},
	{"verdict", (*bench).verdict},
	{"snapshots", (*bench).snapshots},
	{"register", (*bench).register},
	{"resume", (*bench).resume},
	{"remote", (*bench).remote},
	{"front-ends", (*bench).frontEnds},
}

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "run the groups whose name matches this")
	b := &bench{templates: map[string]string{}}
	flag.IntVar(&b.rounds, "rounds", 7, "how often each thing is timed; the median counts")
	flag.StringVar(&b.peers, "peers", "", "a folder in which npm has installed ralphy-cli and @ai-hero/sandcastle")
	flag.StringVar(&b.cdg, "cdg", "", "the binary to time, in place of one built from this checkout")
	flag.BoolVar(&b.verbose, "v", false, "print the time of each round too")
	flag.Parse()
	wanted := must(regexp.Compile(*only))

	b.dir = must(filepath.EvalSymlinks(must(os.MkdirTemp("", "cdg-bench-"))))
	defer os.RemoveAll(b.dir)
	check(os.Mkdir(filepath.Join(b.dir, "bin"), 0o700))
	if b.cdg == "" {
		b.cdg = filepath.Join(b.dir, "bin", "cdg")
		execute(".", nil, "go", "build", "-o", b.cdg, "./cmd/cdg")
	}
	b.cdg = must(filepath.Abs(b.cdg))
	b.env = []string{
		"PATH=" + filepath.Join(b.dir, "bin") + ":" + os.Getenv("PATH"), "HOME=" + filepath.Join(b.dir, "home"), "GIT_CONFIG_NOSYSTEM=1",
		"DO_NOT_TRACK=1", "BENCH=" + b.dir,
	}
	write(filepath.Join(b.dir, "home", ".gitconfig"), "[user]\nname = bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n")
	b.installScripts()

	fmt.Printf("%s/%s, %d cores, %s, %s; the median of %d rounds.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(),
		runtime.Version(), b.in(b.dir, "git", "version"), b.rounds)
	fmt.Println("| Work | cdg | Compared with | Ratio | Target | Met |\n|---|---|---|---|---|---|")
	for _, g := range groups {
		if wanted.MatchString(g.name) {
			g.run(b)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// medians times several things in turn, round after round, so that a busy moment of the machine hits them all.
func (b *bench) medians(rounds int, things ...func(round int) time.Duration) []time.Duration {
	times := make([][]time.Duration, len(things))
	for round := range rounds {
		for i, thing := range things {
			times[i] = append(times[i], thing(round))
		}
	}
	result := make([]time.Duration, len(things))
	for i := range times {
		if b.verbose {
			log.Print(times[i])
		}
		result[i] = median(times[i])
	}
	return result
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func row(work, cdg, other, ratio, target string, met bool) {
	verdict := map[bool]string{true: "yes", false: "**no**"}[met]
	if target == "" {
		verdict = ""
	}
	fmt.Println("| " + strings.Join([]string{work, cdg, other, ratio, target, verdict}, " | ") + " |")
}

func milliseconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", float64(d)/1e6)
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}

// ratioRow compares cdg with something that it may take at most limit times as long as.
func ratioRow(work string, cdg time.Duration, name string, other time.Duration, limit float64) {
	ratio := float64(cdg) / float64(other)
	row(work, milliseconds(cdg), name+": "+milliseconds(other), fmt.Sprintf("%.2f", ratio), fmt.Sprintf("≤ %.2g", limit), ratio <= limit)
}

// limitRow compares a command with a limit in time, and shows it beside what starting the binary costs.
func (b *bench) limitRow(work string, p *project, limit time.Duration, args ...string) {
	times := b.medians(5*b.rounds,
		func(int) time.Duration { return timed(func() { p.cdg(args...) }) },
		func(int) time.Duration { return timed(func() { p.cdg("version") }) })
	target := ""
	if limit > 0 {
		target = "≤ " + limit.String()
	}
	row(work, milliseconds(times[0]), "`cdg version`: "+milliseconds(times[1]), fmt.Sprintf("%.2f", float64(times[0])/float64(times[1])), target, times[0] <= limit)
}

func memoryRow(work string, megabytes, limit int) {
	row(work, fmt.Sprintf("%d MB", megabytes), "", "", fmt.Sprintf("< %d MB", limit), megabytes < limit)
}
