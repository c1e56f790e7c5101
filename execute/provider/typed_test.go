package provider_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

type database struct {
	Name     string   `cfn:"Name,required,name"`
	Port     int      `cfn:",omitempty,interrupts"`
	Password string   `cfn:",secret,writeonly"`
	Zones    []string `cfn:",unordered"`
	Disks    []struct {
		Kind string `cfn:",createonly,required"`
		Size int
	}
}

type databaseAttributes struct {
	Arn      string `cfn:",identity,ref"`
	Port     int    `cfn:",echo"`
	Key      string `cfn:",secret"`
	Endpoint struct {
		Hosts []string
	} `cfn:",stable"`
}

type (
	databaseRequest = provider.TypedRequest[database, databaseAttributes]
	databaseResult  = provider.TypedResult[database, databaseAttributes]
)

// answering is a typed provider with no optional ability.
type answering[In, Out any] func(provider.TypedRequest[In, Out]) (provider.TypedResult[In, Out], error)

func (f answering[In, Out]) Create(
	_ context.Context,
	req provider.TypedRequest[In, Out],
) (provider.TypedResult[In, Out], error) {
	return f(req)
}

func (f answering[In, Out]) Delete(
	_ context.Context,
	req provider.TypedRequest[In, Out],
) (provider.TypedResult[In, Out], error) {
	return f(req)
}

type (
	fixed    = answering[database, databaseAttributes]
	updating struct{ f fixed }
	reading  struct{ f fixed }
	saving   struct{ f fixed }
)

func (u updating) Update(_ context.Context, req databaseRequest) (databaseResult, error) {
	return u.f(req)
}
func (r reading) Read(_ context.Context, req databaseRequest) (databaseResult, error) {
	return r.f(req)
}
func (s saving) Snapshot(_ context.Context, req databaseRequest) (databaseResult, error) {
	return s.f(req)
}

type full struct {
	fixed
	updating
	reading
	saving
}

func (full) EditSchema(t *schema.Type) { t.Stateful = true }

func databases(f fixed) provider.Route {
	return provider.Typed("My::Data::Base", full{f, updating{f}, reading{f}, saving{f}})
}

