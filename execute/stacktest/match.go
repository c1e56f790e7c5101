package stacktest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Has checks that the resource at an address, or some resource of a type, has the wanted properties. They are YAML or
// JSON text, or Go data as for [value.Encode], and may use the template's functions, as in `{Role: !GetAtt Role.Arn}`.
//
//   - A map matches if it has at least the wanted keys. A null is a key that must be absent.
//   - A list matches item by item, in any order if the type says that its order means nothing. With "..." among the
//     wanted items, it may have others too, and in any order.
//   - Scalars compare as text, so 80 is "80".
func (s *Stack) Has(target string, want any) {
	s.t.Helper()
	if err := s.has(target, want); err != nil {
		s.t.Errorf("%v", err)
	}
}

func (s *Stack) has(target string, want any) error {
	found, err := s.some(target)
	if err != nil {
		return err
	}
	pattern, err := readPattern(want)
	if err != nil {
		return fmt.Errorf("cannot read what %s should have: %w", target, err)
	}
	var misses []error
	for _, r := range found {
		err := r.match(s.t.Context(), pattern)
		if err == nil {
			return nil
		}
		misses = append(misses, err)
	}
	const shown = 5
	if len(misses) > shown {
		misses = append(misses[:shown], fmt.Errorf("nor do the %d others match", len(misses)-shown))
	}
	return errors.Join(misses...)
}

func readPattern(want any) (v value.Value, err error) {
	if text, ok := want.(string); ok {
		v, err = template.ParseValue("want", []byte(text))
	} else {
		v, err = value.Encode(want)
	}
	if err == nil && v.Kind() != value.KindMap {
		err = fmt.Errorf("it is a %v, and not a map of properties", v.Kind())
	}
	return v, err
}

func (r resource) match(ctx context.Context, pattern value.Value) error {
	want, err := r.resolve(ctx, pattern)
	if err != nil {
		return fmt.Errorf("cannot evaluate what %s should have: %w", r.Address, err)
	}
	want = r.Schema.MarkSecrets(want)
	m := matcher{root: r.Schema.Shape()}
	wanted, got := m.compare(nil, want, r.properties(), m.root)
	switch {
	case m.misspelt != nil:
		return fmt.Errorf("%v: %s: %w", r.Pos, r.Address, m.misspelt)
	case m.missed:
		return fmt.Errorf("%v: %s differs at %v (-want +got):\n%s",
			r.place(m.first), r.Address, m.first, cmp.Diff(wanted, got))
	}
	return nil
}

// resolve evaluates the functions in a pattern. One that gives no value asks for an absence, and so is not dropped.
func (r resource) resolve(ctx context.Context, pattern value.Value) (_ value.Value, err error) {
	if template.IsCall(pattern) {
		if pattern, err = r.evaluator.Eval(ctx, pattern, nil); !pattern.Exists() {
			pattern = value.Null()
		}
		return pattern, err
	}
	resolved := pattern.Rewrite(func(_ string, member value.Value) value.Value {
		member, fault := r.resolve(ctx, member)
		err = errors.Join(err, fault)
		return member
	})
	return resolved, err
}

// matcher compares a pattern with a value.
type matcher struct {
	root     *schema.Shape
	missed   bool
	first    value.Path // where it first missed
	misspelt error      // a null for a key that can never be there
}

