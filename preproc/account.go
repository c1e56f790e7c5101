package preproc

import (
	"context"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// Account is a [Lookup] in memory. It cannot tell what it does not hold, unless it is Complete.
type Account struct {
	Exports   map[string]string
	Importers map[string][]string          // by export, the stacks that import it
	Outputs   map[string]map[string]string // by stack and output, in the stack's own region
	// SSM holds parameters by "name" for the latest version, or by "name:3".
	SSM map[string]string
	// Secrets holds secret strings by "id" for the current version, or by "id:stage" or "id:version".
	Secrets map[string]string
	Zones   []string
	// Resources holds what the rule functions see: by parameter type, such as "AWS::EC2::Subnet::Id", then by id,
	// the attributes.
	Resources map[string]map[string]map[string]string

	// Complete says that there are no other exports, outputs, parameters or secrets.
	Complete bool
}

// Lookup answers from a's fields.
func (a Account) Lookup(_ context.Context, q intrinsic.Query) (value.Value, error) {
	switch q.Kind {
	case intrinsic.QueryExport:
		return a.entry(a.Exports, q.Name)
	case intrinsic.QuerySSM, intrinsic.QuerySecureSSM:
		return a.entry(a.SSM, q.Name, q.Detail)
	case intrinsic.QuerySecret:
		if q.Detail == "AWSCURRENT" {
			q.Detail = ""
		}
		v, err := a.entry(a.Secrets, q.Name, q.Detail, q.Version)
		return v.Secret(), err
	case intrinsic.QueryStackOutput:
		if q.Region == "" && q.Role == "" {
			return a.entry(a.Outputs[q.Name], q.Detail)
		}
	case intrinsic.QueryImporters:
		return stringsOrAbsent(a.Importers[q.Name]), nil
	case intrinsic.QueryZones:
		return stringsOrAbsent(a.Zones), nil
	case intrinsic.QueryAll:
		all := slices.Sorted(maps.Keys(a.Resources[q.Name]))
		for i := 0; i < len(all) && q.Detail != ""; i++ {
			all[i] = a.Resources[q.Name][all[i]][q.Detail]
		}
		return stringsOrAbsent(all), nil
	case intrinsic.QueryAttribute:
		for _, ofType := range slices.Sorted(maps.Keys(a.Resources)) {
			if attribute, ok := a.Resources[ofType][q.Name][q.Detail]; ok {
				return value.String(attribute), nil
			}
		}
	}
	return value.Value{}, nil
}

func (a Account) entry(entries map[string]string, name string, qualifiers ...string) (value.Value, error) {
	for _, q := range qualifiers {
		if q != "" {
			name += ":" + q
		}
	}
	if text, ok := entries[name]; ok {
		return value.String(text), nil
	}
	if a.Complete {
		return value.Value{}, ErrNotFound
	}
	return value.Value{}, nil
}

func stringsOrAbsent(items []string) value.Value {
	if items == nil {
		return value.Value{}
	}
	return value.Strings(items...)
}
