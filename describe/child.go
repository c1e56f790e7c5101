package describe

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// child is one side of a nested stack, or why there is none.
type child struct {
	side *side
	err  error
}

// fetched identifies a nested template, so that one which is used many times is parsed once.
type fetched struct{ name, text string }

// stackCost is what a nested stack counts for among the values of a hierarchy, besides those of its template.
const stackCost = 500

// oldChild returns the before side of a nested stack, which has no side if it does not exist.
func (s *side) oldChild(id string) child {
	r := s.resource(id)
	if r == nil {
		return child{}
	}
	c, done := s.nested[id]
	if done {
		return c
	}
	switch record := s.recorded[id]; {
	case record == nil:
		c = s.openChild(r, nil)
	case record.Child != nil:
		c.side = s.storedSide(record.Child, s.childSite(r))
	default:
		c.err = fmt.Errorf("its deployed template %w", transform.ErrUnreachable)
	}
	s.nested[id] = c
	return c
}

func (s *side) childSite(r *preproc.Resource) site {
	digest := sha256.Sum256([]byte(s.ID + "/" + r.LogicalID))
	name := fmt.Sprintf("%.114s-%.13s", s.Name+"-"+r.LogicalID, base32.StdEncoding.EncodeToString(digest[:]))
	at := site{
		Identity:  preproc.Identify(state.Identity{Name: name, Region: s.Region, Account: s.Account}),
		made:      s.made,
		prefix:    s.prefix + r.LogicalID + "/",
		ancestors: append(slices.Clip(s.ancestors), s.source.Name()),
		exists:    intrinsic.And(s.exists, r.Enabled),
		tags:      inheritTags(s.tags, member(r.Properties, "Tags")),
	}
	for arn := range member(r.Properties, "NotificationARNs").Values() {
		at.notifications = append(at.notifications, arn.String())
	}
	return at
}

// inheritTags adds a nested stack's list of tags to its parent's map of them.
func inheritTags(parent, own value.Value) value.Value {
	tags := parent
	for tag := range own.Values() {
		if key := tag.Get("Key"); !key.IsScalar() || key.IsSecret() { // a map's key cannot carry the mark
			tags = value.Value{}
			break
		}
		tags = tags.With(tag.Get("Key").Text(), tag.Get("Value"))
	}
	if !tags.Exists() || own.Kind() == value.KindUnknown || parent.Kind() == value.KindUnknown {
		return value.Apply(value.Call{Func: "Tags", Args: []value.Value{parent, own}, Type: value.KindMap})
	}
	return tags
}

// openChild fetches the template of a nested stack, and passes it its parameters.
// It is likely to be an edit of that of was, which may be nil.
func (s *side) openChild(r *preproc.Resource, was *side) child {
	var before *template.Template
	if was != nil {
		before = was.source
	}
	t, err := s.fetch(member(r.Properties, "TemplateURL"), before)
	at := s.childSite(r)
	switch {
	case err != nil:
		return child{err: err}
	case slices.Contains(at.ancestors, t.Name()):
		return child{err: fmt.Errorf("%w: %s", ErrRecursiveStack, t.Name())}
	case len(at.ancestors) > limits.StackDepth:
		return child{err: limits.ErrStackDepth}
	}
	given, parameters := map[string]value.Value{}, member(r.Properties, "Parameters")
	for name := range t.Section("Parameters").Keys() {
		given[name] = member(parameters, name)
	}
	return child{side: s.newSide(at, t, given, s.fetcher)}
}

func (s *side) fetch(location value.Value, before *template.Template) (*template.Template, error) {
	if err := cmp.Or(s.budget.Spend(0, 0), s.made.spend(0, 0)); err != nil {
		return nil, err
	}
	if s.fetcher == nil || !location.Exists() {
		return nil, fmt.Errorf("its template %v %w", location, transform.ErrUnreachable)
	}
	name, data, err := s.fetcher.Fetch(s.ctx, s.source.Name(), location)
	if err != nil {
		return nil, err
	}
	key := fetched{name, string(data)}
	t := s.children[key]
	if t == nil {
		if t, err = before.ParseEdit(name, data); err != nil {
			return nil, err
		}
		s.children[key] = t
	}
	values, _ := t.Root().Size()
	return t, s.budget.Spend(stackCost+values, 0)
}
