// Command cdg runs a graph of tasks through coding agents, side by side, each on its own Git branch.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"cdg/internal/api"
	"cdg/internal/cli"
)

func main() {
	api.ServeIfEngine(os.Args)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Main(ctx, os.Args[1:], cli.System{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Env: os.Environ()}))
}
