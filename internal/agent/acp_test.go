package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cdg/internal/agent/catalog"
)

func TestACPModesApproveNoMoreThanTheySay(t *testing.T) {
	s := streams()[catalog.ACP]
	for _, c := range []struct{ mode, kind, path, want string }{
		{"acceptEdits", "edit", "new/file", "yes"},
		{"acceptEdits", "delete", "file", "yes"},
		{"acceptEdits", "execute", "file", "no"},
		{"acceptEdits", "edit", "../file", "no"},
		{"acceptEdits", "edit", t.TempDir(), "no"},
		{"acceptEdits", "edit", "out/file", "no"},
		{"acceptEdits", "edit", "out/../file", "no"},
		{"acceptEdits", "edit", "dangling", "no"},
		{"acceptEdits", "edit", ".Git/config", "no"},
		{"", "edit", "file", "no"},
		{"yolo", "execute", "file", "yes"},
	} {
		// The request names only the call; an earlier update says what it is.
		call := acpUpdate(fmt.Sprintf(`{"sessionUpdate":"tool_call","toolCallId":"C","title":"t","kind":%q,"locations":[{"path":%q}]}`, c.kind, c.path))
		request := `{"id":0,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"C"},"options":[` +
			`{"optionId":"ever","name":"n","kind":"allow_always"},{"optionId":"yes","name":"n","kind":"allow_once"},{"optionId":"no","name":"n","kind":"reject_once"}]}}`
		p := scripted(t, catalog.ACP, prints(s.opening...)+prints(call, request)+"head -n 4 >input\n"+prints(s.success))
		p.Agent.Mode = c.mode
		for name, target := range map[string]string{"out": t.TempDir(), "dangling": filepath.Join(t.TempDir(), "absent")} {
			if err := os.Symlink(target, filepath.Join(p.Dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		p.run("go", Succeeded)
		contains(t, fmt.Sprint("the answer to ", c), p.file("input"), `"optionId":"`+c.want+`"`)
	}
}

func TestACPAgentWithoutSessionsSaysSo(t *testing.T) {
	p := scripted(t, catalog.ACP, prints(streams()[catalog.ACP].opening[0]))
	p.Session = "S"
	p.run("go", NoSession)
}

func TestACPSettingThatIsRefusedEndsTheTurn(t *testing.T) {
	p := scripted(t, catalog.ACP, prints(streams()[catalog.ACP].opening[0],
		`{"id":2,"result":{"sessionId":"S","configOptions":[{"id":"m","category":"model"}]}}`,
		`{"id":3,"error":{"code":-32602,"message":"unknown model"}}`)+"cat >input")
	p.Agent.Model = "big"
	contains(t, "the diagnostic", p.run("go", Failed).Diagnostic, `model "big"`, "unknown model")
	contains(t, "its input", p.file("input"), "session/set_config_option", `"configId":"m"`, `"value":"big"`)
}

func TestACPUsageIsOfThisTurnAlone(t *testing.T) {
	p := scripted(t, catalog.ACP, prints(
		`{"id":1,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}}`, `{"id":2,"result":null}`,
		acpUpdate(`{"sessionUpdate":"usage_update","used":1,"size":9,"cost":{"amount":1.5,"currency":"USD"}}`),
		`{"id":3,"result":{"stopReason":"end_turn","usage":{"inputTokens":70,"cachedReadTokens":30,"outputTokens":8,"thoughtTokens":2,"totalTokens":110}}}`))
	p.Session, p.Spent.USD = "S", new(1.0)
	out := p.run("go", Succeeded)
	equal(t, "the usage", tokens(out.Usage), [2]int64{100, 10})
	equal(t, "the cost", *out.Usage.USD, 0.5)
}

func TestACPAgentLikeOpenCodeReadsInPlanModeAndHasUnknownTokens(t *testing.T) {
	p := scripted(t, catalog.ACP, prints(`{"id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"OpenCode","version":"1"}}}`,
		`{"id":2,"result":{"sessionId":"S","configOptions":[{"id":"m","category":"mode","options":[{"value":"build"},{"value":"plan"}]}]}}`,
		`{"id":3,"result":{}}`,
		`{"id":4,"result":{"stopReason":"end_turn","usage":{"inputTokens":1,"outputTokens":1,"totalTokens":2}}}`)+"cat >input")
	p.ReadOnly = true
	equal(t, "the usage", p.run("go", Succeeded).Usage, Usage{})
	contains(t, "its input", p.file("input"), `"value":"plan"`)
}
