package planner

import "testing"

func TestExtractFindsTheWorkflowInAMessage(t *testing.T) {
	const plan = "tasks:\n  - id: 1\n    prompt: |\n      Run:\n      ```sh\n      make\n      ```\n"
	for name, message := range map[string]string{
		"bare":            "\n" + plan + "\n\n",
		"fenced":          "```yaml\n" + plan + "```",
		"among prose":     "Here it is.\n\n```\n" + plan + "```\n\nRun it with:\n```sh\ncdg run\n```\n",
		"the later block": "```yaml\ntasks: []\n```\nOr rather:\n````yaml\n" + plan + "````\n",
		"never closed":    "```yaml\n" + plan,
	} {
		if got := Extract(message); got != plan {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