// compare returns both sides as plain data for a diff, without what the pattern leaves open, and with secrets masked.
func (m *matcher) compare(at value.Path, want, got value.Value, shape *schema.Shape) (any, any) {
	switch {
	case want.Kind() == value.KindNull && !got.Exists():
		if m.misspelt == nil {
			m.misspelt = checkPath(m.root, at)
		}
		return nil, nil
	case want.Kind() == value.KindMap && got.Kind() == value.KindMap && !got.IsSecret():
		return m.compareMaps(at, want, got, shape)
	case want.Kind() == value.KindList && got.Kind() == value.KindList && !got.IsSecret():
		return m.compareLists(at, want, got, shape)
	case value.Equal(want, got) || got.IsSecret() && got.Len() > 0 && m.fits(at, want.Reveal(), got.Reveal(), shape):
		if want.HasSecret() {
			got = got.Secret()
		}
		return got.Plain(), got.Plain()
	}
	m.miss(at)
	if want.HasSecret() && got.IsScalar() || got.HasSecret() { // each side is likely to be close to the other
		return value.Mask + " (wanted)", got.Secret().Plain()
	}
	return want.Plain(), got.Plain()
}

func (m *matcher) miss(at value.Path) {
	if !m.missed {
		m.missed, m.first = true, at
	}
}

func (m *matcher) fits(at value.Path, want, got value.Value, shape *schema.Shape) bool {
	trial := matcher{root: m.root, misspelt: m.misspelt}
	trial.compare(at, want, got, shape)
	m.misspelt = trial.misspelt
	return !trial.missed
}

func (m *matcher) compareMaps(at value.Path, want, got value.Value, shape *schema.Shape) (any, any) {
	wanted, actual := map[string]any{}, map[string]any{}
	for key, member := range want.Fields() {
		w, g := m.compare(at.Child(key), member, got.Get(key), shape.Child(key))
		if member.Kind() != value.KindNull {
			wanted[key] = w
		}
		if got.Get(key).Exists() {
			actual[key] = g
		} else if m.misspelt == nil {
			m.misspelt = checkPath(m.root, at.Child(key))
		}
	}
	return wanted, actual
}

func (m *matcher) compareLists(at value.Path, want, got value.Value, shape *schema.Shape) (any, any) {
	items := slices.DeleteFunc(slices.Collect(want.Values()), func(v value.Value) bool { return v.Text() == "..." })
	open, element := len(items) < want.Len(), shape.Child("*")
	step := func(i int) value.Path { return at.Child(strconv.Itoa(i)) }
	anyOrder := open || shape != nil && shape.Unordered
	owners := pair(len(items), got.Len(), func(w, g int) bool {
		return (anyOrder || w == g) && m.fits(step(g), items[w], got.Index(g), element)
	})
	var left []value.Value
	for w, item := range items {
		if !slices.Contains(owners, w) {
			left = append(left, item)
		}
	}
	// Items that are left over on both sides are set side by side, unless the others may be anything.
	wanted, actual, complete := []any{}, []any{}, len(left) == 0
	for g, item := range got.Items() {
		partner := value.Value{}
		switch {
		case owners[g] >= 0:
			partner = items[owners[g]]
		case !open && len(left) > 0:
			partner, left = left[0], left[1:]
		case !open || !complete:
			m.miss(at)
			actual = append(actual, item.Plain())
		}
		if partner.Exists() {
			w, a := m.compare(step(g), partner, item, element)
			wanted, actual = append(wanted, w), append(actual, a)
		}
	}
	for _, item := range left {
		if m.miss(at); got.HasSecret() {
			item = value.String(value.Mask + " (wanted)")
		}
		wanted = append(wanted, item.Plain())
	}
	return wanted, actual
}

// pair gives as many wanted items as it can an actual one of their own. It returns the owner of each actual item,
// or -1. Taking the first that fits would let a loose item use up the only one that a strict item fits.
func pair(wanted, actual int, fits func(w, a int) bool) []int {
	owners := slices.Repeat([]int{-1}, actual)
	var place func(w int, tried []bool) bool
	place = func(w int, tried []bool) bool {
		for a := range owners {
			if tried[a] || !fits(w, a) {
				continue
			}
			if tried[a] = true; owners[a] < 0 || place(owners[a], tried) {
				owners[a] = w
				return true
			}
		}
		return false
	}
	for w := range wanted {
		place(w, make([]bool, actual))
	}
	return owners
}
