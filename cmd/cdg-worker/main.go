// Command cdg-worker does the stages of cdg's tasks that have runOn. An engine also starts it, to hand those stages out.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"cdg/internal/project"
	"cdg/internal/version"
	"cdg/internal/worker"
	"cdg/internal/workflow"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "cdg-worker:", err)
		os.Exit(1)
	}
}

const usage = "cdg-worker --temporal HOST:PORT --queue NAME [--slots N]"

func run() error {
	var o worker.Options
	host, _ := os.Hostname()
	flag.StringVar(&o.Address, "temporal", "", "the Temporal server, as `HOST:PORT`")
	flag.StringVar(&o.Namespace, "namespace", "", "the Temporal namespace (default that of Temporal's own configuration)")
	flag.StringVar(&o.Queue, "queue", "", "do the tasks whose runOn is this `NAME`")
	flag.IntVar(&o.Slots, "slots", 1, "how many jobs run at once")
	flag.StringVar(&o.Name, "name", host, "what status calls this worker")
	flag.StringVar(&o.Dir, "dir", "", "the folder for clones and workspaces (default cdg-worker/QUEUE@NAME in the user's cache)")
	flag.DurationVar(&o.Checkpoint, "checkpoint", 10*time.Second, "how often a working agent's files are pushed, if they have changed")
	key := flag.String("dispatch", "", "for cdg's own use: hand out the jobs of the run with this `KEY`")
	showVersion := flag.Bool("version", false, "print the version")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Do the stages of cdg's tasks that have runOn.\n\nUsage: %s\n\nFlags, with one dash or two:\n", usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	o.Queue = strings.ToLower(o.Queue)
	switch {
	case *showVersion:
		fmt.Println("cdg-worker", version.String())
		return nil
	case o.Address == "" || flag.NArg() > 0 || o.Queue == "" && *key == "":
		return errors.New("usage: " + usage + "; see --help")
	case *key != "":
		return worker.Dispatch(o.Server, *key, os.Stdin, os.Stdout)
	case !workflow.IsQueue(o.Queue):
		return errors.New("--queue takes up to 64 letters, digits, dots, dashes and underscores, other than local")
	case o.Slots < 1 || o.Checkpoint <= 0 || o.Name == "":
		return errors.New("--slots and --checkpoint must be more than 0, and --name not empty")
	}
	if o.Dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("cannot choose a folder: %w\n  Name one with  --dir", err)
		}
		o.Dir = filepath.Join(cache, "cdg-worker", o.Queue+"@"+o.Name)
	}
	o.Dir = project.Resolve(o.Dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return worker.Serve(ctx, o)
}
