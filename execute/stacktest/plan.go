package stacktest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
)

// String returns the plan as text, with the file and line of each change.
func (p *Plan) String() string { return p.text(render.Normal) }

func (p *Plan) text(detail render.Detail) string {
	var b strings.Builder
	if err := render.Text(&b, p.Plan, render.WithDetail(detail), render.WithWidth(120)); err != nil {
		return err.Error()
	}
	return b.String()
}

// NoChanges checks that the plan changes no resource, output or setting.
func (p *Plan) NoChanges() *Plan {
	p.stack.t.Helper()
	if p.HasChanges() {
		p.stack.t.Errorf("the plan has changes (-want +got):\n%s%v", cmp.Diff(Actions{}, actions(p.Plan)), p)
	}
	return p
}

// NoReplacements checks that no resource is, or may be, replaced.
func (p *Plan) NoReplacements() *Plan {
	p.stack.t.Helper()
	got, places := Actions{}, ""
	for r := range p.Changes() {
		if r.May(describe.Replace) || r.May(describe.MaybeReplace) {
			got[r.Address] = r.Action
			places += fmt.Sprintf("%v: %s %s\n", r.Pos, r.Action, r.Address)
		}
	}
	if len(got) > 0 {
		p.stack.t.Errorf("%sthe plan has replacements (-want +got):\n%s%v", places, cmp.Diff(Actions{}, got), p)
	}
	return p
}

// NoDataLoss checks that no stored data is, or may be, deleted without a snapshot.
func (p *Plan) NoDataLoss() *Plan {
	p.stack.t.Helper()
	for _, w := range p.Warnings {
		if w.Code == describe.CodeDataLoss {
			p.stack.t.Errorf("%v: the plan loses data: %s\n%s", w.Pos, w.Message, w.Fix)
		}
	}
	return p
}

// Actions says what happens to each resource that changes, by address.
type Actions map[string]describe.Action

func actions(plan *describe.Plan) Actions {
	all := Actions{}
	for r := range plan.Changes() {
		if !r.Deposed || all[r.Address] == describe.Unchanged {
			all[r.Address] = r.Action
		}
	}
	return all
}

// Exactly checks that these resources change in these ways, and no others do.
func (p *Plan) Exactly(want Actions) *Plan {
	p.stack.t.Helper()
	got := actions(p.Plan)
	for address, action := range want {
		if action == describe.Unchanged && got[address] == action && p.Resource(address) != nil {
			got[address] = action
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		p.stack.t.Errorf("the plan has other changes (-want +got):\n%s%v", diff, p)
	}
	return p
}

// Golden checks the plan's full text against a file, or with update writes the file. The switch is the test's own:
//
//	var update = flag.Bool("update", false, "rewrite the golden files")
func (p *Plan) Golden(path string, update bool) *Plan {
	t := p.stack.t
	t.Helper()
	got := p.text(render.Full)
	if update {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(got), 0o666)); err != nil {
			t.Fatalf("cannot write the golden plan: %v", err)
		}
		return p
	}
	data, err := os.ReadFile(path)
	want := strings.ReplaceAll(string(data), "\r\n", "\n") // as git may check it out
	switch {
	case errors.Is(err, fs.ErrNotExist):
		t.Errorf("%s does not exist; run the test with its update switch on to write it", path)
	case err != nil:
		t.Errorf("cannot read the golden plan: %v", err)
	case want != got:
		t.Errorf("the plan differs from %s (-want +got):\n%s",
			path, cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")))
	}
	return p
}
