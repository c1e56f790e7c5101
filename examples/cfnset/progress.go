package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe/render"
)

// progress writes a line for each event. On a terminal, what is still under way shares one live line instead.
type progress struct {
	out     io.Writer
	columns int // 0 unless out is a terminal
	color   bool
	start   time.Time
	stop    func()

	mu     sync.Mutex
	busy   []string // addresses, the oldest first
	remark string
}

func (a *app) newProgress(ctx context.Context) *progress {
	p := &progress{out: a.stderr, columns: width(a.stderr), start: time.Now()}
	p.color = a.colored(p.columns > 0)
	quit, ended := make(chan struct{}), make(chan struct{})
	p.stop = func() { close(quit); <-ended }
	go func() {
		defer close(ended)
		for tick, cancelled := time.Tick(time.Second), ctx.Done(); ; {
			select {
			case <-quit:
				return
			case <-tick:
				p.write("")
			case <-cancelled:
				p.write("Stopping: calls under way will finish and be undone. Ctrl-C again quits now.\n")
				cancelled = nil
			}
		}
	}()
	return p
}

func (p *progress) event(e state.Event) {
	p.mu.Lock()
	if !e.Status.InProgress() {
		p.busy = slices.DeleteFunc(p.busy, func(address string) bool { return address == e.Address })
	} else if e.Address != "" && !slices.Contains(p.busy, e.Address) {
		p.busy = append(p.busy, e.Address)
	}
	p.mu.Unlock()
	if p.columns > 0 && e.Status.InProgress() && e.Address != "" {
		p.write("")
		return
	}
	p.write(fmt.Sprintf("%6.1fs  %s\n", time.Since(p.start).Seconds(), eventLine(e, p.color)))
}

func (p *progress) message(address, text string) {
	line := render.Escape(address + ": " + text)
	if p.columns == 0 {
		p.write("         " + line + "\n")
		return
	}
	p.mu.Lock()
	p.remark = line
	p.mu.Unlock()
	p.write("")
}

// write puts text above the live line.
func (p *progress) write(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.columns > 0 {
		text = "\r\x1b[K" + text
	}
	if p.columns > 0 && len(p.busy) > 0 {
		live := []rune(fmt.Sprintf("%6.0fs  %d in progress: %s  %s",
			time.Since(p.start).Seconds(), len(p.busy), render.Escape(strings.Join(p.busy, ", ")), p.remark))
		text += string(live[:min(len(live), p.columns-1)])
	}
	fmt.Fprint(p.out, text)
}

func (p *progress) finish() {
	p.stop()
	p.busy = nil
	p.write("")
}

// eventLine returns an event's status, subject, id and reason.
func eventLine(e state.Event, color bool) string {
	status := fmt.Sprintf("%-20s", e.Status)
	switch {
	case color && e.Status.Failed():
		status = "\x1b[31m" + status + "\x1b[0m"
	case color && !e.Status.InProgress():
		status = "\x1b[32m" + status + "\x1b[0m"
	}
	rest := cmp.Or(e.Address, e.Stack, e.LogicalID)
	if e.Address != "" && e.PhysicalID.Exists() {
		rest += "  " + e.PhysicalID.String()
	}
	if e.Reason != "" {
		rest += "  (" + e.Reason + ")"
	}
	return status + "  " + render.Escape(rest)
}
