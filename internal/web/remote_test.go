package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

func TestThePageSaysWhyATaskCannotGetToAWorker(t *testing.T) {
	notTemporal := httptest.NewServer(http.NotFoundHandler())
	defer notTemporal.Close()
	address := notTemporal.Listener.Addr().String()
	project := cdgtest.New(t)
	project.AllowWorker()
	transfer := filepath.Join(project.Work, "transfer.git")
	project.Git("init", "-q", "--bare", transfer)
	project.Settings(fmt.Sprintf(`{"remote": {"temporal": %q, "git": %q}}`, address, transfer))
	project.Workflow("far", "runOn: gpu\ntasks: [{id: 1, title: One, prompt: $ touch one}]")
	project.Cdg("dag", "submit", "far")

	p, _ := open(t, project, "#/run/far/1")
	p.see(".panel .stop", "cannot use Temporal at "+address)
}
