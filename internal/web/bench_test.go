package web_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/shirou/gopsutil/v4/process"

	"cdg/internal/testkit/cdgtest"
)

// large runs a workflow of 1,000 tasks in 50 layers, until task 999 waits for a verdict and task 1000 for that one.
// Task 999 has a 100 MB log and a diff of 20,000 lines.
func large(b *testing.B) *cdgtest.Project {
	project := cdgtest.New(b)
	var yaml strings.Builder
	yaml.WriteString("tasks:\n")
	for id := 1; id < 999; id++ {
		dependencies := ""
		if id > 20 {
			dependencies = fmt.Sprintf("%d, %d", id-20, (id-21)/20*20+id%20+1)
		}
		fmt.Fprintf(&yaml, "- {id: %d, title: Step %[1]d of many, run: 'true', allowEmpty: true, dependencies: [%s]}\n", id, dependencies)
	}
	fmt.Fprintf(&yaml, "- {id: 999, title: Large, dependencies: [979], autoAccepted: none, prompt: %q}\n",
		`$ seq -f 'const line%g = "some text"; // and a comment' 20000 >large.js; seq -f '%099g' 1000000; echo the end`)
	yaml.WriteString("- {id: 1000, title: Last, dependencies: [999], run: 'true'}\n")
	project.Workflow("large", yaml.String())
	project.Exits(3, "cdg", "run", "large")
	info, err := os.Stat(project.Path(".codedag/local/logs/large.log"))
	if check(b, err); info.Size() < 100e6 {
		b.Fatalf("the log has only %d bytes", info.Size())
	}
	return project
}

// painted is a promise of the time at which a frame with an element that holds a text has been drawn.
const painted = `new Promise(resolve => {
	const look = () => ` + find + ` && (observer.disconnect(), requestAnimationFrame(() => setTimeout(() => resolve(Date.now()))));
	const observer = new MutationObserver(look);
	observer.observe(document, {subtree: true, childList: true, attributes: true});
	look();
})`

func reportTimes(b *testing.B, times []float64) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2], "ms")
	b.ReportMetric(times[len(times)-1], "max-ms")
}

// BenchmarkFirstScreen times from opening a link, with nothing cached, to the frame that shows the screen's content.
func BenchmarkFirstScreen(b *testing.B) {
	p, s := open(b, large(b), "")
	for _, screen := range [][4]string{
		{"inbox", "#/inbox", ".card", "Large"},
		{"graph", "#/run/large", ".node", "Step 1 "},
		{"timeline", "#/run/large?view=timeline", ".timeline .title", "Step"},
		{"log", "#/run/large/999?tab=log", ".log .text", "the end"},
		{"diff", "#/run/large/999?tab=changes", ".lines .code", "line1 "},
	} {
		b.Run(screen[0], func(b *testing.B) {
			p := &page{b, p.ctx}
			var times []float64
			for b.Loop() {
				p.do(chromedp.Navigate("about:blank"))
				start := time.Now()
				p.do(chromedp.Navigate(s.link.String() + screen[1]))
				times = append(times, eval[float64](p, painted, screen[2], screen[3])-float64(start.UnixMilli()))
			}
			reportTimes(b, times)
		})
	}
}

// BenchmarkStateChange times from the start of the process cdg task pause, or unpause, to the frame that shows its effect.
// Then it measures the processor time that the idle server and page use.
func BenchmarkStateChange(b *testing.B) {
	project := large(b)
	p, s := open(b, project, "#/run/large/999?tab=changes")
	p.see(".lines .hljs-keyword", "const")
	eval[bool](p, `!document.querySelector(".graph .scroll").scrollTo(1e6, 0)`)
	p.see(".node", "Last")
	_, err := chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks})
	check(b, err)
	b.Run("shown", func(b *testing.B) {
		p := &page{b, p.ctx}
		var times []float64
		used := s.processorTime() + p.processorTime()
		for b.Loop() {
			for _, change := range [][2]string{{"pause", "paused"}, {"unpause", "blocked"}} {
				eval[bool](p, "!!(window.shown = "+painted+")", `.node[data-state=`+change[1]+`]`, "Last")
				start := time.Now()
				project.Cdg("task", change[0], "1000")
				times = append(times, eval[float64](p, "shown")-float64(start.UnixMilli()))
			}
		}
		reportTimes(b, times)
		// The web page's own share, which other load on the machine hardly changes.
		b.ReportMetric((s.processorTime()+p.processorTime()-used)/float64(len(times)), "cpu-ms")
	})
	b.Run("idle", func(b *testing.B) {
		p := &page{b, p.ctx}
		p.visit("#/run/large/999?tab=log")
		p.see(".log .text", "the end")
		time.Sleep(20 * time.Second) // the browser collects garbage soon after a page falls idle
		server, page := s.processorTime(), p.processorTime()
		for b.Loop() {
			time.Sleep(time.Second)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric((s.processorTime()-server)/float64(b.N), "server-ms/s")
		b.ReportMetric((p.processorTime()-page)/float64(b.N), "page-ms/s")
	})
}

// processorTime is in milliseconds.
func (s *server) processorTime() float64 {
	server, err := process.NewProcess(int32(s.cmd.Process.Pid))
	check(s.t, err)
	times, err := server.Times()
	check(s.t, err)
	return 1000 * (times.User + times.System)
}

// processorTime is that of the page's main thread, in milliseconds.
func (p *page) processorTime() float64 {
	result, err := chromedp.Call(p.ctx, performance.GetMetrics, cdp.Empty{})
	check(p.t, err)
	i := slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })
	return 1000 * result.Metrics[i].Value
}
