package intrinsic

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// QueryKind tells what a [Query] asks for.
type QueryKind string

// The questions, and what each is answered with.
const (
	QueryExport      QueryKind = "export"         // the value of the export Name
	QueryExporter    QueryKind = "exporter"       // the name of the stack that exports Name
	QueryImporters   QueryKind = "importers"      // a list of the stacks that import the export Name
	QueryStackOutput QueryKind = "output"         // the output Detail of the stack Name, in Region, read as Role
	QueryZones       QueryKind = "zones"          // a list of the availability zones of the region Name
	QuerySSM         QueryKind = "ssm"            // the SSM parameter Name, at the version Detail if given
	QuerySecureSSM   QueryKind = "ssm-secure"     // likewise, a SecureString
	QuerySecret      QueryKind = "secretsmanager" // the string of the secret Name, at the stage Detail or at Version
	QueryAll         QueryKind = "all"            // a list of every value of the parameter type Name, or its attribute Detail
	QueryAttribute   QueryKind = "attribute"      // the attribute Detail of the VPC, subnet or security group Name
)

// Query is a question about something outside the stack. Fields that its kind does not mention are empty.
type Query struct {
	Kind         QueryKind
	Name, Detail string
	Region, Role string
	Version      string
	Key          string // the member that will be read from a secret's JSON; the answer is still the whole string
	// Secret is set when the question itself is made from a secret, and so must not be shown.
	Secret bool
}

// String names what q asks about: "export VpcId".
func (q Query) String() string {
	if q.Secret {
		return string(q.Kind) + " " + value.Mask
	}
	return string(q.Kind) + " " + q.subject()
}

func (q Query) subject() string {
	parts := []string{q.Name, q.Detail, q.Version, q.Region, q.Role}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ":")
}

// Unknown returns the value that stands for q's answer when it cannot be had.
func (q Query) Unknown() value.Value {
	origin := value.Origin{Kind: value.OriginKind(q.Kind), Name: q.subject(), Type: value.KindString}
	if q.Kind == QueryZones || q.Kind == QueryAll || q.Kind == QueryImporters {
		origin.Type = value.KindList
	}
	if q.Secret {
		// An origin's name is plain text, so the secret goes where it keeps its mark.
		subject := value.String(origin.Name).Secret()
		return value.Apply(value.Call{Func: string(q.Kind), Args: []value.Value{subject}, Type: origin.Type}).Secret()
	}
	return value.Unknown(origin)
}

// asks returns the function that looks up its one or two scalar arguments.
func asks(name, usage string, kind QueryKind, arity int, result value.Kind) *Func {
	return &Func{
		Name: name, Usage: usage, MinArgs: arity, MaxArgs: arity, Result: result,
		Apply: func(env Env, args []value.Value) (value.Value, error) {
			all := value.List(args...)
			if slices.ContainsFunc(args, func(v value.Value) bool { return !v.IsScalar() }) {
				return value.Value{}, ErrUsage
			}
			return env.Lookup(Query{
				Kind: kind, Name: all.Index(0).Text(), Detail: all.Index(1).Text(), Secret: all.HasSecret(),
			})
		},
	}
}

var (
	importValue = asks("Fn::ImportValue", "the name of an export", QueryExport, 0, value.KindString)
	refAll      = asks("Fn::RefAll", "a parameter type", QueryAll, 0, value.KindList)
	valueOfAll  = asks("Fn::ValueOfAll", "[parameter type, attribute]", QueryAll, 2, value.KindList)
)

var getAZs = &Func{
	Name: "Fn::GetAZs", Usage: `a region, or "" for the stack's`, Result: value.KindList,
	Apply: func(env Env, args []value.Value) (_ value.Value, err error) {
		region := args[0]
		if region.Len() > 0 {
			return value.Value{}, ErrUsage
		}
		if region.Text() == "" {
			if region, err = env.Ref("AWS::Region"); err != nil {
				return value.Value{}, err
			}
		}
		return env.Lookup(Query{Kind: QueryZones, Name: region.Text(), Secret: region.IsSecret()})
	},
}

var getStackOutput = &Func{
	Name: "Fn::GetStackOutput", Usage: "{StackName, OutputName} and, if wanted, Region and RoleArn",
	Result: value.KindString,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		q := Query{Kind: QueryStackOutput, Secret: args[0].HasSecret()}
		fields := map[string]*string{"StackName": &q.Name, "OutputName": &q.Detail, "Region": &q.Region, "RoleArn": &q.Role}
		for key, v := range args[0].Fields() {
			if fields[key] == nil || !v.IsScalar() {
				return value.Value{}, ErrUsage
			}
			*fields[key] = v.Text()
		}
		if q.Name == "" || q.Detail == "" {
			return value.Value{}, ErrUsage
		}
		own, err := env.Ref("AWS::Region")
		if err != nil {
			return value.Value{}, err
		}
		if q.Region == own.Text() {
			q.Region = "" // spelling out the stack's own region asks the same question
		}
		return env.Lookup(q)
	},
}

var valueOf = &Func{
	Name: "Fn::ValueOf", Usage: "[parameter name, attribute]", MinArgs: 2, MaxArgs: 2,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		if !args[0].IsScalar() || !args[1].IsScalar() {
			return value.Value{}, ErrUsage
		}
		ids, err := env.Ref(args[0].Text())
		switch {
		case err != nil:
			return value.Value{}, err
		case !ids.Known():
			return value.Value{}, ErrWait
		}
		read := func(_ string, id value.Value) (v value.Value) {
			if err == nil {
				v, err = env.Lookup(Query{
					Kind: QueryAttribute, Name: id.Text(), Detail: args[1].Text(), Secret: id.IsSecret(),
				})
			}
			return v
		}
		if ids.IsScalar() {
			v := read("", ids)
			return v, err
		}
		all := ids.Rewrite(read)
		return all, err
	},
}
