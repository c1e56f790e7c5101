// Package testgen makes random deployable templates and random edits of them, for property tests.
//
// They have parameters, a secret, conditions that are known and some that hang on a parent's resource, nested stacks,
// outputs, stack tags and policies, and types that are named, delete first, take snapshots or are custom.
package testgen

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// Secret starts each value of the NoEcho parameter, and must show nowhere.
const Secret = "hunter2x"

// The types that Schemas adds.
const (
	DeleteFirst = "Test::Gen::Solo"
	Conditional = "Test::Gen::Picky"
)

const nestedType = "AWS::CloudFormation::Stack"

// kind is a type and the properties through which it is edited. Any of them may be "".
type kind struct {
	name, named, fixed, free string
	attributes               []string
	constant                 map[string]any
}

var kinds = []kind{
	{name: "AWS::SQS::Queue", named: "QueueName", attributes: []string{"Arn", "QueueName"}},
	{name: "AWS::SNS::Topic", named: "TopicName", free: "DisplayName", attributes: []string{"TopicName"}},
	{name: "AWS::SSM::Parameter", named: "Name", free: "Value", attributes: []string{"Value"},
		constant: map[string]any{"Type": "String"}},
	{name: "Custom::Thing", free: "Data", attributes: []string{"Answer"},
		constant: map[string]any{"ServiceToken": "arn:handler"}},
	{name: DeleteFirst, fixed: "Fixed", free: "Free", attributes: []string{"Id", "Version"}},
	{name: Conditional, fixed: "Fixed", free: "Free", attributes: []string{"Id", "Version"}},
	{name: "Test::Gen::Disk", fixed: "Fixed", free: "Free", attributes: []string{"Id", "Version"}},
	{name: nestedType, attributes: []string{"Outputs.Out"}},
}

// Schemas returns the facts about the types that AWS does not have. Give it to whatever simulates them.
func Schemas() schema.Source {
	base := schema.Type{
		CreateOnly: []value.Path{{"Fixed"}}, Ref: []string{"Id"},
		Attributes: []schema.Attribute{{Name: "Id", Behaviour: schema.Identity}, {Name: "Version"}},
	}
	solo, picky, disk := base, base, base
	solo.Name, solo.DeleteFirst = DeleteFirst, true
	picky.Name, picky.Conditional = Conditional, []value.Path{{"Free"}}
	disk.Name, disk.Snapshots, disk.Stateful = "Test::Gen::Disk", true, true
	return schema.Types(&solo, &picky, &disk)
}

// App is a root template, its nested templates and its inputs. It never changes.
type App struct {
	root          *stack
	stage, secret string
	tags          map[string]string
	serial        int
}

type stack struct {
	resources []resource // each reads only earlier ones
	output    expr
}

type resource struct {
	id                  string
	kind                *kind
	name                string // "" for a generated one
	secretName          bool
	fixed, free         expr
	condition, after    string
	onDelete, onReplace string
	note                string
	child               *stack
}

// expr is a property's value, whose form is one of those in scope.value.
type expr struct {
	form         int
	text, target string
	attribute    int
}

const forms = 9

type dice struct {
	*rand.Rand
	app *App
}

func pick[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

// New returns a random app.
func New(r *rand.Rand) *App {
	d := dice{r, new(App)}
	d.app.stage, d.app.secret = pick(d, "dev", "prod"), Secret+"0"
	d.app.root = d.stack(0)
	return d.app
}

// Edit returns a with a few random edits. It never changes the type under a logical id, nor gives a name twice.
func (a *App) Edit(r *rand.Rand) *App {
	d := dice{r, new(*a)}
	for range 1 + d.IntN(4) {
		switch d.IntN(14) {
		case 0:
			d.app.stage = pick(d, "dev", "prod")
		case 1:
			d.app.secret = d.fresh(Secret)
		case 2:
			d.app.tags = pick(d, nil, map[string]string{"team": pick(d, "a", "b")})
		default:
			d.app.root = d.edit(d.app.root, 0)
		}
	}
	return d.app
}

func (d dice) fresh(prefix string) string {
	d.app.serial++
	return fmt.Sprint(prefix, d.app.serial)
}

func (d dice) stack(depth int) *stack {
	s := new(stack)
	for range 1 + d.IntN(7-2*depth) {
		s.resources = append(s.resources, d.resource(s.resources, depth))
	}
	s.output = d.expr(s.resources)
	return s
}

func (d dice) resource(earlier []resource, depth int) resource {
	r := resource{id: d.fresh("R"), kind: &kinds[d.IntN(len(kinds)-depth/2)], fixed: d.expr(earlier), free: d.expr(earlier)}
	if r.kind.name == nestedType {
		r.child = d.stack(depth + 1)
	}
	for range d.IntN(4) {
		d.alter(&r, earlier)
	}
	return r
}

func (d dice) expr(earlier []resource) expr {
	e := expr{form: d.IntN(forms), text: pick(d, "a", "b", "c"), attribute: d.IntN(2)}
	if len(earlier) > 0 {
		e.target = pick(d, earlier...).id
	}
	return e
}

func (d dice) alter(r *resource, earlier []resource) {
	switch d.IntN(12) {
	case 0, 1:
		r.name, r.secretName = pick(d, "", d.fresh("name"), d.fresh("name")), d.IntN(6) == 0
	case 2, 3:
		r.fixed = d.expr(earlier)
	case 4:
		r.condition = pick(d, "", "IsProd", "IsA")
	case 5:
		r.after = d.expr(earlier).target
	case 6:
		r.onDelete = pick(d, "", "Delete", "Retain", "RetainExceptOnCreate", "Snapshot")
	case 7:
		r.onReplace = pick(d, "", "Delete", "Retain", "Snapshot")
	case 8:
		r.note = pick(d, "", "a", "b")
	default:
		r.free = d.expr(earlier)
	}
}

func (d dice) edit(old *stack, depth int) *stack {
	s := &stack{slices.Clone(old.resources), old.output}
	i := d.IntN(len(s.resources))
	switch r, roll := &s.resources[i], d.IntN(12); {
	case r.child != nil && d.IntN(2) == 0:
		r.child = d.edit(r.child, depth+1)
	case roll < 2:
		s.resources = slices.Insert(s.resources, i, d.resource(s.resources[:i], depth))
	case roll < 4 && len(s.resources) > 1:
		s.resources = slices.Delete(s.resources, i, i+1)
	case roll == 4: // this can turn a dependency round
		s.resources[0], *r = *r, s.resources[0]
		r.free = d.expr(s.resources[:i])
	case roll == 5:
		s.output = d.expr(s.resources)
	default:
		d.alter(r, s.resources[:i])
	}
	return s
}