func TestTypedSchema(t *testing.T) {
	r := registry(t, databases(nil))
	got, _ := r.Lookup("My::Data::Base")
	want := &schema.Type{
		Name: "My::Data::Base", Properties: got.Properties, Required: []string{"Name"}, NameProperty: "Name",
		CreateOnly: []value.Path{{"Name"}, {"Disks", "*", "Kind"}}, Interrupting: []value.Path{{"Port"}},
		WriteOnly: []value.Path{{"Password"}}, Secret: []value.Path{{"Password"}},
		Ref: []string{"Arn"}, Snapshots: true, Stateful: true,
		Attributes: []schema.Attribute{
			{Name: "Arn", Kind: value.KindString, Behaviour: schema.Identity},
			{Name: "Port", Kind: value.KindString, Behaviour: schema.Echo, Property: "Port"},
			{Name: "Key", Kind: value.KindString, Secret: true},
			{Name: "Endpoint.Hosts", Kind: value.KindList, Behaviour: schema.Stable},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	disk := got.Properties["Disks"].Element
	if disk.Fields["Size"].Kind != schema.ShapeInteger || !got.Properties["Zones"].Unordered {
		t.Errorf("the shapes are %+v and %+v", disk, got.Properties["Zones"])
	}
	before := parse(t, `{"Disks": [{"Kind": "a", "Size": 1}]}`)
	if e := effect(r, want.Name, before, parse(t, `{"Disks": [{"Kind": "b", "Size": 1}]}`)); e != schema.EffectReplace {
		t.Errorf("another kind of disk gives %v", e)
	}
}

func TestTypedValues(t *testing.T) {
	var seen databaseRequest
	p := databases(func(req databaseRequest) (databaseResult, error) {
		seen = req
		result := databaseResult{PhysicalID: "db", Properties: req.Inputs}
		result.Outputs.Arn, result.Outputs.Port, result.Outputs.Key = "arn", req.Inputs.Port, "k"
		result.Outputs.Endpoint.Hosts = []string{"h"}
		return result, nil
	}).Provider
	inputs := parse(t, `{"Name": 7, "Port": "80", "Password": "hunter2"}`)
	first, err := p.Create(t.Context(), provider.Request{Inputs: inputs})
	want := `{"Arn": "arn", "Port": 80, "Key": ****, "Endpoint.Hosts": ["h"]}`
	if err != nil || first.Outputs.String() != want ||
		first.Ref.Text() != "arn" || seen.Inputs.Name != "7" || seen.Inputs.Password != "hunter2" {
		t.Fatalf("got %v, %v from %+v", first, err, seen.Inputs)
	}
	found, err := p.(provider.Reader).Read(t.Context(), provider.Request{Inputs: inputs, PriorOutputs: first.Outputs})
	if err != nil || found.Properties.Get("Password").Exists() || found.Properties.Get("Port").Text() != "80" ||
		len(seen.PriorOutputs.Endpoint.Hosts) != 1 {
		t.Errorf("got %v, %v from %+v", found, err, seen.PriorOutputs)
	}
}

func TestTypedRefusals(t *testing.T) {
	p := databases(func(req databaseRequest) (databaseResult, error) {
		return databaseResult{}, errors.New("bad password " + req.Inputs.Password)
	}).Provider.(provider.Updater)
	for inputs, want := range map[string]string{
		`{}`:                                   "[The property {/Name} is required]",
		`{"Name": "a", "Disks": [{}]}`:         "{/Disks/0/Kind} is required",
		`{"Name": "a", "Prot": 1}`:             `{/Prot} is not supported; did you mean "Port"?`,
		`{"Name": "a", "Port": "x"}`:           `Port: expected an integer that fits int, found "x"`,
		`{"Name": "b"}`:                        "Name cannot be changed in place",
		`{"Name": "a", "Password": "hunter2"}`: "bad password ****",
	} {
		_, err := p.Update(t.Context(), provider.Request{PriorInputs: parse(t, `{"Name": "a"}`), Inputs: parse(t, inputs)})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", inputs, err, want)
		}
	}
}

func TestTypedHasExactlyItsAbilities(t *testing.T) {
	for want, p := range map[string]provider.TypedProvider[database, databaseAttributes]{
		"": fixed(nil), "update read snapshot ": full{},
		"update ": struct {
			fixed
			updating
		}{},
		"read ": struct {
			fixed
			reading
		}{},
		"snapshot ": struct {
			fixed
			saving
		}{},
		"update read ": struct {
			fixed
			updating
			reading
		}{},
		"update snapshot ": struct {
			fixed
			updating
			saving
		}{},
		"read snapshot ": struct {
			fixed
			reading
			saving
		}{},
	} {
		got := ""
		for _, op := range []provider.Operation{provider.OpUpdate, provider.OpRead, provider.OpSnapshot} {
			if provider.Can(provider.Typed("A::B::C", p).Provider, op) {
				got += string(op) + " "
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

type untypedUpdate struct {
	fixed
	*pointerUpdate
}

type tree struct {
	Label    string
	Branches []tree
}

type taggedTree struct {
	Label string `cfn:",createonly"`
	Next  *taggedTree
}

func typedOn[In, Out any]() provider.Route { return provider.Typed("A::B::C", answering[In, Out](nil)) }

func TestTypedFaults(t *testing.T) {
	type none = struct{}
	for want, route := range map[string]provider.Route{
		"<nil>":             typedOn[tree, none](),
		"it contains":       typedOn[taggedTree, none](),
		"cannot contain":    typedOn[none, struct{ T taggedTree }](),
		"and structs":       typedOn[string, none](),
		"the method Update": provider.Typed("A::B::C", untypedUpdate{}),
		`did you mean "createonly"?`: typedOn[struct {
			A int `cfn:",createOnly"`
		}, none](),
		"to echo": typedOn[none, struct {
			A int `cfn:",echo"`
		}](),
		"one top-level": typedOn[struct {
			A, B int `cfn:",name"`
		}, none](),
		"one attribute": typedOn[none, struct {
			A, B int `cfn:",ref"`
		}](),
		`"secret" is an option`: typedOn[struct {
			A string `cfn:"secret"`
		}, none](),
	} {
		if _, err := provider.NewRegistry(route); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
