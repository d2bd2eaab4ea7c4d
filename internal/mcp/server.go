// Package mcp serves a project to an agent over the Model Context Protocol. It has no tool for a verdict, an approval or
// an override, which are a person's.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cdg/internal/api"
	"cdg/internal/version"
)

const instructions = `cdg runs a graph of tasks through coding agents, side by side, each on its own Git branch.
Write a workflow to .codedag/dags/NAME.yaml as  tasks: [{id, title, prompt, dependencies}],  then validate, submit, and follow it with status.
An agent is told its task's prompt and nothing else. Approvals, verdicts and merging are the user's: show them the commands that status gives as "next".`

type server struct {
	*sdk.Server
	dir string
	env []string
}

// Serve answers one client until its input ends. Each call finds the project of dir afresh, so it may be made later.
func Serve(ctx context.Context, dir string, env []string, in io.ReadCloser, out io.Writer) error {
	s := server{dir: dir, env: api.WithTaskMark(env), Server: sdk.NewServer(
		&sdk.Implementation{Name: "cdg", Version: version.String()},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)}
	s.addWorkflowTools()
	s.addRegisterTools()
	if err := s.Run(ctx, &sdk.IOTransport{Reader: in, Writer: unclosed{out}}); err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot go on with the MCP client: %w", err)
	}
	return nil // a signal is how some clients say goodbye
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// What a tool does, for a client that decides from this whether to ask its user.
func reads() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
}

func writes(replaces bool) *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{DestructiveHint: &replaces, OpenWorldHint: new(false)}
}

// add serves a tool. What it returns goes to the agent as it is if it is a string, and otherwise as JSON.
func add[In any](s server, tool sdk.Tool, call func(context.Context, *api.Client, In) (any, error)) {
	sdk.AddTool(s.Server, &tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		c, err := api.Open(s.dir, s.env)
		if err != nil {
			return nil, nil, err
		}
		defer c.Close()
		answer, err := call(ctx, c, in)
		if err != nil {
			return nil, nil, errors.New(bounded(err.Error()))
		}
		text, ok := answer.(string)
		if !ok {
			data, err := json.Marshal(answer)
			if err != nil || len(data) <= maxAnswer {
				return nil, json.RawMessage(data), err
			}
			text = bounded(string(data))
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil, nil
	})
}
