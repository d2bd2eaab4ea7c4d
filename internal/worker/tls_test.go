package worker_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"cdg/internal/testkit/devserver"
)

func TestTLSAndAKeyComeFromTemporalsVariablesAndStayFromAgents(t *testing.T) {
	m := newTeam(t)
	// The development server has neither, so a proxy in front of it asks for both.
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: m.server.Address})
	transport := &http.Transport{Protocols: &http.Protocols{}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.FlushInterval, proxy.ErrorLog = transport, -1, log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	front.EnableHTTP2 = true
	front.StartTLS()
	t.Cleanup(func() { front.CloseClientConnections(); front.Close() })
	m.Write("../ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	m.server = &devserver.Server{Address: strings.TrimPrefix(front.URL, "https://")}
	m.lostAfter("60s")

	trust := "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + filepath.Join(m.Work, "ca.pem")
	m.Setenv(trust, "TEMPORAL_API_KEY=another-key")
	refused := m.Exits(1, "cdg-worker", "--temporal", m.server.Address, "--queue", m.queue)
	m.contains("the refusal", refused.Stderr, "cannot use Temporal at "+m.server.Address)

	m.Setenv("TEMPORAL_API_KEY=the-key")
	m.workerEnv = append(m.workerEnv, trust, "TEMPORAL_API_KEY=the-key")
	m.worker("a")
	m.submit(`tasks: [{id: 1, title: One, prompt: '$ echo "$WORKER[$TEMPORAL_API_KEY]" >seen'}]`)
	m.Cdg("dag", "wait", "w")
	m.equal("what the agent saw", m.result("seen"), "a[]")
}
