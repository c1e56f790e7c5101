package describe

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// settleFaults turns the after side's faults into errors, but for those that the before side has too.
func (s *stackPlanner) settleFaults() {
	s.warnOfOddities()
	if len(s.faults) == 0 {
		return
	}
	var had []*template.Diagnostic
	if s.old != nil && !s.strict {
		eval := s.stack.Before
		had = append(template.Diagnostics(eval.Template().Validate()), eval.Findings().Faults...)
		_ = eval.Walk(s.ctx, func(r *preproc.Resource) { had = append(had, r.Faults...) }) // plan checks the context
		for _, o := range eval.Outputs(s.ctx) {
			had = append(had, o.Faults...)
		}
	}
	s.sortFaults(s.faults, had)
}

// warnOfOddities passes on the reader's warnings about lines that the edit brings in.
func (s *stackPlanner) warnOfOddities() {
	before, after := s.stack.Before.Template().Warnings(), s.stack.Template.Warnings()
	message := func(d *template.Diagnostic) string { return d.Message }
	if len(before) > 0 && len(surplus(before, after, message)) == 0 {
		return // and so spare the cost of quoting lines
	}
	digests := map[value.Pos][sha256.Size]byte{} // by line, of which a large file may have just one
	for _, d := range surplus(before, after, func(d *template.Diagnostic) string {
		if len(before) == 0 || d.Pos.Source == nil || d.Pos.Source.Excerpt == nil {
			return d.Message
		}
		line := value.Pos{Source: d.Pos.Source, Line: d.Pos.Line}
		digest, done := digests[line]
		if !done {
			digest = sha256.Sum256([]byte(strings.TrimSpace(d.Pos.Source.Excerpt(d.Pos.Line))))
			digests[line] = digest
		}
		return d.Message + string(digest[:])
	}) {
		s.warn(CodeTemplate, s.addressOf(d), d)
	}
}

// surplus returns those of after for which before has none with the same key left.
func surplus(before, after []*template.Diagnostic, key func(*template.Diagnostic) string) []*template.Diagnostic {
	left := map[string]int{}
	for _, d := range before {
		left[key(d)]++
	}
	return slices.DeleteFunc(slices.Clone(after), func(d *template.Diagnostic) bool {
		k := key(d)
		left[k]--
		return left[k] >= 0
	})
}

// sortFaults makes a warning of each fault that is among those had, and returns how many others are errors.
func (s *stackPlanner) sortFaults(faults, had []*template.Diagnostic) (errs int) {
	old, reported := faultSet(had), map[string]bool{}
	for _, d := range faults {
		place := d.Pos.String() + d.Path.Pointer()
		if reported[place] && d.Func == "" && errors.Is(d, template.ErrMalformedIntrinsic) {
			continue // validation has said it already
		}
		reported[place] = true
		if s.asksForInput(d) {
			s.warn(CodeMayFail, s.addressOf(d), &template.Diagnostic{
				Pos: d.Pos, Message: d.Message, Hint: "give the parameters values",
			})
			continue
		}
		// A value that the caller gives, or a limit, is no part of the template's past.
		callers := s.prefix == "" && errors.Is(d, preproc.ErrParameterValue) || errors.Is(d, template.ErrLimit)
		if old[faultKey(d)] && !callers {
			s.warn(CodeExistingFault, s.addressOf(d), d)
			continue
		}
		errs++
		limitAgain := errors.Is(d, template.ErrLimit) && errors.Is(template.Join(s.planner.faults), template.ErrLimit)
		if !limitAgain {
			s.planner.faults = append(s.planner.faults, d)
		}
	}
	return errs
}

// asksForInput reports whether d is a new rule that fails on nothing but the defaults that Diff assumed. Such a rule
// is how a template demands one of several parameters.
func (s *stackPlanner) asksForInput(d *template.Diagnostic) bool {
	return errors.Is(d, preproc.ErrRuleFailed) && !s.strict && s.prefix == "" && len(s.parameters) == 0 &&
		!s.stack.Before.Template().Section("Rules").Get(d.Subject).Exists()
}

// faultKey identifies a fault across an edit that moves it within its entry.
func faultKey(d *template.Diagnostic) string {
	if errors.Is(d, template.ErrCircularDependency) { // the same cycle may be entered at another link
		return strings.Join(slices.Sorted(strings.SplitSeq(d.Subject, ", ")), " ")
	}
	return d.Path[:min(len(d.Path), 2)].Pointer() + " " + d.Message
}

func faultSet(diagnostics []*template.Diagnostic) map[string]bool {
	set := make(map[string]bool, len(diagnostics))
	for _, d := range diagnostics {
		set[faultKey(d)] = true
	}
	return set
}

// addressOf returns the address of the resource, output or other entry that d lies in.
func (s *stackPlanner) addressOf(d *template.Diagnostic) string {
	if len(d.Path) < 2 {
		return s.stack.Address
	}
	return s.prefix + d.Path[1]
}

// warnOfRisks warns of the risks that the edit brings in.
func (s *stackPlanner) warnOfRisks(address string, risks, had []*template.Diagnostic) {
	if len(risks) == 0 {
		return
	}
	old := faultSet(had)
	for _, d := range risks {
		code := CodeMayFail
		switch {
		case old[faultKey(d)]:
			continue
		case errors.Is(d, preproc.ErrUnknownAttribute):
			code = CodeUnknownAttribute
		case errors.Is(d, preproc.ErrNotFound):
			code = CodeNotFound
		}
		s.warn(code, address, d)
	}
}

func (p *planner) warn(code, address string, d *template.Diagnostic) {
	p.result.Warnings = append(p.result.Warnings, Warning{
		Code: code, Address: address, Pos: d.Pos, Message: d.Message, Fix: d.Hint,
	})
}

func (p *planner) assume(kind AssumptionKind, subject string, pos value.Pos, format string, args ...any) {
	p.result.Assumptions = append(p.result.Assumptions, Assumption{kind, subject, fmt.Sprintf(format, args...), pos})
}

// assumeInputs lists the root stack's parameters that were given no value, and what transforms cannot see.
func (s *stackPlanner) assumeInputs() {
	for _, note := range s.next.expansion.Notes {
		s.assume(AssumedTransform, s.prefix+note.LogicalID, note.Pos, "%s", note.Message)
	}
	if s.prefix != "" {
		return
	}
	for _, p := range s.stack.Parameters {
		switch {
		case s.strict:
			s.result.Complete = s.result.Complete && p.Value.Known()
		case p.Source == preproc.Defaulted:
			s.assume(AssumedDefault, p.Name, p.Pos, "parameter %s has its default, %q", p.Name, p.Input)
		case p.Source == preproc.Missing:
			s.assume(AssumedParameter, p.Name, p.Pos, "parameter %s has no value, and is taken to stay as it is", p.Name)
		}
	}
}

// assumeLookups lists the questions about the world outside that got no answer.
func (p *planner) assumeLookups() {
	for _, a := range p.world.Answers() {
		switch {
		case !a.Value.Known():
			p.result.Complete = false
		case !a.Value.Exists() && !a.NotFound:
			p.assume(AssumedLookup, a.Query.String(), value.Pos{}, "%v is not known, and is taken to stay as it is", a.Query)
		}
	}
}
