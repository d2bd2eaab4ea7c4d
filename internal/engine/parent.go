package engine

import (
	"bufio"
	"encoding/json"
	"log"
	"os"
	"time"

	"cdg/internal/proc"
)

// maxRestarts bounds how often the parent restarts engines that each die within restartWindow.
const (
	maxRestarts   = 10
	restartWindow = time.Minute
)

// supervise runs an engine, and another if it dies. The engine tells it each run's environment, which must never reach
// the disk, and it hands them to the next.
func supervise(root string, lock, listener *os.File) {
	environments := map[int64][]string{}
	for restarts := 0; restarts <= maxRestarts; restarts++ {
		began := time.Now()
		exit, err := runEngine(root, lock, listener, environments)
		if err != nil {
			log.Printf("cannot start the engine: %v", err)
			return
		}
		if exit == 0 || exit == exitGaveUp {
			return
		}
		log.Printf("the engine died (exit %d)", exit)
		if time.Since(began) > restartWindow {
			restarts = 0
		}
	}
	log.Printf("the engine died %d times in a row; not starting another", maxRestarts+1)
}

// environment is a message from the engine to its parent. With no Env, the run is over.
type environment struct {
	Run int64    `json:"run"`
	Env []string `json:"env,omitempty"`
}

func runEngine(root string, lock, listener *os.File, environments map[int64][]string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	handRead, handWrite, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	newsRead, newsWrite, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer newsRead.Close()
	engine, err := proc.Spawn(proc.Command{Args: []string{self, engineArg, root}, Dir: "/"}, handRead, nil, os.Stderr, lock, listener, newsWrite)
	_, _ = handRead.Close(), newsWrite.Close()
	_ = json.NewEncoder(handWrite).Encode(environments)
	_ = handWrite.Close()
	if err != nil {
		return 0, err
	}
	for news := json.NewDecoder(bufio.NewReader(newsRead)); ; {
		var e environment
		if news.Decode(&e) != nil {
			return engine.Wait()
		}
		if environments[e.Run] = e.Env; e.Env == nil {
			delete(environments, e.Run)
		}
	}
}
