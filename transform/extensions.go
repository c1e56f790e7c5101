package transform

import (
	"errors"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// extender is AWS::LanguageExtensions. It expands loops, and writes in the result of each function that is already
// known. The rest stay as they are, faulty ones too, for evaluation to finish or to report.
type extender struct {
	*call
	loops   map[string]value.Pos // by name
	faults  []*template.Diagnostic
	stopped bool // by a limit or by the context
}

// scope is where an expression stands.
type scope struct {
	path    value.Path // shared with the callers, so it must be copied to be kept
	items   []item     // of the loops around it, outermost first
	copies  int        // how often those loops repeat it
	inCall  bool       // within the operand of a function
	eager   bool       // AWS needs the value now, so Fn::If and Fn::Base64 are settled too
	forSAM  bool       // within a serverless resource, where Fn::If is settled because SAM can read few
	forName bool       // the value will name a resource, a parameter or a condition
}

func (s scope) at(step string) scope {
	s.path = append(s.path, step)
	return s
}

func (s scope) naming() scope {
	s.eager, s.forName = true, true
	return s
}

func extend(c *call, root value.Value) (Response, error) {
	e := &extender{call: c, loops: map[string]value.Pos{}}
	// The conditions go first, as the other sections may read those that a loop makes.
	for _, name := range []string{"Conditions", "Resources", "Outputs"} {
		section := root.Get(name)
		if section.Kind() != value.KindMap {
			continue
		}
		expanded, _ := e.object(section, scope{path: value.Path{name}, copies: 1})
		if root = root.With(name, expanded); name == "Conditions" {
			c.advance(root)
		}
	}
	if c.Deferred != nil {
		root, c.blind = linkDeferred(root, c.Deferred), true
	}
	return Response{Fragment: root}, template.Join(e.faults)
}

// report records a mistake once, however often a loop repeats it.
func (e *extender) report(s scope, v value.Value, d *template.Diagnostic) {
	d.Pos, d.Path = v.Pos(), slices.Clone(s.path)
	if !slices.ContainsFunc(e.faults, func(old *template.Diagnostic) bool { return old.Pos.Equal(d.Pos) }) {
		e.faults = append(e.faults, d)
	}
	e.stopped = e.stopped || len(e.faults) >= maxFaults
}

const maxFaults = 100

// check stops the work if err is not nil.
func (e *extender) check(s scope, v value.Value, err error) {
	if err != nil && !e.stopped {
		e.faults = append(e.faults, &template.Diagnostic{
			Kind: err, Pos: v.Pos(), Path: slices.Clone(s.path), Message: template.Diagnostics(err)[0].Message,
		})
		e.stopped = true
	}
}

// expand returns v with its loops expanded and its known functions replaced, and whether it is now plain data.
func (e *extender) expand(v value.Value, s scope) (_ value.Value, plain bool) {
	if e.check(s, v, e.budget.Spend(1, len(v.Text()))); e.stopped {
		return v, false
	}
	switch key := v.Field(0).Key; {
	case v.Kind() == value.KindList:
		return e.list(v, s)
	case template.IsCall(v) && !isLoop(key):
		return e.function(v, s)
	case v.Kind() == value.KindMap:
		return e.object(v, s)
	case s.forName && v.Kind() == value.KindString && !v.IsSecret():
		return value.String(e.fill(v.Text(), s, v)).At(v.Pos()).Because(v.Causes()...), true
	}
	return v, v.Known()
}

func (e *extender) list(v value.Value, s scope) (_ value.Value, plain bool) {
	plain = true
	return rewrite(v, func(step string, member value.Value) value.Value {
		member, ok := e.member(member, s.at(step))
		plain = plain && ok
		return member
	}), plain
}

// member is expand for a member of a list or a map, which AWS::NoValue removes from a resource.
func (e *extender) member(v value.Value, s scope) (_ value.Value, plain bool) {
	v, plain = e.expand(v, s)
	if !s.inCall && s.path[0] == "Resources" && isNoValue(v) {
		return value.Value{}.Because(v.Causes()...), true
	}
	return v, plain
}

func isNoValue(v value.Value) bool { return v.Len() == 1 && v.Get("Ref").Text() == noValue }

const noValue = "AWS::NoValue"

// members is a map that is being built.
type members struct {
	fields []value.Field
	seen   map[string]bool // only where keys can collide
	opaque bool            // not plain data
}

func (e *extender) object(v value.Value, s scope) (_ value.Value, plain bool) {
	m := members{fields: make([]value.Field, 0, v.Len())}
	for key := range v.Keys() {
		if m.seen == nil && (isLoop(key) || len(s.items) > 0 && strings.Contains(key, "{")) {
			m.seen = map[string]bool{}
		}
	}
	e.addAll(&m, v, s, "")
	built := value.Map(m.fields...).At(v.Pos()).Because(v.Causes()...)
	if v.IsSecret() {
		built = built.Secret()
	}
	return built, !m.opaque
}

// addAll adds the members of the map v, which is the body of the named loop if there is one.
func (e *extender) addAll(m *members, v value.Value, s scope, loop string) {
	for written, member := range v.Fields() {
		if isLoop(written) {
			e.loop(m, written, member, s)
			continue
		}
		key := e.fill(written, s, member)
		if m.seen[key] {
			e.report(s.at(key), member, &template.Diagnostic{
				Kind: template.ErrMalformedIntrinsic, Func: forEach, Subject: key,
				Message: forEach + " makes the key " + key + ", which already exists",
			})
		} else if m.seen != nil {
			m.seen[key] = true
		}
		if loop != "" && len(s.path) == 1 && s.path[0] == "Resources" {
			e.generated(key, loop, s)
		}
		if len(s.path) == 1 {
			s.forSAM = strings.HasPrefix(member.Get("Type").Text(), "AWS::Serverless::")
		}
		member, plain := e.member(member, s.ofMember(key))
		if key == "DependsOn" && len(s.path) == 2 && member.Len() == 1 && member.Index(0).IsScalar() {
			member = member.Index(0) // as AWS writes it
		}
		m.fields, m.opaque = append(m.fields, value.Field{Key: key, Value: member}), m.opaque || !plain
	}
}

func (s scope) ofMember(key string) scope {
	attribute := len(s.path) == 2 && !s.inCall
	switch s = s.at(key); {
	case key == "Condition" && (attribute || s.path[0] == "Conditions"), attribute && key == "DependsOn":
		return s.naming()
	case attribute && (key == "DeletionPolicy" || key == "UpdateReplacePolicy"):
		s.eager = true
	}
	return s
}

// function is expand for a call.
func (e *extender) function(v value.Value, outer scope) (_ value.Value, plain bool) {
	name, operand := v.Field(0).Key, v.Field(0).Value
	s := outer.at(name)
	s.inCall = true
	switch name {
	case "Ref":
		operand, plain = e.expand(operand, s.naming())
		if it, ok := s.item(operand.Text()); ok {
			return it.valueIn(s).At(v.Pos()), s.forName || it.value.Known()
		} else if operand.Text() == noValue {
			return v.With(name, operand), true
		}
	case "Fn::GetAtt":
		s.eager, s.forName = true, false
		operand = e.positional(operand, s.naming(), s)
	case "Fn::If":
		return e.choose(v, s)
	case "Fn::Sub":
		operand, plain = e.sub(operand, s)
	case "Fn::Length", "Fn::ToJsonString", "Fn::FindInMap":
		s.eager, s.forName = true, false
		operand, plain = e.expand(operand, s)
	case "Fn::Join", "Fn::Split", "Fn::Select", "Fn::Base64":
		operand, plain = e.expand(operand, s)
		plain = plain && (s.eager || name != "Fn::Base64")
	default:
		operand, _ = e.expand(operand, s)
	}
	if v = v.With(name, operand); plain {
		v, plain = e.fold(v, outer)
	}
	e.unfinished = e.unfinished || !plain && (name == "Fn::Length" || name == "Fn::ToJsonString")
	return v, plain
}

// positional expands the first of a list of arguments in one scope, and the others in another.
func (e *extender) positional(operand value.Value, first, others scope) value.Value {
	if operand.Kind() != value.KindList {
		operand, _ = e.expand(operand, first)
		return operand
	}
	return rewrite(operand, func(step string, arg value.Value) value.Value {
		if step == "0" {
			arg, _ = e.expand(arg, first.at(step))
		} else {
			arg, _ = e.expand(arg, others.at(step))
		}
		return arg
	})
}

// choose is expand for Fn::If.
func (e *extender) choose(v value.Value, s scope) (_ value.Value, plain bool) {
	args := v.Field(0).Value
	if (s.eager || s.forSAM) && args.Kind() == value.KindList && args.Len() == 3 {
		name, _ := e.expand(args.Index(0), s.naming())
		condition := e.evaluator().Condition(name.Text())
		if holds, known := condition.Bool(); known && !condition.IsSecret() {
			taken := args.Index(2)
			if holds {
				taken = args.Index(1)
			}
			taken, plain = e.expand(taken, s)
			return taken.At(v.Pos()).Because(condition.Causes()...), plain
		}
	}
	return v.With("Fn::If", e.positional(args, s.naming(), s)), false
}

// fold returns the result of a call whose operand is plain data, if that is known and is no secret.
func (e *extender) fold(v value.Value, s scope) (_ value.Value, plain bool) {
	result, err := e.evaluator().Eval(e.ctx, v, nil)
	switch {
	case errors.Is(err, template.ErrLimit):
		e.check(s, v, err)
		return v, false
	case err != nil || !result.Known() || result.HasSecret():
		return v, false
	case !result.Exists():
		return single("Ref", value.String(noValue), v.Pos()).Because(result.Causes()...), true
	}
	e.check(s, v, e.spend(result, len(s.path)))
	return result.At(v.Pos()), true
}
