package mockapi

import (
	"fmt"
	"os"
	"path/filepath"
)

// Env is a whole environment in which claude, codex and gemini talk to this server, with no key or setting of the
// user's. The server is also their proxy, and refuses every other host. The CLIs retry no failure where they can be told so.
func (s *Server) Env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + s.Home,
		"HTTPS_PROXY=" + s.URL,
		"HTTP_PROXY=" + s.URL,
		"NO_PROXY=127.0.0.1",

		"ANTHROPIC_BASE_URL=" + s.URL,
		"CLAUDE_CODE_OAUTH_TOKEN=mock", // with an API key it reports no reset time
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_MAX_RETRIES=0",

		"CODEX_HOME=" + filepath.Join(s.Home, ".codex"),
		"MOCK_API_KEY=mock",

		"GOOGLE_GEMINI_BASE_URL=" + s.URL,
		"GEMINI_API_KEY=mock",
		"GEMINI_CLI_NO_RELAUNCH=true",
	}
}

const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
default_mode_request_user_input = true
plugins = false
unbounded_connection_retries = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`

// A named model keeps Gemini CLI from asking another model which one to use.
const geminiSettings = `{
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1 },
  "model": { "name": "gemini-2.5-flash" },
  "privacy": { "usageStatisticsEnabled": false },
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "telemetry": { "enabled": false },
  "tools": { "useRipgrep": false }
}
`

func (s *Server) configure() {
	s.t.Helper()
	for name, text := range map[string]string{
		".codex/config.toml":    fmt.Sprintf(codexConfig, s.URL),
		".gemini/settings.json": geminiSettings,
	} {
		path := filepath.Join(s.Home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			s.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
}
