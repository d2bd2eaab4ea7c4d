package web_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"cdg/internal/testkit/cdgtest"
)

var images = flag.String("images", "", "write the README's screenshots to this `folder`")

func TestTheDemoInLightAndDark(t *testing.T) {
	sandbox := cdgtest.Scratch(t)
	sandbox.At(".").Cdg("demo", "demo")
	project := sandbox.At("demo/tally")
	project.Cdg("clean", "demo", "--force")
	// It runs once more, and stops for a review of its last task.
	workflow := read(t, project.Path(".codedag/dags/demo.yaml"))
	project.Workflow("demo", strings.Replace(workflow, "- id: 4\n", "- id: 4\n    autoAccepted: none\n", 1))
	project.Exits(3, "cdg", "run", "demo", "-y")

	p, _ := open(t, project, "#/run/demo/4")
	p.do(chromedp.EmulateViewport(1280, 680, chromedp.EmulateScale(2)))
	shoot := func(name, background string) {
		if got := eval[string](p, "document.fonts.ready.then(() => getComputedStyle(document.documentElement).backgroundColor)"); got != background {
			t.Errorf("the background of %s is %s, want %s", name, got, background)
		}
		if *images != "" {
			p.do(chromedp.MouseEvent("mouseMoved", 1, 1))
			image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
			check(t, err)
			check(t, os.WriteFile(filepath.Join(*images, name), image, 0o644))
		}
	}
	p.click("button", "Theme: auto")
	p.see(".lines .hljs-string", "")
	p.click(`[aria-label="tally.sh"] .row:last-child .gutter`, "")
	p.see(".comment textarea:focus", "")
	p.press("Print the usage when there is no argument." + kb.Escape)
	eval[bool](p, "!document.activeElement.blur()")
	p.see("button", "Request changes (1)")
	shoot("web.png", "rgb(255, 255, 255)")

	p.click("button", "Theme: light")
	p.visit("#/run/demo/3?view=timeline&tab=details")
	p.see(".timeline .chain", "Add product")
	shoot("web-dark.png", "rgb(21, 23, 28)")
}
