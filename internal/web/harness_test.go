package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/tools"
)

// browser is shared, since it takes longer to start than a test does to run.
var browser struct {
	sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

func TestMain(m *testing.M) {
	if cdgtest.Main(m); browser.stop != nil {
		browser.stop()
	}
}

// server is a running cdg web.
type server struct {
	t    testing.TB
	cmd  *exec.Cmd
	link *url.URL
}

func serve(t testing.TB, p *cdgtest.Project, flags ...string) *server {
	t.Helper()
	s := &server{t: t, cmd: p.Command("cdg", append([]string{"web"}, flags...)...)}
	out, err := s.cmd.StdoutPipe()
	check(t, err)
	check(t, s.cmd.Start())
	t.Cleanup(s.stop)
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	s.link, err = url.Parse(strings.TrimSpace(line))
	check(t, err)
	return s
}

func (s *server) stop() {
	if s.cmd.ProcessState == nil {
		check(s.t, s.cmd.Process.Signal(os.Interrupt))
		check(s.t, s.cmd.Wait())
	}
}

func (s *server) origin() string { return "http://" + s.link.Host }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// page is a tab of a headless Chromium.
type page struct {
	t   testing.TB
	ctx context.Context
}

// browse opens a tab. The test fails if the page throws, or breaks its content security policy.
func browse(t testing.TB) *page {
	t.Helper()
	chromium := tools.Need(t, "chromium")
	browser.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.WSURLReadTimeout(cdgtest.Patience))
		browser.ctx, browser.stop = chromedp.NewExecAllocator(context.Background(), options...)
		browser.ctx, _ = chromedp.NewContext(browser.ctx) // it ends with the allocator
		browser.err = chromedp.Do(browser.ctx)
	})
	check(t, browser.err)
	ctx, cancel := chromedp.NewContext(browser.ctx)
	t.Cleanup(cancel)
	p := &page{t, ctx}
	p.do(chromedp.EmulateViewport(1280, 900))
	messages, ended := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(ended)
		for m, err := range messages {
			// A refusal, or a server that a test has stopped, is reported as a resource that failed to load.
			if err == nil && !strings.Contains(m.Text, "Failed to load resource") {
				t.Errorf("the console says: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() { cancel(); <-ended })
	return p
}

// open serves a project, and opens a fragment of its link.
func open(t testing.TB, project *cdgtest.Project, fragment string) (*page, *server) {
	t.Helper()
	p, s := browse(t), serve(t, project, "--no-open")
	p.do(chromedp.Navigate(s.link.String() + fragment))
	return p, s
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, steps...))
}

// eval returns the value of a JavaScript expression, in which each %s is an argument as JSON.
func eval[T any](p *page, format string, args ...any) T {
	p.t.Helper()
	for i, arg := range args {
		text, err := json.Marshal(arg)
		check(p.t, err)
		args[i] = text
	}
	ctx, cancel := context.WithTimeout(p.ctx, cdgtest.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	check(p.t, err)
	return value
}

const find = `[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))`

func (p *page) has(selector, text string) bool { return eval[bool](p, "!!"+find, selector, text) }

// see waits until an element that holds a text is shown.
func (p *page) see(selector, text string) {
	p.t.Helper()
	p.await(fmt.Sprintf("%s with %q", selector, text), func() bool { return p.has(selector, text) })
}

func (p *page) gone(selector string) {
	p.t.Helper()
	p.await(selector+" to go", func() bool { return !p.has(selector, "") })
}

func (p *page) await(what string, happened func() bool) {
	p.t.Helper()
	if !cdgtest.Eventually(happened) {
		p.t.Fatalf("waited in vain for %s; the page shows:\n%s", what, eval[string](p, "document.body.innerText"))
	}
}

// click clicks with the mouse, once the element has come to rest with nothing over it.
func (p *page) click(selector, text string) {
	p.t.Helper()
	var at []float64
	p.await(fmt.Sprintf("%s with %q to click", selector, text), func() bool {
		at = eval[[]float64](p, `(async e => {
			if (!e) return [];
			e.scrollIntoView({block: "nearest", inline: "nearest"});
			const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
			await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
			return e.contains(document.elementFromPoint(...at)) ? at : [];
		})(`+find+`)`, selector, text)
		return len(at) == 2
	})
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p *page) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// confirm presses the button of the dialog, and waits for what the page then says.
func (p *page) confirm(said string) {
	p.t.Helper()
	p.click("dialog:last-of-type [type=submit]", "")
	p.see(".toast", said)
	p.gone("dialog")
}

func (p *page) visit(fragment string) {
	p.t.Helper()
	eval[string](p, "location.hash = %s", fragment)
}
